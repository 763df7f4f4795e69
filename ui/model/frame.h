/* A setup as it works out on its scenes: the plans behind the picture, and what became of each
 * step. A step that fails is passed over, so that the rest can still be seen. A frame lives in its
 * arena. Workers may read its plans, but only the main thread may call these functions. */
#pragma once

#include "pipeline/plan.h"
#include "render/tile-store.h"
#include "ui/model/setup.h"

enum {
    NADIR_LEVEL_COUNT = 24
};

typedef struct {
    const NadirStep *step;
    int stage;         /* in the result's plan; -1 if the step is off, failed or not reached */
    const char *error; /* or NULL */
} NadirOutcome;

typedef struct {
    NadirArena *arena;
    const NadirSetup *setup;
    NadirView view; /* the setup's, or NADIR_VIEW_BANDS if the scene cannot give that */

    NadirOutcome *outcomes; /* of each step, and last of the view */
    int outcome_count;

    const NadirPlan *all_steps; /* without the view */
    const NadirPlan *underived; /* of the steps before an index or the like; or NULL */
    const NadirPlan *bands;     /* of those of them that the view follows */
    const NadirPlan *result;    /* and with it */
    GPtrArray *recipe;          /* the steps that give the result, with those that are off */
    NadirBandChoice shown;      /* of `bands`, as imagery */

    /* Private */
    const NadirPlan *layers[NADIR_LAYER_COUNT], *previews[NADIR_LAYER_COUNT][NADIR_LEVEL_COUNT];
} NadirFrame;

/* Takes `setup`. Drop the frame's arena to free it. */
NadirFrame *nadir_frame_new(NadirSetup *setup);

/* Why the scene cannot give a view, or NULL if it can. */
char *nadir_frame_find_obstacle(const NadirFrame *frame, NadirView view);

/* These give NULL if the frame has no such layer. */
const NadirImage *nadir_frame_layer(NadirFrame *frame, NadirLayer layer);
const NadirImage *nadir_frame_preview(NadirFrame *frame, NadirLayer layer, int level);

/* Whether the view is of an index or the like, and not of the scene's own bands. */
static inline gboolean nadir_frame_is_derived(const NadirFrame *frame)
{
    return frame->underived != NULL && frame->bands != frame->underived;
}

/* NULL if the step did not run. */
const NadirStage *nadir_frame_stage(const NadirFrame *frame, int position);

/* Whether a stage gives its input's bands, only with other values. */
gboolean nadir_stage_keeps_bands(const NadirStage *stage);
