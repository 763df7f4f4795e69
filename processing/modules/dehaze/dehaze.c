/* Atmospheric correction: from reflectance at the top of the atmosphere to that of the ground. */
#include "base/json.h"
#include "methods/topography/incidence.h"
#include "modules/dehaze/dehaze-maths.h"
#include "modules/dehaze/methods.h"

enum {
    METHOD_MODEL,
    METHOD_DARK_OBJECT
};

static const NadirChoice methods[] = {
    [METHOD_MODEL] = {"model", N_("Radiative transfer")},
    [METHOD_DARK_OBJECT] = {"dark-object", N_("Dark-object subtraction")},
    {0},
};

static const NadirParameter parameters[] = {
    {"method", N_("Method"), N_("A model of the atmosphere, or the scene's darkest pixels"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "model", .choices = methods},
    {"aerosol", N_("Aerosol optical depth"),
     N_("The optical depth at 550 nm; auto finds it from dark vegetation"),
     .type = NADIR_PARAMETER_NUMBER, .default_value = "auto", .may_be_automatic = TRUE,
     .range = {0, 3}, .slider = {0, 1}, .digits = 3, .only_with = "model"},
    {"height", N_("Ground elevation"), N_("Of the ground above sea level, which sets the pressure"),
     .type = NADIR_PARAMETER_NUMBER, .default_value = "0", .unit = "m",
     .range = {NADIR_LOWEST_GROUND_M, NADIR_HIGHEST_GROUND_M}, .slider = {0, 5000},
     .only_with = "model", .unless = "dem"},
    {NADIR_DEM_PARAMETER, .only_with = "model"},
    {"water-vapour", N_("Water vapour"),
     N_("The column above the ground; auto is 2 at sea level, and less on higher ground"),
     .type = NADIR_PARAMETER_NUMBER, .default_value = "auto", .may_be_automatic = TRUE,
     .unit = "g/cm²", .range = {0, 8}, .slider = {0, 6}, .digits = 2, .only_with = "model",
     .section = N_("Gases")},
    {"ozone", N_("Ozone"), N_("The column; 0.3 is 300 Dobson units"),
     .type = NADIR_PARAMETER_NUMBER, .default_value = "0.3", .unit = "cm-atm", .range = {0, 1},
     .slider = {0.2, 0.5}, .digits = 3, .only_with = "model", .section = N_("Gases")},
    {"percentile", N_("Dark-object percentile"),
     N_("The percentile of each band that is taken as the dark object"),
     .type = NADIR_PARAMETER_NUMBER, .default_value = "0.1", .unit = "%", .range = {0, 50},
     .slider = {0.001, 10}, .logarithmic = TRUE, .digits = 3, .only_with = "dark-object"},
    {0},
};

gboolean nadir_dehaze_check_reflectance(const NadirImage *image, int band, GError **error)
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
    if (nadir_acquisition_is_surface_reflectance(&input->acquisition)) {
        nadir_build_note(build,
                         _("The scene is surface reflectance already, so no haze is taken out."));
        return input;
    }
    if (nadir_build_choice(build, "method") == METHOD_DARK_OBJECT)
        return nadir_dark_object_build(build, input, error);
    return nadir_dehaze_model_build(build, input, error);
}

static gboolean uses_model(const NadirStage *stage)
{
    return stage->detail != NULL;
}

static gboolean check(const NadirStage *stage, NadirRun *run, GError **error)
{
    return !uses_model(stage) || nadir_dehaze_model_check(stage, run, error);
}

static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    if (uses_model(stage))
        return nadir_dehaze_model_report(stage, run, result, error);
    JsonArray *bands = nadir_json_add_list(result, "bands");
    return stage->output == stage->input || nadir_dark_object_report(stage, run, bands, error);
}

static gboolean explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                        GError **error)
{
    return !uses_model(stage) || nadir_dehaze_model_explain(stage, run, insight, error);
}

const NadirModule nadir_module_dehaze = {
    .name = "dehaze",
    .title = N_("Atmospheric correction"),
    .help = N_("Gives surface reflectance, without the haze and the dimming of the atmosphere."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--height 800", "--aerosol 0.2 --dem heights.tif",
                                      "--method dark-object --percentile 1", NULL},
    .build = build_dehaze,
    .check = check,
    .report = report,
    .explain = explain,
};
