/* The input of a linear filter on the CPU: the task's area with the filter's reach around it, as
 * floats with the gaps filled. The node's halo must be the sum of the two reaches. */
#pragma once

#include "engine/task.h"
#include "raster/operations/gaps-maths.h"

#define nadir_patch_filter NADIR_TARGETED(nadir_patch_filter)
#define nadir_area_is_empty NADIR_TARGETED(nadir_area_is_empty)
#define nadir_fill_output NADIR_TARGETED(nadir_fill_output)

/* Zeros pad the patch as if the area had whole vectors across, and a multiple of these rows.
 * A few vectors of zeros lie before and after it. */
enum {
    NADIR_PATCH_ROWS = 4
};

typedef struct {
    float *values; /* the filter may overwrite them */
    ptrdiff_t pitch;
    NadirRect area;
} NadirPatch;

/* Has `filter` fill the task's output from the patch of its input, and puts the gaps back. */
void nadir_patch_filter(const NadirTask *task, NadirReach reach,
                        void (*filter)(const NadirTask *task, const NadirPatch *patch));

/* Whether `area` of `input` holds no data. */
bool nadir_area_is_empty(const NadirPlane *input, NadirRect area);
void nadir_fill_output(const NadirTask *task, float value);
