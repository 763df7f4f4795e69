#include "ui/model/frame.h"

static NadirPlan *new_plan(const NadirFrame *frame)
{
    return nadir_plan_new(frame->arena, (NadirScene *const *)frame->setup->scenes->pdata,
                          (int)frame->setup->scenes->len);
}

/* The message without the module's name, which the step's card shows anyway. */
static const char *cause_of(const GError *error, const NadirStep *step)
{
    return error->message + strlen(step->module->name) + strlen(": ");
}

static void plan_steps(NadirFrame *frame)
{
    while (frame->all_steps == NULL) {
        NadirPlan *plan = new_plan(frame);
        g_autoptr(GError) error = NULL;
        if (nadir_plan_add_steps(plan, frame->recipe, &error))
            frame->all_steps = plan;
        for (guint i = 0, stage = 0; i < frame->recipe->len; i++) {
            NadirStep *step = frame->recipe->pdata[i];
            if (step->enabled && stage == plan->steps->len && error != NULL) {
                frame->outcomes[i].error = nadir_arena_string(frame->arena, cause_of(error, step));
                step->enabled = FALSE;
                break;
            }
            frame->outcomes[i].stage = step->enabled ? (int)stage++ : -1;
        }
    }
}

static const NadirPlan *extend(const NadirPlan *trunk, const NadirStep *step, GError **error)
{
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    g_ptr_array_add(steps, (gpointer)step);
    NadirPlan *plan = nadir_plan_branch(trunk);
    return nadir_plan_add_steps(plan, steps, error) ? plan : NULL;
}

static const NadirPlan *select_shown(const NadirFrame *frame, const NadirPlan *trunk)
{
    const NadirImage *image = frame->bands->output;
    NadirBandChoice natural = nadir_bands_of_composite(image, nadir_composites, NULL);
    if (frame->shown.count == 1 && image->band_count == 1)
        return trunk;

    /* Roles make a recipe that fits other sensors too. */
    g_autofree char *bands = natural.count > 0 && frame->view != NADIR_VIEW_BANDS
                                 ? g_strdup("red,green,blue")
                                 : nadir_bands_to_text(image, frame->shown);
    g_autoptr(NadirStep) step = nadir_step_new(nadir_module_find("select", NULL));
    nadir_step_set(step, "bands", bands, NULL);
    return extend(trunk, step, NULL);
}

static char *find_obstacle_after(const NadirFrame *frame, const NadirPlan *trunk, NadirView view)
{
    g_autoptr(GError) error = NULL;
    if (view == NADIR_VIEW_NATURAL)
        nadir_bands_of_composite(trunk->output, nadir_composites, &error);
    if (view <= NADIR_VIEW_BANDS)
        return error != NULL ? g_strdup(error->message) : NULL;

    /* A view that only its own values spoil stays open, so that they can be mended. */
    const NadirStep *step = frame->setup->view_steps->pdata[view];
    g_autoptr(NadirStep) plain = nadir_step_new(step->module);
    if (extend(trunk, step, NULL) != NULL || extend(trunk, plain, &error) != NULL)
        return NULL;
    return g_strdup(cause_of(error, step));
}

char *nadir_frame_find_obstacle(const NadirFrame *frame, NadirView view)
{
    char *obstacle = find_obstacle_after(frame, frame->all_steps, view);
    if (obstacle == NULL || frame->underived == NULL)
        return obstacle;
    g_free(obstacle);
    return find_obstacle_after(frame, frame->underived, view);
}

/* An index has no natural colour and no terrain. Such views end the pipeline before it. */
static void choose_trunk(NadirFrame *frame)
{
    int derivation = nadir_setup_find_derivation(frame->setup);
    frame->bands = frame->all_steps;
    if (derivation < 0)
        return;
    g_autoptr(GPtrArray) earlier = g_ptr_array_new();
    for (int i = 0; i < derivation; i++)
        g_ptr_array_add(earlier, frame->recipe->pdata[i]);
    NadirPlan *plan = new_plan(frame);
    if (!nadir_plan_add_steps(plan, earlier, NULL))
        return;
    frame->underived = plan;

    g_autofree char *after = find_obstacle_after(frame, frame->all_steps, frame->setup->view);
    g_autofree char *before = find_obstacle_after(frame, plan, frame->setup->view);
    if (after == NULL || before != NULL)
        return;
    frame->bands = plan;
    for (guint i = derivation; i < frame->recipe->len; i++) {
        ((NadirStep *)frame->recipe->pdata[i])->enabled = FALSE;
        frame->outcomes[i] = (NadirOutcome){frame->outcomes[i].step, -1};
    }
}

static gboolean is_class_map(const NadirImage *image)
{
    return nadir_image_legend(image) != NULL &&
           image->signals->node->encoding.type == NADIR_UINT8 &&
           image->signals->transfer.kind == NADIR_TRANSFER_NONE;
}

static void plan_view(NadirFrame *frame, NadirOutcome *outcome)
{
    const GPtrArray *view_steps = frame->setup->view_steps;
    g_autoptr(GError) error = NULL;
    frame->view = frame->setup->view;
    if (frame->view > NADIR_VIEW_BANDS)
        frame->result = extend(frame->bands, view_steps->pdata[frame->view], &error);
    g_autofree char *obstacle =
        frame->result == NULL ? nadir_frame_find_obstacle(frame, frame->view) : NULL;
    if (obstacle != NULL)
        frame->view = NADIR_VIEW_BANDS;
    outcome->step = view_steps->pdata[frame->view];
    if (obstacle == NULL && error != NULL)
        outcome->error = nadir_arena_string(frame->arena, cause_of(error, outcome->step));

    const NadirImage *image = frame->bands->output;
    if (frame->view == NADIR_VIEW_BANDS)
        frame->shown = nadir_bands_of_step(image, outcome->step);
    if (frame->shown.count == 0)
        frame->shown =
            nadir_bands_by_default(image, nadir_composites + (frame->view == NADIR_VIEW_BANDS));
    const NadirPlan *imagery = select_shown(frame, frame->bands);
    if (frame->result == NULL)
        frame->result = imagery != NULL ? imagery : frame->bands;

    if (frame->result->steps->len > frame->bands->steps->len) {
        outcome->stage = outcome->error == NULL ? (int)frame->bands->steps->len : -1;
        g_ptr_array_add(frame->recipe,
                        nadir_step_copy(frame->result->steps->pdata[frame->bands->steps->len]));
    }
    if (is_class_map(frame->result->output))
        frame->layers[NADIR_LAYER_CLASSES] = frame->result;
    if (imagery != NULL && !is_class_map(imagery->output))
        frame->layers[NADIR_LAYER_IMAGERY] = imagery;
}

NadirFrame *nadir_frame_new(NadirSetup *setup)
{
    NadirArena *arena = nadir_arena_new();
    NadirFrame *frame = nadir_arena_alloc(arena, NadirFrame, 1);
    frame->arena = arena;
    frame->setup = nadir_arena_keep(arena, setup, (GDestroyNotify)nadir_setup_free);
    frame->recipe = nadir_arena_keep(arena, nadir_pipeline_copy(setup->steps),
                                     (GDestroyNotify)g_ptr_array_unref);
    frame->outcome_count = (int)setup->steps->len + 1;
    frame->outcomes = nadir_arena_alloc(arena, NadirOutcome, frame->outcome_count);
    for (guint i = 0; i <= setup->steps->len; i++)
        frame->outcomes[i] =
            (NadirOutcome){i < setup->steps->len ? setup->steps->pdata[i] : NULL, -1};
    plan_steps(frame);
    choose_trunk(frame);
    plan_view(frame, &frame->outcomes[setup->steps->len]);
    return frame;
}

gboolean nadir_stage_keeps_bands(const NadirStage *stage)
{
    const NadirImage *input = stage->input, *output = stage->output;
    gboolean keeps =
        input->band_count == output->band_count && nadir_grid_matches(&input->grid, &output->grid);
    for (int i = 0; keeps && i < input->band_count; i++)
        keeps = input->bands[i].quantity == output->bands[i].quantity &&
                g_str_equal(input->bands[i].name, output->bands[i].name);
    return keeps;
}

/* The same bands in the same units, without the steps that only change their values. */
static const NadirPlan *plan_original(const NadirFrame *frame)
{
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    for (guint i = 0; i < frame->bands->stages->len; i++) {
        const NadirStage *stage = &g_array_index(frame->bands->stages, NadirStage, i);
        if (!nadir_stage_keeps_bands(stage))
            g_ptr_array_add(steps, (gpointer)stage->step);
    }
    NadirPlan *plan = new_plan(frame);
    const NadirGrid *grid = &frame->bands->output->grid;
    gboolean fits = nadir_plan_add_steps(plan, steps, NULL) &&
                    plan->output->grid.width == grid->width &&
                    plan->output->grid.height == grid->height;
    return fits ? select_shown(frame, plan) : NULL;
}

const NadirImage *nadir_frame_layer(NadirFrame *frame, NadirLayer layer)
{
    const NadirPlan **plan = &frame->layers[layer];
    if (layer == NADIR_LAYER_ORIGINAL && *plan == NULL &&
        frame->layers[NADIR_LAYER_IMAGERY] != NULL)
        *plan = plan_original(frame);
    return *plan != NULL ? (*plan)->output : NULL;
}

const NadirImage *nadir_frame_preview(NadirFrame *frame, NadirLayer layer, int level)
{
    const NadirPlan **plan = &frame->previews[layer][level];
    if (*plan == NULL && nadir_frame_layer(frame, layer) != NULL)
        *plan = nadir_plan_new_preview(frame->layers[layer], level, NULL);
    return *plan != NULL ? (*plan)->output : NULL;
}

const NadirStage *nadir_frame_stage(const NadirFrame *frame, int position)
{
    int stage = position < frame->outcome_count ? frame->outcomes[position].stage : -1;
    return stage >= 0 ? &g_array_index(frame->result->stages, NadirStage, stage) : NULL;
}
