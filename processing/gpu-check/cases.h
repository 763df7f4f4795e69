/* What the GPU check computes: every example in the registry, and what no example reaches because
 * it belongs to the window or to the engine, or is another variant of a kernel. */
#pragma once

#include "pipeline/plan.h"

typedef struct {
    const char *name;                 /* of an example, its steps */
    const char *steps;                /* or NULL */
    const char *const *scene_choices; /* as in NadirExample */
    gboolean is_in_strips;            /* the GPU gets too little memory to hold the scene */

    /* Optional: what to compute instead of the plan's output. */
    const NadirImage *(*derive)(const NadirPlan *plan);
    /* Optional: what to compare instead of the plan's report. */
    JsonNode *(*measure)(const NadirPlan *plan, NadirRun *run, GError **error);
} NadirGpuCase;

/* An array of NadirGpuCase, which belongs to the arena. */
GArray *nadir_gpu_cases_list(NadirArena *arena);
