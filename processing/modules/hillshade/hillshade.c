/* Shaded relief of a digital elevation model (DEM). */
#include "methods/topography/incidence.h"

static const NadirParameter parameters[] = {
    {"azimuth", N_("Sun azimuth"), N_("Clockwise from north"), .type = NADIR_PARAMETER_NUMBER,
     .default_value = "315", .unit = "°", .range = {-360, 360}, .slider = {0, 360}},
    {"elevation", N_("Sun elevation"), N_("Above the horizon"), .type = NADIR_PARAMETER_NUMBER,
     .default_value = "45", .unit = "°", .range = {0, 90}, .slider = {0, 90}},
    {"exaggeration", N_("Vertical exaggeration"),
     N_("The z-factor, which multiplies the elevations"), .type = NADIR_PARAMETER_NUMBER,
     .default_value = "1", .range = {0, 1e6}, .slider = {0.5, 20}, .logarithmic = TRUE,
     .digits = 1},
    {0},
};

static const NadirImage *build_hillshade(NadirBuild *build, const NadirImage *input, GError **error)
{
    const NadirImage *dem = nadir_build_dem_in_metres(build, input, error);
    NadirSun sun = {.elevation = nadir_build_number(build, "elevation"),
                    .azimuth = nadir_build_number(build, "azimuth")};
    NadirSignal shade;
    if (dem == NULL ||
        !nadir_build_incidence(build, dem, sun, nadir_build_number(build, "exaggeration"), 0,
                               &shade, error))
        return NULL;
    return nadir_image_new_single(build->arena, input,
                                  nadir_band_derived("hillshade", NADIR_QUANTITY_UNKNOWN), shade);
}

const NadirModule nadir_module_hillshade = {
    .name = "hillshade",
    .title = N_("Hillshade"),
    .help = N_("Computes the shaded relief of a DEM, from 0 to 1."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--azimuth 120 --exaggeration 3", NULL},
    .example_input = "select --bands 4",
    .effect = NADIR_EFFECT_DERIVES,
    .follows_join = TRUE,
    .build = build_hillshade,
};
