/* What a step has to show besides its pixels. The window draws these without knowing the module.
 * Texts are translated, and everything lives in the insight's arena. Zero means "none". */
#pragma once

#include "base/arena.h"

#include <json-glib/json-glib.h>

typedef enum {
    NADIR_CURVE_JOINED,
    NADIR_CURVE_SCATTERED, /* only dots */
    NADIR_CURVE_FITTED,    /* only a line, whose values are not read out */
} NadirCurveStyle;

typedef struct {
    const char *name;
    const double *x, *y; /* a NaN in y is a gap */
    int count;
    guint32 rgb; /* 0 for the usual colour of its place */
    NadirCurveStyle style;
} NadirCurve;

typedef struct {
    const char *x_title, *y_title;
    const NadirCurve *curves;
    int curve_count;
    gboolean is_histogram;         /* x holds the centres of equal bars */
    const double *marked_x;        /* vertical lines, such as a threshold */
    int marked_count;              /* 0 means 1 */
    gboolean is_by_date;           /* x is in days from 1970 */
    double from, to;               /* the part of x that is shown; all if they are equal */
    double shaded_from, shaded_to; /* a part of x that stands out */
} NadirPlot;

/* A table of texts in row-major order; a cell may be NULL. The first row and column are headings.
 */
typedef struct {
    const char *title;
    int rows, columns;
    const char **cells;
} NadirCells;

typedef enum {
    NADIR_MARK_ACCEPTED, /* an arrow */
    NADIR_MARK_REJECTED, /* an arrow that was not used */
    NADIR_MARK_POINT,    /* a plain dot */
    NADIR_MARK_NUMBERED, /* a marker with its place in the list, from 1 */
} NadirMarkKind;

typedef struct {
    NadirMarkKind kind;
    double x,
        y; /* on the step's output, with pixel centres on whole numbers; −1 if it is nowhere */
    double dx, dy; /* of an arrow, in pixels */

    /* Of a numbered marker, for its row in the list. */
    guint32 rgb;
    const char *title, *details;
    NadirPlot plot;
    const char *handle;             /* by which the step's parameters know it */
    const char *const *other_names; /* that it could have, up to a NULL */
} NadirMark;

typedef struct {
    /* Given to the module. */
    NadirArena *arena;
    const gboolean *is_shown; /* for each band of the stage's output; NULL means all */
    gboolean skips_points;    /* the table is not needed now */

    /* Filled by the module. */
    const char *summary; /* a few short lines */
    NadirPlot plot;
    NadirCells tables[3];

    /* A slider whose useful range depends on the scene, and what "auto" comes to. */
    const char *parameter;
    double slider_minimum, slider_maximum, automatic_value;
    const char *slider_unit; /* a band's, in the arena, if the parameter is in that; else NULL */

    const NadirMark *marks;
    int mark_count;

    /* What nadir_build_analysis_result is to give for the analysis with that key. */
    struct {
        guint64 key;
        const void *data;
        size_t size;
    } analysis_result;

    /* Rows for base/json-rows.h, from nadir_rows_new. Each has "x" and "y" as the marks do. */
    JsonArray *points;
} NadirInsight;

/* Bands that are not on screen need not be analysed. */
static inline gboolean nadir_insight_wants(const NadirInsight *insight, int band)
{
    return insight->is_shown == NULL || insight->is_shown[band];
}

static inline void nadir_insight_set_analysis_result(NadirInsight *insight, guint64 key,
                                                     const void *result, size_t size)
{
    insight->analysis_result.key = key;
    insight->analysis_result.size = size;
    insight->analysis_result.data = nadir_arena_copy(insight->arena, result, size);
}
