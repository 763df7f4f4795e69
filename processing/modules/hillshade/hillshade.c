#include "methods/topography/incidence.h"

#include "methods/topography/incidence-maths.h"
#include "raster/ground.h"
#include "raster/operations/pointwise.h"

static const NadirParameter parameters[] = {
    {"azimuth", N_("Light from"), N_("Clockwise from north"), .type = NADIR_PARAMETER_NUMBER,
     .fallback = "315", .unit = "°", .range = {-360, 360}, .slider = {0, 360}},
    {"elevation", N_("Height of the light"), N_("Above the horizon"),
     .type = NADIR_PARAMETER_NUMBER, .fallback = "45", .unit = "°", .range = {0, 90},
     .slider = {0, 90}},
    {"exaggeration", N_("Exaggeration"), N_("Multiplies the heights"),
     .type = NADIR_PARAMETER_NUMBER, .fallback = "1", .range = {0, 1e6}, .slider = {0.5, 20},
     .logarithmic = TRUE, .digits = 1},
    {0},
};

/* Heights that name no unit are metres. */
static const NadirImage *to_metres(const NadirBuild *build, const NadirImage *dem, GError **error)
{
    if (dem->band_count != 1) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("A model of heights has one band, but this raster has %d."), dem->band_count);
        return NULL;
    }
    NadirScale scale = dem->bands->calibration.product.gain != 0 ? dem->bands->calibration.product
                                                                 : (NadirScale){1, 0};
    double metres =
        g_regex_match_simple("f(oo|ee)?t", dem->bands->unit, G_REGEX_CASELESS, 0) ? 0.3048 : 1;
    NadirTransfer transfer = {NADIR_TRANSFER_LINEAR, (float)(scale.gain * metres),
                              (float)(scale.offset * metres)};
    NadirImage *heights = nadir_image_new_single(
        build->arena, dem, nadir_band_derived("height", NADIR_QUANTITY_UNKNOWN),
        nadir_signal_transfer(build->arena, *dem->signals, transfer, build->position));
    heights->side_band_count = 0;
    return heights;
}

const NadirImage *nadir_build_heights(const NadirBuild *build, const NadirGrid *grid,
                                      GError **error)
{
    const NadirValue *port = nadir_step_get(build->step, "dem");
    if (port == NULL) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE,
                    _("Give --dem: a digital elevation model that covers the scene, such as SRTM "
                      "or Copernicus."));
        return NULL;
    }
    const NadirImage *dem = nadir_build_raster(build, "dem", error);
    dem = dem != NULL ? to_metres(build, dem, error) : NULL;
    return dem != NULL ? nadir_build_align(build, dem, port->raster->name, grid,
                                           NADIR_RESAMPLE_BILINEAR, error)
                       : NULL;
}

gboolean nadir_build_incidence(const NadirBuild *build, const NadirImage *heights, NadirSun sun,
                               double exaggeration, float least, NadirSignal *cosines,
                               GError **error)
{
    static const NadirOperation operation = {"hillshade"};
    const NadirGrid *grid = &heights->grid;
    double top[2], bottom[2];
    if (!nadir_ground_steps(grid, (NadirPosition){grid->width / 2.0, 0}, top) ||
        !nadir_ground_steps(grid, (NadirPosition){grid->width / 2.0, grid->height - 1}, bottom))
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("Slopes need the size of a pixel on the ground. “describe --crs” gives "
                            "the scene a coordinate system."));
    int handedness;
    double north = nadir_ground_north(grid, &handedness);
    double turn = (north + handedness * sun.azimuth) * G_PI / 180,
           rise = sun.elevation * G_PI / 180;
    NadirShading shading = {
        {(float)(cos(rise) * sin(turn)), (float)(-cos(rise) * cos(turn)), (float)sin(rise)},
        (float)(exaggeration / top[0]),
        (float)(2 * exaggeration / (top[1] + bottom[1])),
        (float)((exaggeration / bottom[0] - exaggeration / top[0]) / grid->height),
        least,
        grid->width,
        grid->height};
    *cosines = nadir_build_node(build, (NadirNode){&operation, heights->signals, 1,
                                                   NADIR_SETTINGS(shading),
                                                   .encoding = NADIR_VALUES, .halo = 1});
    return TRUE;
}

static const NadirImage *build_hillshade(NadirBuild *build, const NadirImage *input, GError **error)
{
    const NadirImage *heights = to_metres(build, input, error);
    NadirSun sun = {nadir_build_number(build, "elevation"), nadir_build_number(build, "azimuth")};
    NadirSignal shade;
    if (heights == NULL ||
        !nadir_build_incidence(build, heights, sun, nadir_build_number(build, "exaggeration"), 0,
                               &shade, error))
        return NULL;
    return nadir_image_new_single(build->arena, input,
                                  nadir_band_derived("hillshade", NADIR_QUANTITY_UNKNOWN), shade);
}

const NadirModule nadir_module_hillshade = {
    .name = "hillshade",
    .title = N_("Hillshade"),
    .help = N_("Shows a model of heights as lit from one side, from 0 to 1."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--azimuth 120 --exaggeration 3", NULL},
    .example_input = "select --bands 4",
    .effect = NADIR_EFFECT_DERIVES,
    .follows_join = TRUE,
    .build = build_hillshade,
};
