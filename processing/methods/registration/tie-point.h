/* What the search for tie points is told, and what it finds. */
#pragma once

#include "base/rect.h"

/* In the order of the choices of --match. */
typedef enum {
    NADIR_MATCH_INTENSITY,
    NADIR_MATCH_GRADIENT,
    NADIR_MATCH_AUTO,
} NadirMatchMethod;

typedef enum {
    NADIR_TIE_NONE,       /* flat or empty: nothing to correlate */
    NADIR_TIE_UNRESOLVED, /* a peak that could not be refined, known to a whole pixel */
    NADIR_TIE_INTENSITY,
    NADIR_TIE_INVERTED,
    NADIR_TIE_GRADIENT,
} NadirTieKind;

/* What lies at (x, y) in the reference lies at (x + dx, y + dy) in the other band. */
typedef struct {
    double x, y;
    float dx, dy;
    float correlation;
    NadirTieKind kind;
} NadirTiePoint;

typedef struct {
    int window; /* the side of the reference's fragment */
    int reach;  /* how far it is moved each way */
    NadirMatchMethod method;

    int max_offset; /* how far an informative fragment may lie from its grid point; 0 for none */
    float floor;    /* the minimum RMS of an informative fragment about its mean */

    int spacing, columns, rows;
    int first_x, first_y; /* the corner of the first fragment */
    NadirRect cells;      /* the area of the reduction, with a point in each `spacing` square */
    int block_side;       /* points along a side of one of its blocks */
} NadirTieGrid;

/* Pixels that are loaded around the windows, for gradients and interpolation. */
enum {
    NADIR_FRAGMENT_MARGIN = 2,
    NADIR_SEARCH_MARGIN = 4,
};

NADIR_INLINE int nadir_search_side(const NadirTieGrid *grid)
{
    return grid->window + 2 * grid->reach;
}

/* With fewer valid pixels in a window, chance gives high correlations. */
NADIR_INLINE float nadir_min_valid_pixels(const NadirTieGrid *grid)
{
    return (float)(grid->window * grid->window) / 4;
}
