/* The text of a `math` expression, compiled. docs/math.md has the language. */
#pragma once

#include "modules/math/math-maths.h"

#include <glib.h>

enum {
    NADIR_EXPRESSION_LENGTH = 16384, /* bytes */
    NADIR_EXPRESSION_DEPTH = 64,
};

typedef struct {
    char *name;
    int offset; /* in bytes, of its first use */
} NadirExpressionBand;

/* Immutable. The bands are not looked up yet. */
typedef struct {
    char *text;
    GArray *program; /* of NadirMathInstruction; empty for a blank text */
    GArray *bands;   /* a NadirExpressionBand for each `input` of the program */
} NadirExpression;

/* Takes any bytes. Fails with NADIR_ERROR_USAGE, and a message that shows the place. */
NadirExpression *nadir_expression_parse(const char *text, GError **error);
void nadir_expression_free(NadirExpression *expression);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirExpression, nadir_expression_free)

/* Puts the place that `offset` has in the text before the error's message. */
void nadir_expression_locate_error(const NadirExpression *expression, int offset, GError **error);
