#include "raster/band.h"

#include "base/error.h"

#include <math.h>

static const struct {
    const char *name, *title;
} roles[NADIR_ROLE_COUNT] = {
    [NADIR_ROLE_BLUE] = {"blue", N_("blue")},
    [NADIR_ROLE_GREEN] = {"green", N_("green")},
    [NADIR_ROLE_RED] = {"red", N_("red")},
    [NADIR_ROLE_NIR] = {"nir", N_("near infrared")},
    [NADIR_ROLE_SWIR1] = {"swir1", N_("short-wave infrared 1")},
    [NADIR_ROLE_SWIR2] = {"swir2", N_("short-wave infrared 2")},
    [NADIR_ROLE_THERMAL] = {"thermal", N_("thermal")},
    [NADIR_ROLE_COASTAL] = {"coastal", N_("coastal")},
    [NADIR_ROLE_RED_EDGE] = {"rededge", N_("red edge")},
    [NADIR_ROLE_CIRRUS] = {"cirrus", N_("cirrus")},
    [NADIR_ROLE_PAN] = {"pan", N_("panchromatic")},
    [NADIR_ROLE_QUALITY] = {"quality", N_("quality")},
};

static const struct {
    const char *name, *unit;
} quantities[NADIR_QUANTITY_COUNT] = {
    [NADIR_QUANTITY_UNKNOWN] = {"unknown", ""},
    [NADIR_QUANTITY_COUNTS] = {"counts", "DN"},
    [NADIR_QUANTITY_RADIANCE] = {"radiance", "W/(m2 sr um)"},
    [NADIR_QUANTITY_REFLECTANCE] = {"reflectance", "reflectance"},
    [NADIR_QUANTITY_KELVIN] = {"temperature", "K"},
    [NADIR_QUANTITY_INDEX] = {"index", ""},
    [NADIR_QUANTITY_CLASSES] = {"classes", ""},
};

static const struct {
    const char *name, *title;
} evidences[NADIR_EVIDENCE_COUNT] = {
    [NADIR_EVIDENCE_NONE] = {NULL, N_("nothing")},
    [NADIR_EVIDENCE_NAME] = {"name", N_("its name")},
    [NADIR_EVIDENCE_PIXELS] = {"pixels", N_("its pixels")},
    [NADIR_EVIDENCE_PRODUCT] = {"product", N_("the product")},
    [NADIR_EVIDENCE_FILE] = {"file", N_("the file")},
    [NADIR_EVIDENCE_USER] = {"user", N_("your description")},
};

NadirAcquisition nadir_acquisition_unknown(void)
{
    return (NadirAcquisition){.sun_elevation = NAN, .sun_azimuth = NAN, .earth_sun_distance = NAN};
}

const char *nadir_role_name(NadirRole role)
{
    return roles[role].name;
}

NadirRole nadir_role_from_name(const char *name)
{
    if (name == NULL)
        return NADIR_ROLE_NONE;
    for (NadirRole role = NADIR_ROLE_BLUE; role < NADIR_ROLE_COUNT; role++)
        if (g_ascii_strcasecmp(name, roles[role].name) == 0)
            return role;
    return NADIR_ROLE_NONE;
}

const char *nadir_role_title(NadirRole role)
{
    return role == NADIR_ROLE_NONE ? "" : _(roles[role].title);
}

const char *nadir_evidence_name(NadirEvidence evidence)
{
    return evidences[evidence].name;
}

const char *nadir_evidence_title(NadirEvidence evidence)
{
    return _(evidences[evidence].title);
}

gboolean nadir_band_is_called(const NadirBand *band, const char *word)
{
    return g_ascii_strcasecmp(band->name, word) == 0 ||
           (band->alias != NULL && g_ascii_strcasecmp(band->alias, word) == 0);
}

NadirScale nadir_band_scale(const NadirBand *band, NadirQuantity *quantity)
{
    const NadirCalibration *calibration = &band->calibration;
    *quantity = band->quantity;
    if (calibration->product.gain != 0) {
        if (band->quantity == NADIR_QUANTITY_COUNTS)
            *quantity =
                nadir_band_is_thermal(band) ? NADIR_QUANTITY_KELVIN : NADIR_QUANTITY_REFLECTANCE;
        return calibration->product;
    }
    if (calibration->reflectance.gain != 0) {
        *quantity = NADIR_QUANTITY_REFLECTANCE;
        return calibration->reflectance;
    }
    if (calibration->radiance.gain != 0)
        *quantity = NADIR_QUANTITY_RADIANCE;
    return calibration->radiance;
}

void nadir_band_rescale_saturation(NadirBand *band, NadirScale scale)
{
    if (band->saturation != 0 && scale.gain > 0)
        band->saturation = band->saturation * scale.gain + scale.offset;
    else
        band->saturation = 0;
}

const char *nadir_quantity_name(NadirQuantity quantity)
{
    return quantities[quantity].name;
}

NadirQuantity nadir_quantity_from_name(const char *name)
{
    for (NadirQuantity quantity = 0; quantity < NADIR_QUANTITY_COUNT; quantity++)
        if (g_strcmp0(name, quantities[quantity].name) == 0)
            return quantity;
    return NADIR_QUANTITY_UNKNOWN;
}

void nadir_band_set_quantity(NadirBand *band, NadirQuantity quantity)
{
    band->quantity = quantity;
    band->unit = quantities[quantity].unit;
    band->calibration = (NadirCalibration){0};
    band->packing = (NadirPacking){0};
}

NadirBand nadir_band_derived(const char *name, NadirQuantity quantity)
{
    NadirBand band = {.name = name, .has_nodata = TRUE, .nodata = NAN};
    nadir_band_set_quantity(&band, quantity);
    return band;
}

gboolean nadir_band_is_thermal(const NadirBand *band)
{
    const double thermal_infrared_nm = 8000;
    return band->role == NADIR_ROLE_THERMAL || band->wavelength_nm > thermal_infrared_nm;
}

const NadirClass *nadir_legend_find(const NadirLegend *legend, int code)
{
    for (int i = 0; i < legend->count; i++)
        if (legend->classes[i].code == code)
            return &legend->classes[i];
    return NULL;
}

int nadir_legend_original_code(const NadirLegend *legend, int code)
{
    return legend->original_codes != NULL ? legend->original_codes[code] : code;
}

double nadir_date_to_days(const char *date)
{
    if (date == NULL || strlen(date) < strlen("YYYY-MM-DD"))
        return NAN;
    g_autofree char *timestamp = g_strdup_printf("%.10sT12:00:00Z", date);
    g_autoptr(GDateTime) noon = g_date_time_new_from_iso8601(timestamp, NULL);
    if (noon == NULL)
        return NAN;
    return floor((double)g_date_time_to_unix(noon) / (24 * 3600));
}

gboolean nadir_acquisition_is_surface_reflectance(const NadirAcquisition *acquisition)
{
    /* L30 and S30 are the Harmonized Landsat and Sentinel-2 products. */
    return acquisition->is_dehazed ||
           (acquisition->level != NULL &&
            g_regex_match_simple("^L(2|30)|^S30", acquisition->level, 0, 0));
}

gboolean nadir_band_is_reflective(const NadirBand *band)
{
    return !nadir_band_is_thermal(band) && band->legend == NULL &&
           band->role != NADIR_ROLE_QUALITY && band->role != NADIR_ROLE_CIRRUS;
}
