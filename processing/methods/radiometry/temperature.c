#include "methods/radiometry/temperature.h"

#include "raster/operations/pointwise.h"

enum {
    KELVIN,
    CELSIUS
};

static const char celsius[] = "°C";

const NadirChoice nadir_temperature_units[] = {
    {"kelvin", N_("Kelvin")}, {"celsius", N_("Celsius")}, {0}};

gboolean nadir_band_is_celsius(const NadirBand *band)
{
    return band->quantity == NADIR_QUANTITY_KELVIN && g_str_equal(band->unit, celsius);
}

static void shift(const NadirBuild *build, NadirBand *band, NadirSignal *signal, double offset)
{
    const NadirTransfer transfer = {
        .kind = NADIR_TRANSFER_LINEAR, .gain = 1, .offset = (float)offset};
    *signal = nadir_signal_transfer(build->arena, *signal, transfer, build->position);
    nadir_band_rescale_saturation(band, (NadirScale){.gain = 1, .offset = offset});
    nadir_band_set_quantity(band, NADIR_QUANTITY_KELVIN);
    band->nodata = NAN;
}

void nadir_build_temperature_unit(const NadirBuild *build, NadirBand *band, NadirSignal *signal)
{
    if (nadir_build_choice(build, "unit") == KELVIN || band->quantity != NADIR_QUANTITY_KELVIN ||
        nadir_band_is_celsius(band))
        return;
    shift(build, band, signal, -NADIR_ZERO_CELSIUS);
    band->unit = celsius;
}

void nadir_build_kelvin(const NadirBuild *build, NadirBand *band, NadirSignal *signal)
{
    if (nadir_band_is_celsius(band))
        shift(build, band, signal, NADIR_ZERO_CELSIUS);
}
