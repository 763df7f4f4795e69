#include "pipeline/plan.h"

#include "export/staged-file.h"
#include "pipeline/build.h"

GPtrArray *nadir_pipeline_open_scenes(const GPtrArray *pipeline, const char *const *paths,
                                      GError **error)
{
    return nadir_pipeline_open_scenes_cancellable(pipeline, paths, NULL, error);
}

GPtrArray *nadir_pipeline_open_scenes_cancellable(const GPtrArray *pipeline,
                                                  const char *const *paths,
                                                  GCancellable *cancellable, GError **error)
{
    g_autoptr(GPtrArray) scenes = g_ptr_array_new_with_free_func((GDestroyNotify)nadir_scene_unref);
    gboolean apart = nadir_pipeline_find_joining(pipeline) != NULL;
    for (const char *const *path = paths; *path != NULL && (apart || path == paths); path++) {
        /* Bands of one product name it only once. */
        const NadirScene *last = scenes->len > 0 ? scenes->pdata[scenes->len - 1] : NULL;
        if (last != NULL && last->files->len > 1 && nadir_scene_reads_file(last, *path))
            continue;
        NadirScene *scene = nadir_scene_open_cancellable(
            apart ? (const char *const[]){*path, NULL} : paths, cancellable, error);
        if (scene == NULL)
            return NULL;
        g_ptr_array_add(scenes, scene);
    }
    return g_steal_pointer(&scenes);
}

NadirPlan *nadir_plan_new(NadirArena *arena, NadirScene *const *scenes, int scene_count)
{
    NadirPlan *plan = nadir_arena_alloc(arena, NadirPlan, 1);
    *plan = (NadirPlan){.arena = arena, .scene_count = scene_count};
    plan->scenes = nadir_arena_copy(arena, scenes, scene_count * sizeof *scenes);
    for (int i = 1; i < scene_count; i++)
        nadir_arena_depend_on(arena, scenes[i]->arena);
    plan->output = nadir_scene_image(scenes[0], arena, 0);
    plan->steps = nadir_arena_keep(arena, nadir_pipeline_new(), (GDestroyNotify)g_ptr_array_unref);
    plan->stages = nadir_arena_keep(arena, g_array_new(FALSE, FALSE, sizeof(NadirStage)),
                                    (GDestroyNotify)g_array_unref);
    plan->notes = nadir_arena_keep(arena, g_ptr_array_new_with_free_func(g_free),
                                   (GDestroyNotify)g_ptr_array_unref);
    return plan;
}

NadirPlan *nadir_plan_branch(const NadirPlan *trunk)
{
    NadirPlan *plan = nadir_plan_new(trunk->arena, trunk->scenes, trunk->scene_count);
    plan->others = trunk->others;
    plan->output = trunk->output;
    g_ptr_array_extend_and_steal(plan->steps, nadir_pipeline_copy(trunk->steps));
    g_array_append_vals(plan->stages, trunk->stages->data, trunk->stages->len);
    for (guint i = 0; i < trunk->notes->len; i++)
        g_ptr_array_add(plan->notes, g_strdup(trunk->notes->pdata[i]));
    return plan;
}

static NadirPlan *new_preview(const NadirPlan *exact, int level)
{
    NadirPlan *plan = nadir_plan_new(exact->arena, exact->scenes, exact->scene_count);
    plan->exact = exact;
    plan->level = level;
    plan->output = nadir_scene_image(plan->scenes[0], plan->arena, level);
    return plan;
}

/* Takes the other scenes through the steps so far. */
static const NadirImage *const *catch_up(NadirPlan *plan, GError **error)
{
    const NadirImage **images =
        nadir_arena_alloc(plan->arena, const NadirImage *, plan->scene_count);
    plan->others = nadir_arena_alloc(plan->arena, NadirPlan *, plan->scene_count);
    images[0] = plan->output;
    for (int i = 1; i < plan->scene_count; i++) {
        NadirPlan *other = plan->exact != NULL
                               ? new_preview(plan->exact->others[i - 1], plan->level)
                               : nadir_plan_new(plan->arena, &plan->scenes[i], 1);
        other->run = plan->run;
        if (!nadir_plan_add_steps(other, plan->steps, error)) {
            g_prefix_error(error, "%s: ", plan->scenes[i]->name);
            return NULL;
        }
        plan->others[i - 1] = other;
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
                        .position = (int)plan->steps->len + 1,
                        .level = plan->level,
                        .run = plan->run,
                        .scenes = joins ? catch_up(plan, error) : &stage.input,
                        .scene_count = joins ? plan->scene_count : 1,
                        .notes = plan->notes};
    if (plan->exact != NULL)
        build.exact = &g_array_index(plan->exact->stages, NadirStage, plan->steps->len);
    guint note_count = plan->notes->len;
    stage.output = build.scenes != NULL ? step->module->build(&build, stage.input, error) : NULL;
    if (stage.output == NULL) {
        g_ptr_array_set_size(plan->notes, (int)note_count);
        return FALSE;
    }
    stage.area = nadir_grid_bounds(&stage.output->grid);
    stage.detail = build.detail;
    g_array_append_val(plan->stages, stage);
    g_ptr_array_add(plan->steps, g_steal_pointer(&copy));
    plan->output = stage.output;
    return TRUE;
}

gboolean nadir_plan_add_steps(NadirPlan *plan, const GPtrArray *pipeline, GError **error)
{
    const NadirStep *joining = nadir_pipeline_find_joining(pipeline);
    for (guint i = 0; i < pipeline->len; i++) {
        const NadirStep *step = pipeline->pdata[i];
        if (!add_step(plan, step, step == joining, error)) {
            g_prefix_error(error, "%s: ", step->module->name);
            return FALSE;
        }
    }
    return TRUE;
}

NadirPlan *nadir_plan_new_preview(const NadirPlan *exact, int level, GError **error)
{
    NadirPlan *plan = new_preview(exact, level);
    return nadir_plan_add_steps(plan, exact->steps, error) ? plan : NULL;
}

JsonArray *nadir_plan_report(const NadirPlan *plan, NadirRun *run, NadirRect area, GError **error)
{
    g_autoptr(JsonArray) report = json_array_new();
    for (guint i = 0; i < plan->steps->len; i++) {
        const NadirModule *module = ((const NadirStep *)plan->steps->pdata[i])->module;
        JsonObject *entry = json_object_new(), *result = json_object_new();
        json_array_add_object_element(report, entry);
        json_object_set_string_member(entry, "module", module->name);
        json_object_set_double_member(entry, "milliseconds",
                                      nadir_run_step_milliseconds(run, (int)i + 1));
        json_object_set_object_member(entry, "result", result);

        NadirStage stage = g_array_index(plan->stages, NadirStage, i);
        if (nadir_grid_matches(&stage.output->grid, &plan->output->grid))
            stage.area = area;
        if (module->report != NULL && !module->report(&stage, run, result, error)) {
            g_prefix_error(error, "%s: ", module->name);
            return NULL;
        }
    }
    return g_steal_pointer(&report);
}

static gboolean step_reads_file(const NadirStep *step, const char *path)
{
    for (int i = 0; i < step->value_count; i++) {
        const NadirValue *value = step->values[i];
        if (value != NULL && nadir_parameter_names_file(nadir_module_parameter(step->module, i)) &&
            (value->raster != NULL ? nadir_scene_reads_file(value->raster, path)
                                   : nadir_is_same_file(value->text, path)))
            return TRUE;
    }
    return FALSE;
}

gboolean nadir_plan_reads_file(const NadirPlan *plan, const char *path)
{
    for (int i = 0; i < plan->scene_count; i++)
        if (nadir_scene_reads_file(plan->scenes[i], path))
            return TRUE;
    for (guint i = 0; i < plan->steps->len; i++)
        if (step_reads_file(plan->steps->pdata[i], path))
            return TRUE;
    return FALSE;
}
