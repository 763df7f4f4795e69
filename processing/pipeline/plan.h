/* A pipeline applied to scenes: the graph, with the image before and after each step. A plan lives
 * in an arena, which keeps its scenes open. Building one is quick and reads no file. */
#pragma once

#include "pipeline/step.h"

typedef struct {
    NadirArena *arena;
    int level;
    const NadirImage **scenes;
    int scene_count;

    const NadirImage *output; /* of the last step, or the first scene if there is none */
    GPtrArray *steps;         /* copies of those that are switched on */
    GArray *stages;           /* a NadirStage for each */
    GPtrArray *notes;         /* warnings for the user */
} NadirPlan;

/* A plan without steps. Above level 0 it is a preview, made from reduced sources. */
NadirPlan *nadir_plan_new(NadirArena *arena, NadirScene *const *scenes, int scene_count, int level);

/* Passes over a step that is switched off. On failure the plan stays as it was. */
gboolean nadir_plan_add_step(NadirPlan *plan, const NadirStep *step, GError **error);
/* The error begins with the name of the module that failed. */
gboolean nadir_plan_add_steps(NadirPlan *plan, const GPtrArray *pipeline, GError **error);

/* For each step {"module", "milliseconds", "result"}. Results describe `area` of the output, and
 * may take a pass over it. */
JsonArray *nadir_plan_report(const NadirPlan *plan, NadirRun *run, NadirRect area, GError **error);

/* Whether `path` is one of the files that the steps read besides the scenes. */
gboolean nadir_plan_reads_file(const NadirPlan *plan, const char *path);
