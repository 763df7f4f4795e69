/* The examples of every module in the registry, as plans on the files of
 * simulate/example-inputs.h. The GPU check and the generic tests both run them. */
#pragma once

#include "pipeline/plan.h"

typedef struct {
    const NadirModule *module;
    const char *steps; /* with the module's `example_input` before it */

    /* What to run it on, up to a NULL: the first of these that it does not refuse. Each names one
     * scene, or several with spaces between them. */
    const char *const *scene_choices;
} NadirExample;

/* The `scene_choices` of the module's examples. */
const char *const *nadir_example_scene_choices(const NadirModule *module);

/* An array of NadirExample, which belongs to the arena. */
GArray *nadir_examples_list(NadirArena *arena);

/* The scenes, and the files that the steps name, are in `folder`. `steps` may be NULL. */
NadirPlan *nadir_example_plan(NadirArena *arena, const char *folder, const char *steps,
                              const char *scenes, GError **error);
