/* The temperature of the ground, by the equation of radiative transfer. */
#include "base/json.h"
#include "methods/atmosphere/atmosphere.h"
#include "methods/atmosphere/single-channel.h"
#include "methods/radiometry/calibration.h"
#include "methods/radiometry/temperature.h"
#include "methods/statistics/quantile.h"
#include "methods/statistics/regression.h"
#include "modules/surface-temperature/surface-temperature-maths.h"
#include "raster/operations/pointwise.h"
#include "source/products/sensors.h"

#define MEASURED .type = NADIR_PARAMETER_NUMBER, .section = N_("In place of the water vapour")
#define RADIANCE MEASURED, .unit = "W/(m² sr µm)", .range = {0, 20}, .slider = {0, 8}, .digits = 2
#define MAP                                                                                        \
    N_("A raster in place of the number"), .type = NADIR_PARAMETER_RASTER,                         \
                                           .section = N_("For each pixel")

static const NadirParameter vapour_parameters[] = {
    {"water-vapour", N_("Water vapour"),
     N_("The column above the ground, from which the atmosphere's three terms follow"),
     .type = NADIR_PARAMETER_NUMBER, .default_value = "2", .unit = "g/cm²", .range = {0, 8},
     .slider = {0, 6}, .digits = 2},
    {0},
};

/* Numbers and then rasters, each in the order of the node's inputs. */
static const NadirParameter parameters[] = {
    {"transmittance", N_("Transmittance"),
     N_("The fraction of the surface's radiance that passes through the atmosphere"), MEASURED,
     .range = {0.01, 1}, .slider = {0.3, 1}, .digits = 3, .unless = "transmittance-map"},
    {"upwelling", N_("Upwelling radiance"),
     N_("The radiance that the atmosphere emits towards the sensor"), RADIANCE,
     .unless = "upwelling-map"},
    {"downwelling", N_("Downwelling radiance"),
     N_("The radiance that the atmosphere emits towards the ground"), RADIANCE,
     .unless = "downwelling-map"},
    {"emissivity", N_("Emissivity"), N_("One for all the ground, or estimated from the NDVI"),
     .type = NADIR_PARAMETER_NUMBER, .default_value = "ndvi", .may_be_automatic = TRUE,
     .automatic = "ndvi", .range = {0.1, 1}, .slider = {0.9, 1}, .digits = 3,
     .unless = "emissivity-map"},
    {"transmittance-map", N_("Transmittance"), MAP},
    {"upwelling-map", N_("Upwelling radiance"), MAP},
    {"downwelling-map", N_("Downwelling radiance"), MAP},
    {"emissivity-map", N_("Emissivity"), MAP},
    {NADIR_TEMPERATURE_UNIT_PARAMETER},
    {0},
};

enum {
    TRANSMITTANCE,
    UPWELLING,
    DOWNWELLING,
    EMISSIVITY,
    TERM_COUNT
};

typedef struct {
    NadirSignal inputs[NADIR_LST_INPUTS];
    double terms[TERM_COUNT]; /* NaN for those that vary by pixel */
    double water_vapour;      /* NaN unless the terms come from it */
} Detail;

/* Of the whole numbers in USGS's ST_ATRAN, ST_URAD, ST_DRAD and ST_EMIS. */
static const double usgs_scales[] = {1e-4, 1e-3, 1e-3, 1e-4};

/* What the four terms can be over most of a scene. */
static const NadirRange plausible[] = {{0.15, 1.001}, {0, 20}, {0, 20}, {0.4, 1.001}};

static gboolean find_constants(const NadirImage *image, int band, NadirLstSettings *settings,
                               GError **error)
{
    const NadirAcquisition *acquisition = nadir_image_acquisition(image, band);
    const NadirCalibration *own = &image->bands[band].calibration;
    const NadirTransfer *transfer = &image->signals[band].transfer;
    *settings = own->k1 > 0 ? (NadirLstSettings){.k1 = (float)own->k1, .k2 = (float)own->k2}
                            : (NadirLstSettings){.k1 = transfer->k1, .k2 = transfer->k2};
    for (const NadirSensor *sensor = nadir_sensors; settings->k1 <= 0 && sensor->words != NULL;
         sensor++)
        if (g_strcmp0(sensor->name, acquisition->sensor) == 0 &&
            (acquisition->spacecraft == NULL ||
             g_strcmp0(sensor->spacecraft, acquisition->spacecraft) == 0))
            *settings = (NadirLstSettings){.k1 = (float)sensor->k1, .k2 = (float)sensor->k2};
    return settings->k1 > 0 || nadir_fail(error, NADIR_ERROR_SCENE,
                                          _("The constants of the thermal band are not known. "
                                            "“describe --sensor” gives them."));
}

static gboolean take_thermal_band(const NadirBuild *build, const NadirImage *input,
                                  NadirLstSettings *settings, NadirSignal *observed, GError **error)
{
    int band = nadir_image_find_role(input, NADIR_ROLE_THERMAL, error);
    if (band < 0)
        return FALSE;
    gboolean is_radiance = input->bands[band].quantity == NADIR_QUANTITY_RADIANCE;
    const char *alias = input->bands[band].alias;
    if (!is_radiance && (g_str_has_prefix(alias != NULL ? alias : input->bands[band].name, "ST") ||
                         g_strcmp0(input->acquisition.level, "L2SP") == 0))
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("Band %s is the temperature of the surface already."),
                          input->bands[band].name);
    *observed = input->signals[band];
    if (!find_constants(input, band, settings, error) ||
        (!is_radiance && !nadir_calibrate_roles(build, input, &(NadirRole){NADIR_ROLE_THERMAL}, 1,
                                                observed, error)))
        return FALSE;
    /* Planck's law is undone by leaving it out, as long as it has not been applied. */
    if (observed->transfer.kind == NADIR_TRANSFER_PLANCK)
        observed->transfer = (NadirTransfer){.kind = NADIR_TRANSFER_LINEAR,
                                             .gain = observed->transfer.gain,
                                             .offset = observed->transfer.offset};
    else
        settings->input_is_kelvin = !is_radiance;
    return TRUE;
}

static gboolean has_map(const NadirStep *step, int term)
{
    return nadir_step_get(step, parameters[term].unless) != NULL;
}

static gboolean is_given(const NadirStep *step, int term)
{
    return has_map(step, term) || nadir_step_get(step, parameters[term].name) != NULL;
}

static gboolean derive_atmosphere(const NadirBuild *build, float k2, Detail *detail, GError **error)
{
    NadirThermalAtmosphere atmosphere;
    detail->water_vapour = nadir_build_number(build, "water-vapour");
    if (!nadir_single_channel_atmosphere(k2, detail->water_vapour, &atmosphere))
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("The water vapour gives the atmosphere only for Landsat's bands 6 and "
                            "10. Give --transmittance, --upwelling and --downwelling."));
    const double most_reliable_vapour = 3;
    if (detail->water_vapour > most_reliable_vapour)
        nadir_build_note(build,
                         _("Above %.0f g/cm² of water vapour the temperature can be wrong by "
                           "10 K. Give the day's transmittance, upwelling and downwelling."),
                         most_reliable_vapour);
    detail->terms[TRANSMITTANCE] = atmosphere.transmittance;
    detail->terms[UPWELLING] = atmosphere.upwelling;
    detail->terms[DOWNWELLING] = atmosphere.downwelling;
    return TRUE;
}

/* The three terms belong to one atmosphere, so none is derived beside one that is given. */
static void take_given_atmosphere(const NadirBuild *build, Detail *detail)
{
    static const double of_vacuum[] = {1, 0, 0};
    for (int term = TRANSMITTANCE; term <= DOWNWELLING; term++) {
        if (has_map(build->step, term))
            detail->terms[term] = NAN;
        else if (is_given(build->step, term))
            detail->terms[term] = nadir_build_number(build, parameters[term].name);
        else
            detail->terms[term] = of_vacuum[term];
    }
    if (detail->terms[TRANSMITTANCE] == 1)
        nadir_build_note(build, _("The transmittance is 1, so the atmosphere is not corrected for, "
                                  "which can be several kelvin."));
    else if (!is_given(build->step, UPWELLING))
        nadir_build_note(build, _("The transmittance is given without the upwelling, which is "
                                  "taken as 0. The ground will come out too warm."));
    if (nadir_build_number(build, "water-vapour") != NADIR_TYPICAL_WATER_VAPOUR)
        nadir_build_note(build, _("The water vapour has no effect beside the transmittance, the "
                                  "upwelling or the downwelling."));
}

static gboolean find_terms(const NadirBuild *build, float k2, Detail *detail, GError **error)
{
    const NadirStep *step = build->step;
    detail->terms[EMISSIVITY] =
        has_map(step, EMISSIVITY) ? NAN : nadir_build_number(build, "emissivity");
    if (!is_given(step, TRANSMITTANCE) && !is_given(step, UPWELLING) &&
        !is_given(step, DOWNWELLING))
        return derive_atmosphere(build, k2, detail, error);
    take_given_atmosphere(build, detail);
    return TRUE;
}

/* A number is the thermal band with a gain of zero, so that one kernel serves for both kinds. */
static gboolean take_term(const NadirBuild *build, const NadirImage *input, int term,
                          Detail *detail, GError **error)
{
    NadirSignal *signal = &detail->inputs[NADIR_LST_TRANSMITTANCE + term];
    if (!has_map(build->step, term)) {
        *signal = detail->inputs[NADIR_LST_THERMAL];
        signal->transfer =
            (NadirTransfer){.kind = NADIR_TRANSFER_LINEAR, .offset = (float)detail->terms[term]};
        return TRUE;
    }
    const char *port = parameters[term].unless;
    const NadirImage *map = nadir_build_raster(build, port, error);
    if (map == NULL)
        return FALSE;
    if (map->band_count != 1)
        return nadir_fail(error, NADIR_ERROR_SCENE, _("--%s needs a raster of one band."), port);
    gboolean is_integer = !nadir_sample_is_float(map->signals->node->encoding.type) &&
                          map->signals->transfer.kind == NADIR_TRANSFER_NONE;
    NadirTransfer scale = {.kind = NADIR_TRANSFER_LINEAR,
                           .gain = is_integer ? (float)usgs_scales[term] : 1};
    map = nadir_build_aligned(build, port, &input->grid, NADIR_RESAMPLE_BILINEAR, error);
    if (map == NULL)
        return FALSE;
    *signal = nadir_signal_transfer(build->arena, *map->signals, scale, build->position);
    return TRUE;
}

static const NadirImage *build_surface(NadirBuild *build, const NadirImage *input, GError **error)
{
    static const NadirOperation operation = {.name = "surface-temperature"};
    static const NadirRole roles[] = {NADIR_ROLE_RED, NADIR_ROLE_NIR};
    NadirLstSettings settings;
    Detail detail = {.water_vapour = NAN};
    NadirSignal *inputs = detail.inputs;
    if (!take_thermal_band(build, input, &settings, inputs, error) ||
        !find_terms(build, settings.k2, &detail, error))
        return NULL;
    settings.uses_ndvi = isnan(detail.terms[EMISSIVITY]) && !has_map(build->step, EMISSIVITY);
    /* The emissivity is the last term, and an NDVI takes its place. */
    const int term_count = settings.uses_ndvi ? TERM_COUNT - 1 : TERM_COUNT;
    for (int term = 0; term < term_count; term++)
        if (!take_term(build, input, term, &detail, error))
            return NULL;
    inputs[NADIR_LST_NIR] = inputs[NADIR_LST_THERMAL];
    if (settings.uses_ndvi &&
        !nadir_calibrate_roles(build, input, roles, 2, &inputs[NADIR_LST_EMISSIVITY], error)) {
        g_prefix_error(error, "%s ", _("Without an NDVI, give the emissivity as a number."));
        return NULL;
    }

    build->detail = nadir_arena_copy(build->arena, &detail, sizeof detail);
    NadirBand band = nadir_band_derived("ST", NADIR_QUANTITY_KELVIN);
    band.role = NADIR_ROLE_THERMAL;
    NadirNode node = {.operation = &operation,
                      .inputs = inputs,
                      .input_count = NADIR_LST_INPUTS,
                      NADIR_SETTINGS(settings),
                      .encoding = NADIR_VALUES};
    NadirSignal temperature = nadir_build_node(build, node);
    nadir_build_temperature_unit(build, &band, &temperature);
    return nadir_image_new_single(build->arena, input, band, temperature);
}

static gboolean check_map(const NadirStage *stage, int term, NadirRun *run, GError **error)
{
    const NadirSignal *inputs = ((const Detail *)stage->detail)->inputs;
    const NadirSampling sampling = {
        .area = nadir_grid_bounds(&stage->output->grid), .max_pixels = 1 << 14, .side = 16};
    size_t length;
    size_t count = 0;
    g_autofree float *values = nadir_sample_evenly(run, &inputs[NADIR_LST_TRANSMITTANCE + term], 1,
                                                   sampling, &length, error);
    if (values == NULL)
        return FALSE;
    for (size_t i = 0; i < length; i++)
        if (isfinite(values[i]))
            values[count++] = values[i];
    const double median = count > 0 ? nadir_quantile_of(values, count, 0.5) : NAN;
    if (median < plausible[term].minimum || median > plausible[term].maximum)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("--%s holds values of about %.3g, but must lie from %.2g to %.2g. Give "
                            "the file its scale, as with “describe --scale”."),
                          parameters[term].unless, median, plausible[term].minimum,
                          plausible[term].maximum);
    return TRUE;
}

static gboolean check_maps(const NadirStage *stage, NadirRun *run, GError **error)
{
    for (int term = 0; term < TERM_COUNT; term++)
        if (has_map(stage->step, term) && !check_map(stage, term, run, error))
            return FALSE;
    return TRUE;
}

static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    const Detail *detail = stage->detail;
    nadir_json_set_number(result, "water_vapour", detail->water_vapour);
    for (int term = TRANSMITTANCE; term <= DOWNWELLING; term++)
        nadir_json_set_number(result, parameters[term].name, detail->terms[term]);
    return TRUE;
}

static gboolean explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                        GError **error)
{
    const Detail *detail = stage->detail;
    if (!isnan(detail->water_vapour))
        insight->summary = nadir_arena_printf(
            insight->arena,
            _("From the water vapour: transmittance %.2f, upwelling %.2f, downwelling %.2f."),
            detail->terms[TRANSMITTANCE], detail->terms[UPWELLING], detail->terms[DOWNWELLING]);
    return TRUE;
}

const NadirModule nadir_module_surface_temperature = {
    .name = "surface-temperature",
    .title = N_("Land surface temperature"),
    .help = N_("Computes land surface temperature (LST), corrected for the atmosphere and for "
               "emissivity."),
    .parameters = (const NadirParameter *const[]){vapour_parameters, parameters, NULL},
    .examples =
        (const char *const[]){
            "--water-vapour 1.5",
            "--transmittance 0.8 --upwelling 1.5 --downwelling 2.5 --emissivity 0.98", NULL},
    .effect = NADIR_EFFECT_DERIVES,
    .build = build_surface,
    .check = check_maps,
    .report = report,
    .explain = explain,
};
