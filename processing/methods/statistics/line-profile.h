/* The values of an image along a line, at equal steps of ground distance. Each sample has the value
 * of the pixel that it falls in. */
#pragma once

#include "raster/features/shapes.h"
#include "raster/image.h"

enum {
    NADIR_MAX_PROFILE_SAMPLES = 1000000,
    NADIR_MAX_PROFILE_VALUES = 32000000, /* samples times bands */
};

typedef struct {
    int count;                      /* of samples, with one at each end of each part */
    int inside_count;               /* of those on the image */
    gboolean is_in_metres;          /* distances are in pixels if the image has no position */
    const double *distances;        /* from the start; the gaps between parts do not count */
    const NadirPosition *positions; /* in pixels from the grid's outer corner */
    const double *values;           /* `count` for each band in turn; NaN outside and at no data */
} NadirLineProfile;

/* Measures the shape at `index`, which must be a line and placed on the image's grid. A `step` of
 * NaN gives one sample for each pixel of its length. Only the tiles under the line are computed, so
 * a worker can call this while the line is dragged. The result lives in the arena. */
const NadirLineProfile *nadir_line_profile_measure(NadirRun *run, NadirArena *arena,
                                                   const NadirImage *image,
                                                   const NadirShapes *shapes, int index,
                                                   double step, GError **error);

/* Sets the error for lines that all have an `inside_count` of 0, and returns FALSE. */
gboolean nadir_line_profile_fail_outside(GError **error);
