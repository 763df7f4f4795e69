#include "pipeline/plan.h"

#include "pipeline/build.h"

NadirPlan *nadir_plan_new(NadirArena *arena, NadirScene *const *scenes, int scene_count, int level)
{
    NadirPlan *plan = nadir_arena_alloc(arena, NadirPlan, 1);
    *plan = (NadirPlan){.arena = arena, .level = level, .scene_count = scene_count};
    plan->scenes = nadir_arena_alloc(arena, const NadirImage *, scene_count);
    for (int i = 0; i < scene_count; i++)
        plan->scenes[i] = nadir_scene_image(scenes[i], arena, level);
    plan->output = plan->scenes[0];
    plan->steps = nadir_arena_keep(arena, nadir_pipeline_new(), (GDestroyNotify)g_ptr_array_unref);
    plan->stages = nadir_arena_keep(arena, g_array_new(FALSE, FALSE, sizeof(NadirStage)),
                                    (GDestroyNotify)g_array_unref);
    plan->notes = nadir_arena_keep(arena, g_ptr_array_new_with_free_func(g_free),
                                   (GDestroyNotify)g_ptr_array_unref);
    return plan;
}

gboolean nadir_plan_add_step(NadirPlan *plan, const NadirStep *step, GError **error)
{
    if (!step->enabled)
        return TRUE;
    if (plan->steps->len == NADIR_MAX_STEPS)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("A pipeline has at most %d steps."),
                          NADIR_MAX_STEPS);

    NadirBuild build = {.arena = plan->arena,
                        .step = step,
                        .position = (int)plan->steps->len + 1,
                        .level = plan->level,
                        .scenes = plan->scenes,
                        .scene_count = plan->scene_count,
                        .notes = plan->notes};
    guint note_count = plan->notes->len;
    NadirStage stage = {.input = plan->output,
                        .output = step->module->build(&build, plan->output, error)};
    if (stage.output == NULL) {
        g_ptr_array_set_size(plan->notes, (int)note_count);
        return FALSE;
    }
    stage.area = nadir_grid_bounds(&stage.output->grid);
    g_array_append_val(plan->stages, stage);
    g_ptr_array_add(plan->steps, nadir_step_copy(step));
    plan->output = stage.output;
    return TRUE;
}

gboolean nadir_plan_add_steps(NadirPlan *plan, const GPtrArray *pipeline, GError **error)
{
    for (guint i = 0; i < pipeline->len; i++) {
        const NadirStep *step = pipeline->pdata[i];
        if (!nadir_plan_add_step(plan, step, error)) {
            g_prefix_error(error, "%s: ", step->module->name);
            return FALSE;
        }
    }
    return TRUE;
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

gboolean nadir_plan_reads_file(const NadirPlan *plan, const char *path)
{
    for (guint i = 0; i < plan->steps->len; i++) {
        const NadirStep *step = plan->steps->pdata[i];
        for (int j = 0; j < step->value_count; j++)
            if (step->values[j] != NULL && step->values[j]->raster != NULL &&
                nadir_scene_reads_file(step->values[j]->raster, path))
                return TRUE;
    }
    return FALSE;
}
