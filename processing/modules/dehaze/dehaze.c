/* Dark-object subtraction, after Chavez 1988. */
#include "base/json-rows.h"
#include "base/json.h"
#include "engine/analysis.h"
#include "methods/radiometry/calibration.h"
#include "methods/statistics/quantile.h"
#include "modules/dehaze/dehaze-maths.h"

static const NadirParameter parameters[] = {
    {"percentile", N_("Darkest share"),
     N_("The percentile of each band that is taken for black ground"),
     .type = NADIR_PARAMETER_NUMBER, .default_value = "0.1", .unit = "%", .range = {0, 50},
     .slider = {0.001, 10}, .logarithmic = TRUE, .digits = 3},
    {0},
};

static gboolean is_visible(const NadirBand *band)
{
    return (band->role >= NADIR_ROLE_BLUE && band->role <= NADIR_ROLE_RED) ||
           band->role == NADIR_ROLE_COASTAL ||
           (band->role == NADIR_ROLE_NONE && band->wavelength_nm > 0 && band->wavelength_nm < 700);
}

static gboolean check_reflectance(const NadirImage *image, int band, GError **error)
{
    const NadirSignal *signal = &image->signals[band];
    if (image->bands[band].quantity == NADIR_QUANTITY_REFLECTANCE ||
        nadir_sample_is_float(signal->node->encoding.type) ||
        signal->transfer.kind != NADIR_TRANSFER_NONE)
        return TRUE;
    return nadir_fail(
        error, NADIR_ERROR_SCENE,
        _("Band %s holds whole numbers, not reflectance. “describe” gives it a scale."),
        image->bands[band].name);
}

static const NadirImage *build_dehaze(NadirBuild *build, const NadirImage *input, GError **error)
{
    static const NadirOperation operation = {.name = "dehaze"};
    if (nadir_acquisition_is_surface_reflectance(&input->acquisition)) {
        nadir_build_note(build,
                         _("The scene is surface reflectance already, so no haze is taken out."));
        return input;
    }
    NadirImage *output = nadir_image_copy(build->arena, input);
    for (int i = 0; i < input->band_count; i++) {
        if (!nadir_calibrate_if_known(build, output, i, error))
            return NULL;
        if (!is_visible(&input->bands[i]))
            continue;
        if (!check_reflectance(output, i, error))
            return NULL;
        const NadirNode *darkest = nadir_quantile_node(
            build->arena, output->signals[i], (NadirSignal){0}, nadir_grid_bounds(&input->grid),
            nadir_build_number(build, "percentile") / 100);
        NadirNode node = {.operation = &operation,
                          .inputs = &output->signals[i],
                          .input_count = 1,
                          .analysis = darkest,
                          .encoding = NADIR_VALUES};
        output->signals[i] = nadir_build_node(build, node);
        output->bands[i].saturation = 0;
        output->acquisition.is_dehazed = TRUE;
    }
    if (output->acquisition.is_dehazed)
        return output;
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                _("No band is known to be of visible light. “describe” gives bands their roles."));
    return NULL;
}

static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    JsonArray *bands = nadir_json_add_list(result, "bands");
    for (int i = 0; stage->output != stage->input && i < stage->output->band_count; i++) {
        if (!is_visible(&stage->input->bands[i]))
            continue;
        const NadirQuantile *darkest =
            nadir_run_analyse(run, stage->output->signals[i].node->analysis, error);
        if (darkest == NULL)
            return FALSE;
        JsonObject *entry = nadir_rows_add(bands);
        nadir_json_set_string(entry, "name", stage->output->bands[i].name);
        nadir_json_set_number(entry, "haze", nadir_haze(darkest->value));
    }
    return TRUE;
}

const NadirModule nadir_module_dehaze = {
    .name = "dehaze",
    .title = N_("Remove haze"),
    .help = N_("Gives reflectance, less the light that the air adds to the visible bands."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--percentile 1", NULL},
    .build = build_dehaze,
    .report = report,
};
