#include "pipeline/report.h"

#include "base/json-rows.h"
#include "pipeline/class-report.h"

/* A copy of a stage whose result describes only `area`, if it is on the grid of the output. */
static NadirStage stage_within(const NadirPlan *plan, guint index, NadirRect area)
{
    NadirStage stage = *nadir_plan_stage(plan, index);
    if (nadir_grid_matches(&stage.output->grid, &plan->output->grid))
        stage.area = area;
    return stage;
}

gboolean nadir_plan_check(const NadirPlan *plan, NadirRun *run, GError **error)
{
    for (guint i = 0; i < plan->stages->len; i++) {
        const NadirStage *stage = nadir_plan_stage(plan, i);
        const NadirModule *module = stage->step->module;
        if (module->check != NULL && !module->check(stage, run, error)) {
            g_prefix_error(error, "%s: ", module->name);
            return FALSE;
        }
    }
    for (int i = 1; plan->others != NULL && i < plan->scene_count; i++) {
        if (!nadir_plan_check(plan->others[i - 1], run, error)) {
            g_prefix_error(error, "%s: ", plan->scenes[i]->name);
            return FALSE;
        }
    }
    return TRUE;
}

static gboolean report_stage(const NadirStage *stage, gboolean is_last, NadirRun *run,
                             JsonObject *result, GError **error)
{
    const NadirModule *module = stage->step->module;
    if (module->report != NULL && !module->report(stage, run, result, error))
        return FALSE;
    gboolean makes_classes = module->effect == NADIR_EFFECT_CLASSIFIES ||
                             (is_last && module->effect != NADIR_EFFECT_MEASURES);
    if (!makes_classes || nadir_image_legend(stage->output) == NULL ||
        json_object_has_member(result, "classes"))
        return TRUE;
    /* A map with too many classes to list can still be reprojected or joined. */
    if (!nadir_image_is_class_map(stage->output) &&
        nadir_image_legend(stage->output)->count > NADIR_NO_CLASS)
        return TRUE;
    JsonArray *classes = nadir_list_classes(stage->output, run, stage->area, error);
    if (classes == NULL)
        return FALSE;
    json_object_set_array_member(result, "classes", classes);
    return TRUE;
}

static JsonArray *report_stages(const NadirPlan *plan, NadirRun *run, NadirRect area,
                                NadirLazyJson *document, gboolean wants_only_notes, GError **error)
{
    g_autoptr(JsonArray) report = json_array_new();
    for (guint i = 0; i < plan->stages->len; i++) {
        NadirStage stage = stage_within(plan, i, area);
        stage.report = document;
        stage.wants_only_notes = wants_only_notes;
        JsonObject *entry = nadir_rows_add(report);
        JsonObject *result = json_object_new();
        json_object_set_string_member(entry, "module", stage.step->module->name);
        json_object_set_double_member(entry, "milliseconds",
                                      nadir_run_step_milliseconds(run, (int)i + 1));
        json_object_set_object_member(entry, "result", result);
        if (!report_stage(&stage, i + 1 == plan->stages->len, run, result, error)) {
            g_prefix_error(error, "%s: ", stage.step->module->name);
            return NULL;
        }
    }
    return g_steal_pointer(&report);
}

JsonArray *nadir_plan_report(const NadirPlan *plan, NadirRun *run, NadirRect area, GError **error)
{
    return report_stages(plan, run, area, NULL, FALSE, error);
}

JsonArray *nadir_plan_report_lazily(const NadirPlan *plan, NadirRun *run, NadirRect area,
                                    NadirLazyJson *document, GError **error)
{
    return report_stages(plan, run, area, document, FALSE, error);
}

gboolean nadir_plan_gather_notes(const NadirPlan *plan, NadirRun *run, NadirRect area,
                                 NadirLazyJson *document, GError **error)
{
    g_autoptr(JsonArray) report = report_stages(plan, run, area, document, TRUE, error);
    return report != NULL;
}

/* Leaves `table` alone if the step has none. */
static gboolean tabulate_stage(const NadirStage *stage, NadirRun *run, NadirArena *arena,
                               const NadirResultTable **table, GError **error)
{
    const NadirModule *module = stage->step->module;
    if (module->tabulate != NULL) {
        *table = module->tabulate(stage, run, arena, error);
        return *table != NULL;
    }
    NadirInsight insight = {.arena = arena};
    if (module->has_points && !module->explain(stage, run, &insight, error))
        return FALSE;
    if (insight.points != NULL)
        *table = nadir_result_table_from_points(arena, json_array_ref(insight.points),
                                                &stage->output->grid);
    return TRUE;
}

static gboolean fail_without_table(GError **error)
{
    return nadir_fail(error, NADIR_ERROR_USAGE,
                      _("A table needs a class map, or a step that measures or finds points, such "
                        "as zonal, coregister or targets."));
}

const NadirResultTable *nadir_plan_tabulate(const NadirPlan *plan, int step, NadirRun *run,
                                            NadirRect area, GError **error)
{
    for (int position = (int)plan->stages->len; position > 0; position--) {
        if (step != 0 && position != step)
            continue;
        NadirStage stage = stage_within(plan, position - 1, area);
        const NadirResultTable *table = NULL;
        if (!tabulate_stage(&stage, run, plan->arena, &table, error)) {
            g_prefix_error(error, "%s: ", stage.step->module->name);
            return NULL;
        }
        if (table != NULL)
            return table;
    }
    if (step != 0 || nadir_image_legend(plan->output) == NULL) {
        fail_without_table(error);
        return NULL;
    }
    JsonArray *classes = nadir_list_classes(plan->output, run, area, error);
    return classes != NULL ? nadir_result_table_from_rows(plan->arena, classes) : NULL;
}

gboolean nadir_plan_check_table(const NadirPlan *plan, int step, gboolean *may_have_geometry,
                                GError **error)
{
    *may_have_geometry = FALSE;
    for (int position = (int)plan->stages->len; position > 0; position--) {
        const NadirModule *module = nadir_plan_stage(plan, position - 1)->step->module;
        if ((step == 0 || position == step) && (module->tabulate != NULL || module->has_points)) {
            *may_have_geometry = module->has_points || module->table_has_geometry;
            return TRUE;
        }
    }
    if (step == 0 && nadir_image_legend(plan->output) != NULL)
        return TRUE;
    return fail_without_table(error);
}
