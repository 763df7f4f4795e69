/* A pipeline applied to scenes: the graph, with the image before and after each step. A plan lives
 * in an arena, which keeps its scenes open. Unless it is given a run, building one is quick and
 * reads no file. */
#pragma once

#include "pipeline/step.h"

typedef struct NadirPlan NadirPlan;

struct NadirPlan {
    NadirArena *arena;
    int level;
    const NadirPlan *exact; /* of which this is a preview, or NULL */

    /* Where waiting does no harm, set this while adding steps: a step whose bands or classes depend
     * on the pixels can then find them out. Without it such a step assumes the most. */
    NadirRun *run;

    NadirScene *const *scenes;
    int scene_count;
    NadirPlan **others; /* of the scenes after the first, once a step has taken them */

    const NadirImage *output; /* of the last step, or the first scene if there is none */
    GPtrArray *steps;         /* copies of those that are switched on */
    GArray *stages;           /* a NadirStage for each */
    GPtrArray *notes;         /* warnings for the user */
};

/* The scenes that `paths`, up to a NULL, mean to a pipeline: one for each path if a step takes
 * several, and otherwise one for them all. */
GPtrArray *nadir_pipeline_open_scenes(const GPtrArray *pipeline, const char *const *paths,
                                      GError **error);
GPtrArray *nadir_pipeline_open_scenes_cancellable(const GPtrArray *pipeline,
                                                  const char *const *paths,
                                                  GCancellable *cancellable, GError **error);

/* A plan without steps, at full resolution. */
NadirPlan *nadir_plan_new(NadirArena *arena, NadirScene *const *scenes, int scene_count);

/* A plan in the same arena that begins as `trunk` does, and can take further steps. */
NadirPlan *nadir_plan_branch(const NadirPlan *trunk);

/* The steps of a full-resolution plan as a preview, made from reduced sources, in that plan's
 * arena. */
NadirPlan *nadir_plan_new_preview(const NadirPlan *exact, int level, GError **error);

/* Passes over steps that are switched off. On failure the plan holds the steps before the one that
 * failed, and the error begins with its module's name. */
gboolean nadir_plan_add_steps(NadirPlan *plan, const GPtrArray *pipeline, GError **error);

/* For each step {"module", "milliseconds", "result"}. Results describe `area` of the output, and
 * may take a pass over it. Reports may add to the plan's notes. */
JsonArray *nadir_plan_report(const NadirPlan *plan, NadirRun *run, NadirRect area, GError **error);

/* Whether `path` is one of the files that the scenes or the steps read. */
gboolean nadir_plan_reads_file(const NadirPlan *plan, const char *path);
