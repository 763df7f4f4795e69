/* Cuts the text of a table into lines and cells, and tells what a cell holds. */
#pragma once

#include <glib.h>

enum {
    NADIR_MAX_COLUMNS = 65536,
    NADIR_MAX_CELLS = 4000000,
};

/* A place in the text. Begin with {.rest = text}. */
typedef struct {
    const char *rest;
    const char *start, *end; /* of the present line */
    int number;              /* of the present line, from 1 */
    gboolean keeps_comments; /* lines that begin with # are data */
} NadirLine;

typedef enum {
    NADIR_TOKEN_EMPTY,
    NADIR_TOKEN_MISSING, /* a word for a missing value */
    NADIR_TOKEN_NUMBER,
    NADIR_TOKEN_TEXT,
} NadirToken;

/* Moves to the next line that is neither a comment nor just separators. */
gboolean nadir_line_next(NadirLine *line);

/* Whether the line begins like a number, and holds nothing but what a row of numbers can. */
gboolean nadir_line_looks_numeric(const NadirLine *line);

/* The separator of the text's rows of numbers: ';', '\t', ',' or ' ' for any run of blanks. */
char nadir_cells_find_separator(const char *text);

/* Reads the cell at `*cursor`, which begins as the line's start, without quotes and outer blanks.
 * Gives FALSE after the last one. */
gboolean nadir_cell_next(const NadirLine *line, char separator, const char **cursor, GString *cell);

/* `value` is NaN unless the cell is a number, with a decimal point or comma. */
NadirToken nadir_cell_parse(const char *cell, double *value);

/* The cells of a line, as strings. It stops one past the limit of columns. */
GPtrArray *nadir_line_split(const NadirLine *line, char separator);

/* Skips the apostrophe that keeps a spreadsheet from running a text as a formula. */
const char *nadir_cell_unescape(const char *cell);

/* Whether a regular expression occurs in a text, in any letter case. */
gboolean nadir_text_matches(const char *pattern, const char *text);
