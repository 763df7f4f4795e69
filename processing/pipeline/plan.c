#include "pipeline/plan.h"

#include "base/path.h"
#include "pipeline/band-by-band.h"
#include "pipeline/each-date.h"
#include "raster/class-map.h"
#include "source/catalogue/item-path.h"
#include "source/input-path.h"
#include "source/products/scene-open.h"
#include "source/products/stack-scenes.h"

static GPtrArray *new_scene_list(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)nadir_scene_unref);
}

/* Opens all the paths as one scene. The list is empty if there are no paths. */
static GPtrArray *open_together(const char *const *paths, GCancellable *cancellable, GError **error)
{
    g_autoptr(GPtrArray) scenes = new_scene_list();
    if (paths[0] != NULL) {
        NadirScene *scene = nadir_scene_open_cancellable(paths, cancellable, error);
        if (scene == NULL)
            return NULL;
        g_ptr_array_add(scenes, scene);
    }
    return g_steal_pointer(&scenes);
}

/* Several files are the bands of one scene, unless their dates differ. */
static GPtrArray *open_dates(const char *const *paths, GCancellable *cancellable, GError **error)
{
    if (paths[0] != NULL && paths[1] != NULL) {
        g_autoptr(GPtrArray) scenes = nadir_scenes_open_separately(paths, cancellable, NULL);
        if (scenes != NULL && nadir_scenes_have_several_dates(scenes))
            return g_steal_pointer(&scenes);
    }
    g_autoptr(GError) cause = NULL;
    g_autoptr(GPtrArray) together = open_together(paths, cancellable, &cause);
    if (paths[0] != NULL && paths[1] == NULL && g_file_test(paths[0], G_FILE_TEST_IS_DIR)) {
        const NadirScene *whole = together != NULL ? together->pdata[0] : NULL;
        GPtrArray *several = nadir_scenes_open_folder(paths[0], whole, NULL, cancellable, NULL);
        if (several != NULL)
            return several;
    }
    if (g_error_matches(cause, NADIR_ERROR, NADIR_ERROR_SCENE) && nadir_is_item_path(paths[0]))
        return nadir_scenes_open_separately(paths, cancellable, error);
    if (together == NULL)
        g_propagate_error(error, g_steal_pointer(&cause));
    return g_steal_pointer(&together);
}

GPtrArray *nadir_pipeline_open_scenes(const GPtrArray *pipeline, const char *const *paths,
                                      GCancellable *cancellable, GError **error)
{
    const NadirStep *joining = nadir_pipeline_find_joining(pipeline);
    if (joining == NULL && nadir_pipeline_measures_each_date(pipeline))
        return open_dates(paths, cancellable, error);
    if (joining == NULL)
        return open_together(paths, cancellable, error);
    return nadir_scenes_open_for_join(paths, joining->module->takes_series, cancellable, error);
}

static NadirPlan *new_plan(NadirPlan prototype)
{
    NadirArena *arena = prototype.arena;
    NadirPlan *plan = nadir_arena_copy(arena, &prototype, sizeof prototype);
    plan->steps = nadir_arena_keep(arena, nadir_pipeline_new(), (GDestroyNotify)g_ptr_array_unref);
    plan->stages = nadir_arena_keep(arena, g_array_new(FALSE, FALSE, sizeof(NadirStage)),
                                    (GDestroyNotify)g_array_unref);
    plan->notes = nadir_arena_string_list(arena);
    return plan;
}

/* A plan without steps, with the arena, scenes, level, names and run of `prototype`. */
static NadirPlan *begin(NadirPlan prototype, GError **error)
{
    prototype.others = NULL;
    prototype.source = nadir_names_resolve(prototype.names, prototype.scenes[0], prototype.arena,
                                           prototype.level, prototype.run, error);
    if (prototype.source == NULL)
        return NULL;
    prototype.output = prototype.source;
    return new_plan(prototype);
}

static NadirScene *const *keep_scenes(NadirArena *arena, NadirScene *const *scenes, int count)
{
    for (int i = 1; i < count; i++)
        nadir_arena_depend_on(arena, scenes[i]->arena);
    return nadir_arena_copy(arena, scenes, count * sizeof *scenes);
}

NadirPlan *nadir_plan_new(NadirArena *arena, NadirScene *const *scenes, int scene_count)
{
    return begin((NadirPlan){.arena = arena,
                             .scenes = keep_scenes(arena, scenes, scene_count),
                             .scene_count = scene_count},
                 NULL);
}

NadirPlan *nadir_plan_begin(NadirArena *arena, const GPtrArray *scenes, NadirNames *names,
                            NadirRun *run, GError **error)
{
    return begin((NadirPlan){.arena = arena,
                             .run = run,
                             .names = names,
                             .scenes = keep_scenes(arena, (NadirScene *const *)scenes->pdata,
                                                   (int)scenes->len),
                             .scene_count = (int)scenes->len},
                 error);
}

NadirPlan *nadir_plan_branch(const NadirPlan *base)
{
    NadirPlan *plan = new_plan(*base);
    g_ptr_array_extend_and_steal(plan->steps, nadir_pipeline_copy(base->steps));
    g_array_append_vals(plan->stages, base->stages->data, base->stages->len);
    for (guint i = 0; i < base->notes->len; i++)
        g_ptr_array_add(plan->notes, g_strdup(base->notes->pdata[i]));
    return plan;
}

static NadirPlan *begin_preview(const NadirPlan *exact, int level, GError **error)
{
    NadirPlan prototype = *exact;
    prototype.exact = exact;
    prototype.level = level;
    prototype.run = NULL;
    return begin(prototype, error);
}

static NadirPlan *begin_other(const NadirPlan *plan, int scene, GError **error)
{
    if (plan->exact != NULL)
        return begin_preview(plan->exact->others[scene - 1], plan->level, error);
    NadirPlan prototype = *plan;
    prototype.scenes += scene;
    prototype.scene_count = 1;
    return begin(prototype, error);
}

/* Takes the other scenes through the steps so far. */
static const NadirImage *const *plan_other_scenes(NadirPlan *plan, GError **error)
{
    const NadirImage **images =
        nadir_arena_alloc(plan->arena, const NadirImage *, plan->scene_count);
    plan->others = nadir_arena_alloc(plan->arena, NadirPlan *, plan->scene_count);
    images[0] = plan->output;
    for (int i = 1; i < plan->scene_count; i++) {
        NadirPlan *other = begin_other(plan, i, error);
        plan->others[i - 1] = other;
        if (other == NULL || !nadir_plan_add_steps(other, plan->steps, error)) {
            g_prefix_error(error, "%s: ", plan->scenes[i]->name);
            return NULL;
        }
        for (guint j = 0; j < other->notes->len; j++)
            nadir_notes_add(plan->notes, "%s", (const char *)other->notes->pdata[j]);
        images[i] = other->output;
    }
    return images;
}

static gboolean add_step(NadirPlan *plan, const NadirStep *step, gboolean joins, GError **error)
{
    if (!step->enabled)
        return TRUE;
    if (plan->steps->len == NADIR_MAX_STEPS)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("A pipeline has at most %d steps."),
                          NADIR_MAX_STEPS);

    /* The copy keeps the step's values, and so their files' contents, for as long as the plan. */
    g_autoptr(NadirStep) copy = nadir_step_copy(step);
    NadirStage stage = {.input = plan->output, .step = copy, .notes = plan->notes};
    NadirBuild build = {.arena = plan->arena,
                        .step = copy,
                        .position = plan->skips_step_timing ? 0 : (int)plan->steps->len + 1,
                        .level = plan->level,
                        .run = plan->run,
                        .names = plan->names,
                        .scenes = &stage.input,
                        .scene_count = 1,
                        .notes = plan->notes};
    if (joins) {
        build.sources = plan->scenes;
        build.scene_count = plan->scene_count;
        build.scenes = plan_other_scenes(plan, error);
        if (build.scenes == NULL)
            return FALSE;
    }
    if (plan->exact != NULL)
        build.exact = nadir_plan_stage(plan->exact, plan->steps->len);
    guint note_count = plan->notes->len;
    if (step->module->is_per_band)
        stage.output = nadir_build_band_by_band(&build, stage.input, error);
    else
        stage.output = step->module->build(&build, stage.input, error);
    if (stage.output == NULL) {
        g_ptr_array_set_size(plan->notes, (int)note_count);
        return FALSE;
    }
    stage.output = nadir_class_map_restore(plan->arena, stage.output, build.position);
    stage.area = nadir_grid_bounds(&stage.output->grid);
    stage.note_count = plan->notes->len;
    stage.detail = build.detail;
    stage.in_effect = build.in_effect;
    g_array_append_val(plan->stages, stage);
    g_ptr_array_add(plan->steps, g_steal_pointer(&copy));
    plan->output = stage.output;
    return TRUE;
}

/* Whether steps come before the one that takes the dates of a series together. */
static gboolean has_steps_for_each_date(const GPtrArray *pipeline)
{
    const NadirStep *joining = nadir_pipeline_find_joining(pipeline);
    if (joining != NULL && !joining->module->takes_series)
        return FALSE;
    gboolean has_earlier_step = FALSE;
    for (guint i = 0; i < pipeline->len; i++) {
        const NadirStep *step = pipeline->pdata[i];
        if (!step->enabled)
            continue;
        if (step == joining || (joining == NULL && step->module->measures_each_date))
            return has_earlier_step;
        has_earlier_step = TRUE;
    }
    return FALSE;
}

/* Makes a scene of each date of a stack, in a plan that has no steps yet. */
static void split_stacks(NadirPlan *plan)
{
    GPtrArray *scenes =
        nadir_arena_keep(plan->arena, new_scene_list(), (GDestroyNotify)g_ptr_array_unref);
    for (int i = 0; i < plan->scene_count; i++)
        g_ptr_array_add(scenes, nadir_scene_ref(plan->scenes[i]));
    nadir_scenes_split_stacks(scenes);
    if (scenes->pdata[0] != plan->scenes[0]) {
        plan->source = nadir_scene_image(scenes->pdata[0], plan->arena, plan->level);
        plan->output = plan->source;
    }
    plan->scenes = (NadirScene *const *)scenes->pdata;
    plan->scene_count = (int)scenes->len;
}

gboolean nadir_plan_add_steps(NadirPlan *plan, const GPtrArray *pipeline, GError **error)
{
    /* A preview has the scenes of its exact plan. */
    if (plan->steps->len == 0 && plan->exact == NULL && has_steps_for_each_date(pipeline))
        split_stacks(plan);
    const NadirStep *joining = nadir_pipeline_find_joining(pipeline);
    /* Before the scenes are joined, an error must say which of them it is about. */
    const gboolean stays_series = plan->scene_count > 1 && joining == NULL &&
                                  nadir_pipeline_find_joining(plan->steps) == NULL;
    gboolean is_one_of_many =
        plan->scene_count > 1 &&
        (joining != NULL || (stays_series && nadir_pipeline_measures_each_date(pipeline)));
    for (guint i = 0; i < pipeline->len; i++) {
        const NadirStep *step = pipeline->pdata[i];
        gboolean joins = (joining != NULL && step == joining) ||
                         (stays_series && step->module->measures_each_date);
        if (joins)
            is_one_of_many = FALSE;
        GError *cause = NULL;
        if (add_step(plan, step, joins, &cause))
            continue;
        const char *scene =
            is_one_of_many ? nadir_arena_printf(plan->arena, "%s: ", plan->scenes[0]->name) : "";
        plan->failure = nadir_arena_printf(plan->arena, "%s%s", scene, cause->message);
        g_propagate_prefixed_error(error, cause, "%s%s: ", scene, step->module->name);
        return FALSE;
    }
    return TRUE;
}

NadirPlan *nadir_plan_new_preview(const NadirPlan *exact, int level, GError **error)
{
    NadirPlan *plan = begin_preview(exact, level, error);
    if (plan == NULL || !nadir_plan_add_steps(plan, exact->steps, error))
        return NULL;
    return plan;
}

static gboolean value_reads_file(const NadirValue *value, const char *path)
{
    if (value->raster != NULL)
        return nadir_scene_reads_file(value->raster, path);
    g_autofree char *file = nadir_location_file(value->text, NULL);
    return nadir_is_same_file(file, path);
}

static gboolean step_reads_file(const NadirStep *step, const char *path)
{
    for (int i = 0; i < step->value_count; i++) {
        const NadirValue *value = step->values[i];
        if (value == NULL || !nadir_parameter_names_file(nadir_module_parameter(step->module, i)))
            continue;
        if (value_reads_file(value, path))
            return TRUE;
    }
    return FALSE;
}

gboolean nadir_pipeline_reads_file(const GPtrArray *pipeline, const char *path)
{
    for (guint i = 0; i < pipeline->len; i++)
        if (step_reads_file(pipeline->pdata[i], path))
            return TRUE;
    return FALSE;
}

gboolean nadir_plan_reads_file(const NadirPlan *plan, const char *path)
{
    for (int i = 0; i < plan->scene_count; i++)
        if (nadir_scene_reads_file(plan->scenes[i], path))
            return TRUE;
    return nadir_pipeline_reads_file(plan->steps, path);
}
