/* Keeps the results of stored steps. Where a file leaves a parameter out, it means the default that
 * the parameter had when the file's format was current. */
#pragma once

#include "pipeline/step.h"

enum {
    NADIR_RECIPE_VERSION = 3
};

/* A step with the defaults of that version of recipes. */
NadirStep *nadir_step_new_of_version(const NadirModule *module, int version);

/* Sets the parameters that were added after `version` to the values that match its behaviour. */
void nadir_step_set_added_parameters(NadirStep *step, int version);

/* Up to version 2, steps saw a scaled file's stored numbers until one of them calibrated. Where
 * that matters to the steps from `first` on, this puts `describe --values stored` before them. It
 * also matters if their result `is_shown`, with a saved stretch or view. */
void nadir_pipeline_keep_stored_numbers(GPtrArray *pipeline, guint first, int version,
                                        gboolean is_shown);
