/* Hyperion's 242 bands, each a GeoTIFF of scaled radiance. */
#include "raster/sun.h"
#include "source/products/makers.h"

#include <math.h>

/* The centres of each spectrometer's bands are even to 0.1 nm. */
static const struct {
    int first, last, first_calibrated, last_calibrated;
    double first_nm, step_nm;
    const char *key;
    double divisor;
} spectrometers[] = {
    {.first = 1,
     .last = 70,
     .first_calibrated = 8,
     .last_calibrated = 57,
     .first_nm = 355.59,
     .step_nm = 10.1752,
     .key = "SCALING_FACTOR_VNIR",
     .divisor = 40},
    {.first = 71,
     .last = 242,
     .first_calibrated = 77,
     .last_calibrated = 224,
     .first_nm = 851.92,
     .step_nm = 10.0886,
     .key = "SCALING_FACTOR_SWIR",
     .divisor = 80},
};

static const double width_nm = 11;

/* The absorption bands of water vapour, which hold only noise. */
static gboolean is_absorbed(double nm)
{
    return (nm > 1350 && nm < 1430) || (nm > 1800 && nm < 1960);
}

NadirProduct *nadir_hyperion_new(NadirArena *arena, const NadirMtl *mtl)
{
    NadirProduct *product = nadir_product_new(arena, "hyperion", spectrometers[1].last);
    product->type = NADIR_INT16;
    /* Counts are signed, so noise over dark water passes through 0. */
    product->has_common_fill = TRUE;
    for (guint i = 0; i < G_N_ELEMENTS(spectrometers); i++) {
        double divisor = nadir_mtl_number(mtl, "%s", spectrometers[i].key);
        if (!(divisor > 0))
            divisor = spectrometers[i].divisor;
        for (int number = spectrometers[i].first; number <= spectrometers[i].last; number++) {
            double nm = spectrometers[i].first_nm +
                        (number - spectrometers[i].first) * spectrometers[i].step_nm;
            NadirSensorBand known = {.name = nadir_arena_printf(arena, "B%03d", number),
                                     .wavelength_nm = round(nm * 100) / 100,
                                     .fwhm_nm = width_nm};
            NadirProductBand *entry = nadir_product_add_band(product, &known);
            NadirBand *band = &entry->band;
            gboolean is_calibrated = number >= spectrometers[i].first_calibrated &&
                                     number <= spectrometers[i].last_calibrated;
            if (is_calibrated)
                entry->gap_count = 0;
            band->is_bad = !is_calibrated || is_absorbed(nm);
            band->calibration.radiance.gain = 1 / divisor;
            band->calibration.solar_irradiance = nadir_sun_irradiance(nm);
        }
    }
    return product;
}
