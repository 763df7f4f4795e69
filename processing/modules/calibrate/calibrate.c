/* Counts to radiance, or to reflectance and kelvin. */
#include "methods/radiometry/calibration.h"
#include "methods/radiometry/temperature.h"
#include "raster/packing.h"

enum {
    TO_RADIANCE,
    TO_REFLECTANCE
};

static const NadirParameter parameters[] = {
    {"to", N_("Convert to"), N_("With reflectance, thermal bands become brightness temperature"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "reflectance",
     .choices = (const NadirChoice[]){{"radiance", N_("Radiance")},
                                      {"reflectance", N_("Reflectance")},
                                      {0}}},
    {NADIR_TEMPERATURE_UNIT_PARAMETER, .only_with = "reflectance"},
    {"sun-elevation", N_("Sun elevation"), N_("Replaces the one in the scene's metadata"),
     .type = NADIR_PARAMETER_NUMBER, .unit = "°", .range = {0.01, 90}, .digits = 2},
    {0},
};

static gboolean is_spectral(const NadirBand *band)
{
    return band->role != NADIR_ROLE_QUALITY &&
           (band->wavelength_nm > 0 || band->role != NADIR_ROLE_NONE ||
            band->quantity != NADIR_QUANTITY_UNKNOWN || nadir_band_has_packing(band));
}

/* A product's stack may also hold flags, angles and the like, which stay as they are. */
static gboolean is_auxiliary(const NadirImage *image, int band)
{
    if (image->bands[band].role == NADIR_ROLE_QUALITY)
        return TRUE;
    const gboolean is_product =
        image->acquisition.level != NULL || image->acquisition.sensor != NULL;
    if (!is_product || is_spectral(&image->bands[band]))
        return FALSE;
    for (int i = 0; i < image->band_count; i++)
        if (image->bands[i].quantity != NADIR_QUANTITY_UNKNOWN)
            return TRUE;
    return FALSE;
}

static void override_sun_elevation(const NadirBuild *build, NadirImage *image, int band)
{
    image->acquisition.sun_elevation = nadir_build_number(build, "sun-elevation");
    if (image->bands[band].acquisition == NULL)
        return;
    NadirAcquisition *own =
        nadir_arena_copy(build->arena, image->bands[band].acquisition, sizeof *own);
    own->sun_elevation = image->acquisition.sun_elevation;
    image->bands[band].acquisition = own;
}

static gboolean calibrate(const NadirBuild *build, NadirImage *image, int band, GError **error)
{
    if (is_auxiliary(image, band))
        return TRUE;
    if (nadir_step_get(build->step, "sun-elevation") != NULL)
        override_sun_elevation(build, image, band);
    if (nadir_build_choice(build, "to") == TO_RADIANCE)
        return nadir_calibrate_to_radiance(build, image, band, error);
    if (!nadir_calibrate_band(build, image, band, error))
        return FALSE;
    nadir_build_temperature_unit(build, &image->bands[band], &image->signals[band]);
    return TRUE;
}

static const NadirImage *build_calibrate(NadirBuild *build, const NadirImage *input, GError **error)
{
    NadirImage *output = nadir_image_copy(build->arena, input);
    for (int i = 0; i < input->band_count; i++)
        if (!calibrate(build, output, i, error))
            return NULL;
    return output;
}

const NadirModule nadir_module_calibrate = {
    .name = "calibrate",
    .title = N_("Radiometric calibration"),
    .help = N_("Converts digital numbers (DN) to radiance, or to reflectance and temperature, from "
               "the scene's metadata."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--to reflectance", "--to radiance", "--unit celsius", NULL},
    .is_per_band = TRUE,
    .build = build_calibrate,
};
