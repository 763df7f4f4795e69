#include "project/frame.h"

#include "base/error.h"
#include "methods/statistics/keep-where.h"
#include "project/resolver.h"
#include "raster/class-map.h"
#include "raster/features/shapes.h"

static NadirPlan *new_plan(const NadirFrame *frame)
{
    return nadir_plan_branch(frame->source);
}

/* A plan of one no-data pixel, which stands in for a source that failed. */
static const NadirPlan *plan_placeholder(NadirArena *arena)
{
    static const NadirShapes no_shapes = {.width = 1, .height = 1};
    NadirImage like = {.grid = {.width = 1, .height = 1},
                       .acquisition = nadir_acquisition_unknown()};
    NadirSignal zero = nadir_shapes_signal(arena, &no_shapes, -1);
    NadirBand band = nadir_band_derived("–", NADIR_QUANTITY_UNKNOWN);
    const NadirImage *image = nadir_image_new_single(arena, &like, band, zero);
    g_autoptr(NadirScene) scene = nadir_scene_new("none");
    scene->name = "";
    scene->image = nadir_image_keep_where(arena, image, zero, 0);
    return nadir_plan_new(arena, &scene, 1);
}

static void plan_source(NadirFrame *frame, NadirRun *run)
{
    g_autoptr(GError) error = NULL;
    frame->names = nadir_resolver_new(frame->arena, frame->project, frame->layer->name);
    frame->source = nadir_plan_begin(frame->arena, frame->layer->scenes, frame->names, run, &error);
    if (frame->source != NULL)
        return;
    frame->error = nadir_arena_string(frame->arena, error->message);
    frame->source = plan_placeholder(frame->arena);
    for (guint i = 0; i < frame->recipe->len; i++)
        ((NadirStep *)frame->recipe->pdata[i])->enabled = FALSE;
}

/* The message of a view's step without the module's name, which its card shows anyway. */
static const char *cause_of(const GError *error, const NadirStep *step)
{
    return error->message + strlen(step->module->name) + strlen(": ");
}

/* Plans the recipe again and again, each time with the step that failed switched off. */
static void plan_steps(NadirFrame *frame)
{
    while (frame->all_steps == NULL) {
        NadirPlan *plan = new_plan(frame);
        g_autoptr(GError) error = NULL;
        if (nadir_plan_add_steps(plan, frame->recipe, &error))
            frame->all_steps = plan;
        guint stage = 0;
        for (guint i = 0; i < frame->recipe->len; i++) {
            NadirStep *step = frame->recipe->pdata[i];
            if (step->enabled && stage == plan->steps->len && error != NULL) {
                frame->outcomes[i].error = plan->failure;
                step->enabled = FALSE;
                break;
            }
            frame->outcomes[i].stage = step->enabled ? (int)stage : -1;
            if (step->enabled)
                stage++;
        }
    }
}

static const NadirPlan *extend(const NadirPlan *base, const NadirStep *step, GError **error)
{
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    g_ptr_array_add(steps, (gpointer)step);
    NadirPlan *plan = nadir_plan_branch(base);
    return nadir_plan_add_steps(plan, steps, error) ? plan : NULL;
}

static const NadirPlan *select_bands(const NadirPlan *base, const char *bands)
{
    g_autoptr(NadirStep) step = nadir_step_new(nadir_module_find("select", NULL));
    nadir_step_set(step, "bands", bands, NULL);
    return extend(base, step, NULL);
}

static const NadirPlan *select_shown(const NadirFrame *frame, const NadirPlan *base)
{
    const NadirImage *image = frame->bands->output;
    NadirBandChoice natural = nadir_bands_of_composite(image, nadir_composites, NULL);
    if (frame->shown.count == 1 && image->band_count == 1)
        return base;

    /* Roles make a recipe that fits other sensors too. */
    if (natural.count > 0 && frame->view != NADIR_VIEW_BANDS)
        return select_bands(base, "red,green,blue");
    g_autofree char *bands = nadir_bands_to_text(image, frame->shown);
    return select_bands(base, bands);
}

static char *explain_unavailable_after(const NadirFrame *frame, const NadirPlan *base,
                                       NadirView view)
{
    g_autoptr(GError) error = NULL;
    if (view == NADIR_VIEW_NATURAL)
        nadir_bands_of_composite(base->output, nadir_composites, &error);
    if (view <= NADIR_VIEW_BANDS)
        return error != NULL ? g_strdup(error->message) : NULL;

    /* A view that fails only because of its own values stays available, so that they can be
     * corrected. */
    const NadirStep *step = frame->layer->view_steps->pdata[view];
    g_autoptr(NadirStep) with_defaults = nadir_step_new(step->module);
    if (extend(base, step, NULL) != NULL || extend(base, with_defaults, &error) != NULL)
        return NULL;
    return g_strdup(cause_of(error, step));
}

char *nadir_frame_explain_unavailable(const NadirFrame *frame, NadirView view)
{
    char *reason = explain_unavailable_after(frame, frame->all_steps, view);
    if (reason == NULL || frame->underived == NULL)
        return reason;
    g_free(reason);
    return explain_unavailable_after(frame, frame->underived, view);
}

/* An index has no natural colour and no terrain, and abundances have no targets. Such views end the
 * pipeline before it, but still join the scenes. */
static void choose_view_input(NadirFrame *frame)
{
    const int scores = frame->layer->view == NADIR_VIEW_TARGETS
                           ? nadir_layer_find_spectral_scoring(frame->layer)
                           : -1;
    const int derivation = scores >= 0 ? scores : nadir_layer_find_derivation(frame->layer);
    frame->bands = frame->all_steps;
    if (derivation < 0)
        return;
    const int joining = nadir_layer_find_joining(frame->layer);
    g_autoptr(GPtrArray) earlier = g_ptr_array_new();
    for (int i = 0; i < (int)frame->recipe->len; i++)
        if (i < derivation || i == joining)
            g_ptr_array_add(earlier, frame->recipe->pdata[i]);
    NadirPlan *plan = new_plan(frame);
    if (!nadir_plan_add_steps(plan, earlier, NULL))
        return;
    frame->underived = plan;

    g_autofree char *reason_after =
        explain_unavailable_after(frame, frame->all_steps, frame->layer->view);
    g_autofree char *reason_before = explain_unavailable_after(frame, plan, frame->layer->view);
    if ((reason_after == NULL && scores < 0) || reason_before != NULL)
        return;
    frame->bands = plan;
    for (int i = derivation; i < (int)frame->recipe->len; i++) {
        NadirStep *step = frame->recipe->pdata[i];
        if (i == joining && step->enabled) {
            frame->outcomes[i].stage = (int)plan->stages->len - 1;
            continue;
        }
        step->enabled = FALSE;
        frame->outcomes[i] = (NadirStepOutcome){.step = frame->outcomes[i].step, .stage = -1};
    }
}

/* The bands from which the classes on screen were learnt, or NULL. */
static const NadirPlan *plan_underlay(const NadirFrame *frame)
{
    int derivation = nadir_layer_find_derivation(frame->layer);
    if (frame->underived == NULL || frame->outcomes[derivation].stage < 0 ||
        !frame->outcomes[derivation].step->module->overlays_imagery ||
        !nadir_grid_matches(&frame->underived->output->grid, &frame->result->output->grid))
        return NULL;
    const NadirImage *image = frame->underived->output;
    if (nadir_image_is_class_map(image))
        return NULL;
    g_autofree char *bands =
        nadir_bands_to_text(image, nadir_bands_by_default(image, nadir_composites));
    return select_bands(frame->underived, bands);
}

/* The plan with its classes as bytes, which are what is drawn. NULL if it is no class map, or one
 * with too many classes. */
static const NadirPlan *plan_classes(const NadirPlan *plan)
{
    if (plan == NULL || nadir_image_legend(plan->output) == NULL)
        return NULL;
    if (nadir_image_is_class_map(plan->output))
        return plan;
    NadirPlan *indexed = nadir_plan_branch(plan);
    indexed->output = nadir_class_map_index(plan->arena, plan->output, plan->run, NULL);
    return indexed->output != NULL ? indexed : NULL;
}

static void choose_render_passes(NadirFrame *frame, const NadirPlan *imagery)
{
    frame->render_passes[NADIR_RENDER_PASS_CLASSES] = plan_classes(frame->result);
    if (imagery != NULL && plan_classes(imagery) == NULL)
        frame->render_passes[NADIR_RENDER_PASS_IMAGERY] = imagery;
    else if (frame->render_passes[NADIR_RENDER_PASS_CLASSES] != NULL)
        frame->render_passes[NADIR_RENDER_PASS_IMAGERY] = plan_underlay(frame);
}

static void plan_view(NadirFrame *frame, NadirStepOutcome *outcome)
{
    const GPtrArray *view_steps = frame->layer->view_steps;
    g_autoptr(GError) error = NULL;
    frame->view = frame->layer->view;
    if (frame->view > NADIR_VIEW_BANDS)
        frame->result = extend(frame->bands, view_steps->pdata[frame->view], &error);
    g_autofree char *reason =
        frame->result == NULL ? nadir_frame_explain_unavailable(frame, frame->view) : NULL;
    if (reason != NULL)
        frame->view = NADIR_VIEW_BANDS;
    outcome->step = view_steps->pdata[frame->view];
    if (reason == NULL && error != NULL)
        outcome->error = nadir_arena_string(frame->arena, cause_of(error, outcome->step));

    const NadirImage *image = frame->bands->output;
    if (frame->view == NADIR_VIEW_BANDS)
        frame->shown = nadir_bands_of_step(image, outcome->step);
    if (frame->shown.count == 0) {
        /* The false-colour view passes over natural colour, which is the first composite. */
        const NadirComposite *first =
            frame->view == NADIR_VIEW_BANDS ? &nadir_composites[1] : nadir_composites;
        frame->shown = nadir_bands_by_default(image, first);
    }
    const NadirPlan *imagery = select_shown(frame, frame->bands);
    if (frame->result == NULL)
        frame->result = imagery != NULL ? imagery : frame->bands;

    if (frame->result->steps->len > frame->bands->steps->len) {
        outcome->stage = outcome->error == NULL ? (int)frame->bands->steps->len : -1;
        g_ptr_array_add(frame->recipe,
                        nadir_step_copy(frame->result->steps->pdata[frame->bands->steps->len]));
    }
    choose_render_passes(frame, imagery);
}

NadirFrame *nadir_frame_new(NadirProject *project, guint id)
{
    return nadir_frame_new_exact(project, id, NULL);
}

NadirFrame *nadir_frame_new_exact(NadirProject *project, guint id, NadirRun *run)
{
    NadirArena *arena = nadir_arena_new();
    NadirFrame *frame = nadir_arena_alloc(arena, NadirFrame, 1);
    frame->arena = arena;
    frame->project = project;
    const NadirLayer *layer = nadir_project_layer(project, id);
    frame->layer = layer;
    frame->recipe = nadir_arena_keep(arena, nadir_pipeline_copy(layer->steps),
                                     (GDestroyNotify)g_ptr_array_unref);
    frame->outcome_count = (int)layer->steps->len + 1;
    frame->outcomes = nadir_arena_alloc(arena, NadirStepOutcome, frame->outcome_count);
    for (int i = 0; i < frame->outcome_count; i++)
        frame->outcomes[i].stage = -1;
    for (guint i = 0; i < layer->steps->len; i++)
        frame->outcomes[i].step = layer->steps->pdata[i];
    plan_source(frame, run);
    plan_steps(frame);
    choose_view_input(frame);
    plan_view(frame, &frame->outcomes[layer->steps->len]);
    return frame;
}

NadirFrame *nadir_frame_new_alone(NadirLayer *layer)
{
    g_autoptr(NadirProject) project = nadir_project_new();
    nadir_project_add_layer(project, layer);
    return nadir_frame_new(project, layer->id);
}

gboolean nadir_frame_check(const NadirFrame *frame, GError **error)
{
    if (frame->error != NULL)
        return nadir_fail(error, NADIR_ERROR_SCENE, "%s", frame->error);
    for (int i = 0; i < frame->outcome_count; i++)
        if (frame->outcomes[i].error != NULL)
            return nadir_fail(error, NADIR_ERROR_SCENE, "%s: %s",
                              _(frame->outcomes[i].step->module->title), frame->outcomes[i].error);
    return TRUE;
}

gboolean nadir_frame_check_view(const NadirFrame *frame, GError **error)
{
    const NadirView view = frame->layer->view;
    if (view <= NADIR_VIEW_BANDS || frame->view == view)
        return TRUE;
    g_autofree char *reason = nadir_frame_explain_unavailable(frame, view);
    if (reason == NULL)
        return TRUE;
    return nadir_fail(error, NADIR_ERROR_SCENE, "%s", reason);
}

GPtrArray *nadir_project_list_steps(NadirProject *project, guint id, NadirRun *run, GError **error)
{
    const NadirLayer *layer = nadir_project_layer(project, id);
    gboolean follows_all_steps =
        layer->view == NADIR_VIEW_BANDS ||
        (layer->view == NADIR_VIEW_NATURAL && nadir_layer_find_derivation(layer) < 0);
    if (follows_all_steps)
        return nadir_pipeline_copy(layer->steps);

    const NadirFrame *frame = nadir_frame_new_exact(project, id, run);
    g_autoptr(NadirArena) arena = frame->arena;
    if (!nadir_frame_check(frame, error) || !nadir_frame_check_view(frame, error)) {
        g_prefix_error(error, _("Layer “%s”: "), layer->name);
        return NULL;
    }
    GPtrArray *steps = nadir_pipeline_copy(frame->recipe);
    if (frame->view <= NADIR_VIEW_BANDS)
        g_ptr_array_set_size(steps, (int)layer->steps->len);
    return steps;
}

gboolean nadir_frame_needs_project(const NadirFrame *frame)
{
    return nadir_resolver_was_used(frame->names);
}

static void add_notes(GPtrArray *notes, const GPtrArray *more)
{
    for (guint i = 0; i < more->len; i++)
        nadir_notes_add(notes, "%s", (const char *)more->pdata[i]);
}

GPtrArray *nadir_frame_list_notes(const NadirFrame *frame)
{
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < frame->layer->scenes->len; i++) {
        const NadirScene *scene = frame->layer->scenes->pdata[i];
        add_notes(notes, scene->notes);
    }
    add_notes(notes, frame->result->notes);
    for (guint i = 0; i < frame->layer->scenes->len; i++)
        nadir_scene_add_late_notes(frame->layer->scenes->pdata[i], notes);
    nadir_resolver_add_notes(frame->names, notes);
    return notes;
}

gboolean nadir_stage_keeps_bands(const NadirStage *stage)
{
    const NadirImage *input = stage->input;
    const NadirImage *output = stage->output;
    if (input->band_count != output->band_count || !nadir_grid_matches(&input->grid, &output->grid))
        return FALSE;
    for (int i = 0; i < input->band_count; i++)
        if (input->bands[i].quantity != output->bands[i].quantity ||
            !g_str_equal(input->bands[i].name, output->bands[i].name))
            return FALSE;
    return TRUE;
}

/* The same bands in the same units, without the steps that only change their values. */
static const NadirPlan *plan_original(const NadirFrame *frame)
{
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    for (guint i = 0; i < frame->bands->stages->len; i++) {
        const NadirStage *stage = nadir_plan_stage(frame->bands, i);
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

const NadirImage *nadir_frame_render_pass(NadirFrame *frame, NadirRenderPass render_pass)
{
    const NadirPlan **plan = &frame->render_passes[render_pass];
    const NadirPlan *imagery = frame->render_passes[NADIR_RENDER_PASS_IMAGERY];
    if (render_pass == NADIR_RENDER_PASS_ORIGINAL && *plan == NULL && imagery != NULL)
        *plan = nadir_image_is_class_map(frame->bands->output) ? imagery : plan_original(frame);
    return *plan != NULL ? (*plan)->output : NULL;
}

const NadirImage *nadir_frame_preview(NadirFrame *frame, NadirRenderPass render_pass, int level)
{
    const NadirPlan **plan = &frame->previews[render_pass][level];
    if (*plan == NULL && nadir_frame_render_pass(frame, render_pass) != NULL) {
        *plan = nadir_plan_new_preview(frame->render_passes[render_pass], level, NULL);
        if (render_pass == NADIR_RENDER_PASS_CLASSES)
            *plan = plan_classes(*plan);
    }
    return *plan != NULL ? (*plan)->output : NULL;
}

const NadirImage *nadir_frame_sample(NadirFrame *frame, NadirRect *area)
{
    const int max_samples = 1 << 17;
    const NadirRect bounds = nadir_grid_bounds(&frame->bands->output->grid);
    NadirRect part = nadir_rect_intersect(bounds, *area);
    if (nadir_rect_is_empty(part))
        part = bounds;
    int level = 0;
    while ((gint64)(part.width >> level) * (part.height >> level) > max_samples)
        level++;
    while (level > 0 && nadir_frame_preview(frame, NADIR_RENDER_PASS_IMAGERY, level) == NULL)
        level--;
    *area = nadir_rect_between(part.x >> level, part.y >> level,
                               nadir_level_size(nadir_rect_right(part), level),
                               nadir_level_size(nadir_rect_bottom(part), level));
    return level > 0 ? nadir_frame_preview(frame, NADIR_RENDER_PASS_IMAGERY, level)
                     : nadir_frame_render_pass(frame, NADIR_RENDER_PASS_IMAGERY);
}

const NadirStage *nadir_frame_stage(const NadirFrame *frame, int position)
{
    int stage = position < frame->outcome_count ? frame->outcomes[position].stage : -1;
    return stage >= 0 ? nadir_plan_stage(frame->result, stage) : NULL;
}
