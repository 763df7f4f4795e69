/* A pipeline applied to scenes: the graph, with the image before and after each step. A plan lives
 * in an arena, which keeps its scenes open. Unless it is given a run, building one is quick and
 * reads no file. */
#pragma once

#include "pipeline/names.h"
#include "pipeline/step.h"
#include "source/products/scene-list.h"

typedef struct NadirPlan NadirPlan;

struct NadirPlan {
    NadirArena *arena;
    int level;              /* of the pyramid; 0 is full resolution */
    const NadirPlan *exact; /* the plan of which this is a preview, or NULL */

    /* Where waiting does no harm, set this while adding steps: a step whose bands or classes depend
     * on the pixels can then find them out. Without it such a step assumes the largest number. */
    NadirRun *run;
    NadirNames *names;          /* or NULL */
    gboolean skips_step_timing; /* its steps' times are not kept, since they are another layer's */

    NadirScene *const *scenes;
    int scene_count;
    NadirPlan **others; /* of the scenes after the first, once a step has taken them */

    const NadirImage *source; /* of the first scene */
    const NadirImage *output; /* of the last step, or the source if there is none */
    GPtrArray *steps;         /* copies of those that are switched on */
    GArray *stages;           /* a NadirStage for each */
    GPtrArray *notes;         /* warnings for the user */
    const char *failure;      /* why a step could not be added, without its module's name */
};

/* The scenes that `paths`, up to a NULL, mean to a pipeline: one for each path if a step takes
 * several, and otherwise one for them all. */
GPtrArray *nadir_pipeline_open_scenes(const GPtrArray *pipeline, const char *const *paths,
                                      GCancellable *cancellable, GError **error);

/* A plan without steps, at full resolution, of scenes that are no references. */
NadirPlan *nadir_plan_new(NadirArena *arena, NadirScene *const *scenes, int scene_count);
/* The same within a project. `run` may be NULL. */
NadirPlan *nadir_plan_begin(NadirArena *arena, const GPtrArray *scenes, NadirNames *names,
                            NadirRun *run, GError **error);

/* A plan in the same arena that begins as `base` does, and can take further steps. */
NadirPlan *nadir_plan_branch(const NadirPlan *base);

/* The steps of a full-resolution plan as a preview, made from reduced sources, in that plan's
 * arena. */
NadirPlan *nadir_plan_new_preview(const NadirPlan *exact, int level, GError **error);

/* Passes over steps that are switched off. On failure the plan holds the steps before the one that
 * failed, and the error begins with its module's name. */
gboolean nadir_plan_add_steps(NadirPlan *plan, const GPtrArray *pipeline, GError **error);

static inline const NadirStage *nadir_plan_stage(const NadirPlan *plan, guint index)
{
    return &g_array_index(plan->stages, NadirStage, index);
}

/* Whether `path` is one of the files that the scenes or the steps read. */
gboolean nadir_pipeline_reads_file(const GPtrArray *pipeline, const char *path);
gboolean nadir_plan_reads_file(const NadirPlan *plan, const char *path);
