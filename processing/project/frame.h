/* A layer as it works out on its scenes: the plans behind the picture, and what became of each
 * step. A step that fails is passed over, so that the rest can still be seen. A frame lives in its
 * arena. Workers may read its plans, but only the main thread may call these functions. */
#pragma once

#include "pipeline/plan.h"
#include "project/project.h"
#include "project/render-pass.h"

enum {
    NADIR_LEVEL_COUNT = 24
};

typedef struct {
    const NadirStep *step;
    int stage;         /* in the result's plan; -1 if the step is off, failed or not reached */
    const char *error; /* or NULL */
} NadirStepOutcome;

typedef struct {
    NadirArena *arena;
    NadirProject *project;
    const NadirLayer *layer;
    /* Why the source layer gives nothing, or NULL. The frame is then one empty pixel. */
    const char *error;
    NadirView view; /* the layer's, or NADIR_VIEW_BANDS if the scene cannot give that */

    NadirStepOutcome *outcomes; /* of each step, and last of the view */
    int outcome_count;

    const NadirPlan *all_steps; /* without the view */
    const NadirPlan *underived; /* the steps before the first that derives bands, or NULL */
    const NadirPlan *bands;     /* the one of those two that the view follows */
    const NadirPlan *result;    /* `bands` with the view's step */
    GPtrArray *recipe;          /* the steps that give the result, with those that are off */
    NadirBandChoice shown;      /* of `bands`, as imagery */

    /* Private */
    NadirNames *names;
    const NadirPlan *source;
    const NadirPlan *render_passes[NADIR_RENDER_PASS_COUNT];
    const NadirPlan *previews[NADIR_RENDER_PASS_COUNT][NADIR_LEVEL_COUNT];
} NadirFrame;

/* Drop the frame's arena to free it. */
NadirFrame *nadir_frame_new(NadirProject *project, guint id);
/* For a worker, which alone may use it: with a run, exactly as nadir-cli builds the steps. */
NadirFrame *nadir_frame_new_exact(NadirProject *project, guint id, NadirRun *run);
/* Of a layer in no project, which it takes. */
NadirFrame *nadir_frame_new_alone(NadirLayer *layer);

/* Fails with the first error of the source or of a step. The screen may skip a failed step, but an
 * export or a measurement must not hide it. */
gboolean nadir_frame_check(const NadirFrame *frame, GError **error);
/* Fails if the scene cannot give the layer's class view. */
gboolean nadir_frame_check_view(const NadirFrame *frame, GError **error);
/* Whether it needs other layers or feature sets. */
gboolean nadir_frame_needs_project(const NadirFrame *frame);
/* The warnings of its scenes, its steps and the layers that it is made from. */
GPtrArray *nadir_frame_list_notes(const NadirFrame *frame);

/* What is measured, and what nadir-cli gives: the classes of a class view, and else all the bands.
 */
static inline const NadirPlan *nadir_frame_values(const NadirFrame *frame)
{
    return frame->view > NADIR_VIEW_BANDS ? frame->result : frame->bands;
}

/* The steps that give a layer's values: its own, with those that its view leaves out switched off,
 * and last that of a class view. `run` may be NULL on the main thread. */
GPtrArray *nadir_project_list_steps(NadirProject *project, guint id, NadirRun *run, GError **error);

/* Why the scene cannot give a view, or NULL if it can. */
char *nadir_frame_explain_unavailable(const NadirFrame *frame, NadirView view);

/* These give NULL if the frame has no such render pass. */
const NadirImage *nadir_frame_render_pass(NadirFrame *frame, NadirRenderPass render_pass);
const NadirImage *nadir_frame_preview(NadirFrame *frame, NadirRenderPass render_pass, int level);

/* The imagery at a level that is small enough to measure a stretch on. `area`, which is all if it
 * is empty, is taken to that level. */
const NadirImage *nadir_frame_sample(NadirFrame *frame, NadirRect *area);

/* Whether the view is of an index or the like, and not of the scene's own bands. */
static inline gboolean nadir_frame_is_derived(const NadirFrame *frame)
{
    return frame->underived != NULL && frame->bands != frame->underived;
}

/* NULL if the step did not run. */
const NadirStage *nadir_frame_stage(const NadirFrame *frame, int position);

/* Whether a stage gives its input's bands, only with other values. */
gboolean nadir_stage_keeps_bands(const NadirStage *stage);
