/* The input of a linear filter on the CPU: the task's area with the filter's reach around it, as
 * floats with the gaps filled. The node's halo must be the sum of the two reaches. */
#pragma once

#include "engine/task.h"
#include "filters/gaps-maths.h"

#define nadir_patch_filter NADIR_TARGETED(nadir_patch_filter)
#define nadir_pass_on_if_empty NADIR_TARGETED(nadir_pass_on_if_empty)

/* Zeros pad the patch as if the area had whole vectors across, and a multiple of these rows. */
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

/* If `area` of `input` holds no data, fills every output with no data and gives true. */
bool nadir_pass_on_if_empty(const NadirTask *task, const NadirPlane *input, NadirRect area);
