/* The report, notes and summary of a step that looks for clouds. */
#include "base/number.h"
#include "engine/analysis.h"
#include "methods/clouds/fmask-maths.h"
#include "methods/clouds/methods.h"
#include "methods/clouds/shadow-maths.h"
#include "methods/statistics/quantile.h"
#include "raster/ground.h"
#include "source/products/sensors.h"

static gboolean note_direction(const NadirStage *stage, NadirRun *run, GPtrArray *notes,
                               GError **error)
{
    const NadirClouds *clouds = stage->detail;
    if (clouds->footprints == NULL || !isnan(stage->input->acquisition.sun_azimuth))
        return TRUE;
    const NadirFootprints *footprints = nadir_run_analyse(run, clouds->footprints, error);
    if (footprints == NULL)
        return FALSE;
    int handedness;
    double north = nadir_ground_north(&stage->input->grid, &handedness);
    if (!isnan(footprints->direction))
        nadir_notes_add(notes,
                        _("The sun's azimuth is not known. The shadows suggest %.0f°; “describe "
                          "--sun-azimuth” gives the true one."),
                        fmod(handedness * (footprints->direction - north) + 540, 360));
    return TRUE;
}

gboolean nadir_note_dropped_tests(const NadirStage *stage, NadirRun *run, GPtrArray *notes,
                                  GError **error)
{
    const NadirClouds *clouds = stage->detail;
    if (clouds == NULL)
        return TRUE;
    if (!note_direction(stage, run, notes, error))
        return FALSE;
    if (clouds->statistics == NULL)
        return TRUE;
    const NadirFmaskStatistics *statistics = nadir_run_analyse(run, clouds->statistics, error);
    if (statistics == NULL)
        return FALSE;

    if (!statistics->has_kelvin && !nadir_sensor_lacks_thermal(stage->input->acquisition.sensor))
        nadir_notes_add(
            notes, _("The thermal data is missing, so Fmask goes by haze in place of temperature. "
                     "Bright ground may pass for cloud."));
    if (statistics->is_overcast)
        nadir_notes_add(notes, _("Almost nothing is clear, so Fmask dropped its probability tests: "
                                 "potential cloud is cloud, and the rest is shadow."));
    else if (statistics->lacks_land)
        nadir_notes_add(notes,
                        _("There is almost no clear land, so Fmask dropped its statistics of "
                          "land and took those of all clear pixels."));
    else if (statistics->lacks_water)
        nadir_notes_add(notes,
                        _("There is no clear water, so Fmask dropped its statistics of water "
                          "and took those of clear land."));
    return TRUE;
}

/* A dead sensor may give one impossible value instead of fill. */
static void diagnose_thermal_band(const NadirStage *stage, NadirRun *run, GError **error)
{
    const NadirImage *input = stage->input;
    int band = nadir_image_find_role(input, NADIR_ROLE_THERMAL, NULL);
    if (band < 0)
        return;
    g_autoptr(NadirArena) arena = nadir_arena_new();
    double extremes[2];
    for (int i = 0; i < 2; i++) {
        const NadirQuantile *extreme = nadir_run_analyse(
            run, nadir_quantile_node(arena, input->signals[band], (NadirSignal){0}, stage->area, i),
            NULL);
        extremes[i] = extreme != NULL ? extreme->value : NAN;
    }
    if (extremes[0] != extremes[1])
        return;
    g_clear_error(error);
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                _("There are no valid pixels: the thermal data is missing. Band %s holds only the "
                  "value %s."),
                input->bands[band].name, nadir_number_text(extremes[0]).text);
}

const NadirTally *nadir_tally_land(const NadirStage *stage, NadirRun *run, GError **error)
{
    g_autoptr(GError) cause = NULL;
    const NadirTally *tally = nadir_stage_tally(stage, run, &cause);
    if (g_error_matches(cause, NADIR_ERROR, NADIR_ERROR_SCENE))
        diagnose_thermal_band(stage, run, &cause);
    if (tally == NULL)
        g_propagate_error(error, g_steal_pointer(&cause));
    return tally;
}

static gboolean find_cover(const NadirStage *stage, NadirRun *run, GPtrArray *notes, double *cover,
                           GError **error)
{
    NadirStage of_codes = *stage;
    of_codes.output = ((const NadirClouds *)stage->detail)->map;
    const NadirTally *tally = nadir_tally_land(&of_codes, run, error);
    if (tally == NULL)
        return FALSE;
    double valid =
        (double)stage->area.width * stage->area.height - (double)tally->pixels[NADIR_NO_CLASS];
    *cover = (double)(tally->pixels[NADIR_WARM_CLOUD] + tally->pixels[NADIR_COLD_CLOUD]) / valid;
    return nadir_note_dropped_tests(stage, run, notes, error);
}

gboolean nadir_report_cover(const NadirStage *stage, NadirRun *run, JsonObject *result,
                            GError **error)
{
    double cover;
    if (!find_cover(stage, run, stage->notes, &cover, error))
        return FALSE;
    json_object_set_double_member(result, "cover", cover);
    const NadirClouds *clouds = stage->detail;
    if (clouds->is_automatic)
        json_object_set_string_member(result, "method", nadir_cloud_choices[clouds->method].word);
    return TRUE;
}

gboolean nadir_explain_cover(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                             GError **error)
{
    if (stage->detail == NULL)
        return TRUE;
    g_autoptr(GPtrArray) lines = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    double cover;
    if (!find_cover(stage, run, lines, &cover, error))
        return FALSE;
    NadirCloudMethod method = ((const NadirClouds *)stage->detail)->method;
    g_ptr_array_insert(lines, 0,
                       g_strdup_printf(_("Cloud cover: %.1f %% (%s)"), 100 * cover,
                                       _(nadir_cloud_choices[method].title)));
    insight->summary =
        nadir_arena_keep(insight->arena, g_strjoinv("\n", (char **)lines->pdata), g_free);
    return TRUE;
}
