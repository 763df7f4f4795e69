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
    {1, 70, 8, 57, 355.59, 10.1752, "SCALING_FACTOR_VNIR", 40},
    {71, 242, 77, 224, 851.92, 10.0886, "SCALING_FACTOR_SWIR", 80},
};

static const double width_nm = 11;

/* The air lets nothing through there, so many counts are 0, which is also the fill. */
static gboolean is_absorbed(double nm)
{
    return (nm > 1350 && nm < 1430) || (nm > 1800 && nm < 1960);
}

NadirProduct *nadir_hyperion_new(NadirArena *arena, const NadirMtl *mtl)
{
    NadirProduct *product = nadir_product_new(arena, "hyperion", spectrometers[1].last);
    product->type = NADIR_INT16;
    for (guint i = 0; i < G_N_ELEMENTS(spectrometers); i++) {
        double divisor = nadir_mtl_number(mtl, "%s", spectrometers[i].key);
        for (int number = spectrometers[i].first; number <= spectrometers[i].last; number++) {
            double nm = spectrometers[i].first_nm +
                        (number - spectrometers[i].first) * spectrometers[i].step_nm;
            NadirSensorBand known = {nadir_arena_printf(arena, "B%03d", number), NADIR_ROLE_NONE,
                                     round(nm * 100) / 100, width_nm};
            NadirBand *band = &nadir_product_add_band(product, &known)->band;
            band->is_bad = number < spectrometers[i].first_calibrated ||
                           number > spectrometers[i].last_calibrated || is_absorbed(nm);
            band->calibration.radiance.gain =
                1 / (divisor > 0 ? divisor : spectrometers[i].divisor);
            band->calibration.solar_irradiance = nadir_sun_irradiance(nm);
        }
    }
    return product;
}
