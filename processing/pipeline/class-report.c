#include "pipeline/class-report.h"

#include "formats/text.h"

const NadirImage *nadir_class_map_new(const NadirBuild *build, const NadirImage *like,
                                      const char *name, const NadirLegend *legend,
                                      NadirSignal classes)
{
    NadirBand band = nadir_band_derived(name, NADIR_QUANTITY_CLASSES);
    band.legend = legend;
    band.nodata = NADIR_NO_CLASS;
    return nadir_image_new_single(build->arena, like, band, classes);
}

static gboolean feeds(NadirSignal signal, const GPtrArray *nodes)
{
    for (guint i = 0; i < nodes->len; i++) {
        const NadirNode *node = nodes->pdata[i];
        for (int j = 0; j < node->input_count; j++)
            if (node->inputs[j].node == signal.node && node->inputs[j].output == signal.output)
                return TRUE;
    }
    return FALSE;
}

static void explain_emptiness(const NadirStage *stage, NadirRun *run, GError **error)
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
        if (!found && empty == NULL && feeds(input->signals[i], nodes))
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
    const NadirTally *tally = nadir_tally(run, stage->output->signals[0], stage->area, error);
    if (tally == NULL ||
        tally->pixels[NADIR_NO_CLASS] < (guint64)stage->area.width * stage->area.height)
        return tally;
    explain_emptiness(stage, run, error);
    return NULL;
}

gboolean nadir_report_classes(const NadirStage *stage, NadirRun *run, JsonObject *result,
                              GError **error)
{
    const NadirTally *tally = nadir_stage_tally(stage, run, error);
    if (tally == NULL)
        return FALSE;

    const NadirLegend *legend = nadir_image_legend(stage->output);
    JsonArray *classes = json_array_new();
    for (int i = 0; i < legend->count; i++) {
        const NadirClass *class = &legend->classes[i];
        guint64 pixels = tally->pixels[class->code];
        JsonObject *entry = json_object_new();
        json_object_set_int_member(entry, "code", class->code);
        json_object_set_string_member(entry, "name", class->name);
        json_object_set_int_member(entry, "pixels", (gint64)pixels);
        nadir_json_set_number(entry, "km2",
                              (double)pixels * nadir_grid_pixel_km2(&stage->output->grid));
        json_array_add_object_element(classes, entry);
    }
    json_object_set_array_member(result, "classes", classes);
    return TRUE;
}
