#include "pipeline/report.h"

#include "files/path.h"
#include "files/rows.h"
#include "pipeline/class-report.h"

static NadirStage stage_within(const NadirPlan *plan, guint index, NadirRect area)
{
    NadirStage stage = *nadir_plan_stage(plan, index);
    if (nadir_grid_matches(&stage.output->grid, &plan->output->grid))
        stage.area = area;
    return stage;
}

static gboolean report_stage(const NadirStage *stage, gboolean is_last, NadirRun *run,
                             JsonObject *result, GError **error)
{
    const NadirModule *module = stage->step->module;
    if (module->report != NULL && !module->report(stage, run, result, error))
        return FALSE;
    gboolean makes_classes = module->effect == NADIR_EFFECT_CLASSIFIES ||
                             (is_last && module->effect != NADIR_EFFECT_MEASURES);
    if (!makes_classes || !nadir_image_is_class_map(stage->output) ||
        json_object_has_member(result, "classes"))
        return TRUE;
    JsonArray *classes = nadir_list_classes(stage->output, run, stage->area, error);
    if (classes != NULL)
        json_object_set_array_member(result, "classes", classes);
    return classes != NULL;
}

JsonArray *nadir_plan_report(const NadirPlan *plan, NadirRun *run, NadirRect area, GError **error)
{
    g_autoptr(JsonArray) report = json_array_new();
    for (guint i = 0; i < plan->stages->len; i++) {
        NadirStage stage = stage_within(plan, i, area);
        JsonObject *entry = nadir_rows_add(report), *result = json_object_new();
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

void nadir_result_table_clear(NadirResultTable *table)
{
    g_clear_pointer(&table->rows, json_array_unref);
}

gboolean nadir_stage_tabulate(const NadirStage *stage, NadirRun *run, NadirResultTable *table,
                              GError **error)
{
    const NadirModule *module = stage->step->module;
    g_autoptr(NadirArena) arena = nadir_arena_new();
    NadirInsight insight = {.arena = arena};
    if (module->tabulate != NULL)
        table->rows = module->tabulate(stage, run, error);
    if (module->tabulate != NULL
            ? table->rows == NULL
            : module->explain != NULL && !module->explain(stage, run, &insight, error)) {
        g_prefix_error(error, "%s: ", module->name);
        return FALSE;
    }
    if (insight.points != NULL)
        *table = (NadirResultTable){json_array_ref(insight.points), &stage->output->grid};
    return TRUE;
}

gboolean nadir_plan_tabulate(const NadirPlan *plan, NadirRun *run, NadirRect area,
                             NadirResultTable *table, GError **error)
{
    for (guint i = plan->stages->len; table->rows == NULL && i-- > 0;) {
        NadirStage stage = stage_within(plan, i, area);
        if (!nadir_stage_tabulate(&stage, run, table, error))
            return FALSE;
    }
    if (table->rows != NULL || !nadir_image_is_class_map(plan->output))
        return TRUE;
    table->rows = nadir_list_classes(plan->output, run, area, error);
    return table->rows != NULL;
}

char *nadir_result_table_to_text(const NadirResultTable *table, const char *path, GError **error)
{
    if (table->grid != NULL)
        return nadir_points_to_text(table->rows, table->grid, path);
    if (!nadir_path_has_extension(path, "geojson|json"))
        return nadir_rows_to_csv(table->rows);
    nadir_set_file_error(error, path,
                         _("This table has no points, so it can only be a .csv file."));
    return NULL;
}
