/* What the values of a `reclassify` step do to a legend. */
#pragma once

#include "pipeline/step.h"

/* The new code of a class that becomes no data. */
#define NADIR_CODE_NODATA G_MININT

typedef struct {
    int *new_codes;     /* one for each class of the input */
    NadirLegend legend; /* of the output, by rising code */
} NadirReclassification;

/* Applies --codes, and then --names and --colours. The result lives in the arena, and borrows names
 * from `input`. A code that the map lacks is a warning in `notes`, and an unknown name an error. */
const NadirReclassification *nadir_reclassification_new(NadirArena *arena, const NadirStep *step,
                                                        const NadirLegend *input, GPtrArray *notes,
                                                        GError **error);
