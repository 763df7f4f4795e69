#include "pipeline/class-report.h"

#include "base/json-rows.h"
#include "base/json.h"
#include "raster/areas.h"
#include "raster/class-map.h"

const NadirImage *nadir_class_map_new(const NadirBuild *build, const NadirImage *like,
                                      const char *name, const NadirLegend *legend,
                                      NadirSignal classes)
{
    NadirBand band = nadir_band_derived(name, NADIR_QUANTITY_CLASSES);
    band.legend = legend;
    band.nodata = NADIR_NO_CLASS;
    return nadir_image_new_single(build->arena, like, band, classes);
}

static gboolean is_input_of(NadirSignal signal, const GPtrArray *nodes)
{
    for (guint i = 0; i < nodes->len; i++) {
        const NadirNode *node = nodes->pdata[i];
        for (int j = 0; j < node->input_count; j++)
            if (node->inputs[j].node == signal.node && node->inputs[j].output == signal.output)
                return TRUE;
    }
    return FALSE;
}

static void set_no_data_error(const NadirStage *stage, NadirRun *run, GError **error)
{
    const NadirImage *input = stage->input;
    g_autoptr(GPtrArray) nodes = nadir_signals_list_nodes(stage->output->signals, 1);
    const NadirBand *empty = NULL;
    gboolean any_data = FALSE;
    for (int i = 0; i < input->band_count && (empty == NULL || !any_data); i++) {
        gboolean found;
        if (!nadir_find_data(run, input->signals[i], stage->area, &found, error))
            return;
        any_data = any_data || found;
        if (!found && empty == NULL && is_input_of(input->signals[i], nodes))
            empty = &input->bands[i];
    }

    if (empty == NULL || !any_data)
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE, _("There are no valid pixels."));
    else if (nadir_band_is_thermal(empty))
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("The thermal data is missing: band %s holds only fill."), empty->name);
    else
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("There are no valid pixels: band %s holds only fill."), empty->name);
}

const NadirTally *nadir_stage_tally(const NadirStage *stage, NadirRun *run, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirImage *map = nadir_class_map_index(arena, stage->output, run, error);
    if (map == NULL)
        return NULL;
    const NadirTally *tally = nadir_tally(run, map->signals[0], stage->area, error);
    if (tally == NULL ||
        tally->pixels[NADIR_NO_CLASS] < (guint64)stage->area.width * stage->area.height)
        return tally;
    set_no_data_error(stage, run, error);
    return NULL;
}

JsonArray *nadir_list_classes(const NadirImage *map, NadirRun *run, NadirRect area, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    map = nadir_class_map_index(arena, map, run, error);
    NadirClassAreas areas;
    if (map == NULL || !nadir_measure_classes(run, map, area, &areas, error))
        return NULL;
    const NadirLegend *legend = nadir_image_legend(map);
    gboolean has_untested = FALSE;
    for (int i = 0; i < legend->count; i++)
        has_untested |= legend->classes[i].is_untested;
    JsonArray *classes = json_array_new();
    for (int i = 0; i < legend->count; i++) {
        const NadirClass *class = &legend->classes[i];
        if (class->name == NULL && areas.pixels[class->code] == 0)
            continue;
        JsonObject *entry = nadir_rows_add(classes);
        json_object_set_int_member(entry, "code", nadir_legend_original_code(legend, class->code));
        nadir_json_set_string(entry, "name", class->name);
        json_object_set_int_member(entry, "pixels", (gint64)areas.pixels[class->code]);
        nadir_json_set_number(entry, "km2", areas.km2[class->code]);
        nadir_json_set_number(entry, "hectares", nadir_hectares(areas.km2[class->code]));
        if (has_untested)
            json_object_set_boolean_member(entry, "tested",
                                           !class->is_untested || areas.pixels[class->code] > 0);
    }
    return classes;
}

gboolean nadir_report_classes(const NadirStage *stage, NadirRun *run, JsonObject *result,
                              GError **error)
{
    if (nadir_stage_tally(stage, run, error) == NULL)
        return FALSE;
    JsonArray *classes = nadir_list_classes(stage->output, run, stage->area, error);
    if (classes == NULL)
        return FALSE;
    json_object_set_array_member(result, "classes", classes);
    return TRUE;
}

const NadirLegend *nadir_legend_keep(NadirArena *arena, const NadirClass *classes, int count)
{
    NadirLegend legend = {.classes = classes, .count = count};
    return nadir_arena_copy(arena, &legend, sizeof legend);
}
