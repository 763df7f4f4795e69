/* The statistics of lines, and their correction. */
#pragma once

#include "base/rect.h"
#include "raster/operations/gaps-maths.h"

enum {
    NADIR_BLOCK_LINES = 256
};

typedef enum {
    NADIR_STRIPES_ROWS,
    NADIR_STRIPES_COLUMNS,
} NadirStripeDirection;

typedef struct {
    double pixels, sum, squares;
} NadirLineSums;

/* The partial of one block. */
typedef struct {
    int first, count;
    NadirLineSums lines[NADIR_BLOCK_LINES];
} NadirBlockLines;

/* The result of the analysis has one for each line. */
typedef struct {
    float gain, offset;
} NadirLineCorrection;

NADIR_INLINE void nadir_line_add(double *pixels, double *sum, double *squares, float value)
{
    double present = nadir_is_gap(value) ? 0.0F : value;
    *pixels += nadir_is_gap(value) ? 0.0F : 1.0F;
    *sum += present;
    *squares += present * present;
}

NADIR_INLINE void nadir_line_merge(NadirLineSums *total, NadirLineSums more)
{
    total->pixels += more.pixels;
    total->sum += more.sum;
    total->squares += more.squares;
}

NADIR_INLINE void nadir_block_lines_place(NadirBlockLines *partial, NadirRect block,
                                          NadirStripeDirection direction)
{
    partial->first = direction == NADIR_STRIPES_ROWS ? block.y : block.x;
    partial->count = direction == NADIR_STRIPES_ROWS ? block.height : block.width;
}

NADIR_INLINE float nadir_line_correct(NadirLineCorrection correction, float value)
{
    return value * correction.gain + correction.offset;
}
