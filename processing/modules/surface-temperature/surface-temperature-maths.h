/* The inverse of the radiative transfer equation for one thermal band, which gives the land
 * surface temperature (LST). */
#pragma once

#include "engine/transfer.h"

/* In the order of a node's inputs. */
enum {
    NADIR_LST_THERMAL,
    NADIR_LST_TRANSMITTANCE,
    NADIR_LST_UPWELLING,
    NADIR_LST_DOWNWELLING,
    NADIR_LST_EMISSIVITY, /* or the red band */
    NADIR_LST_NIR,        /* only after that */
    NADIR_LST_INPUTS,
};

typedef struct {
    float k1, k2;        /* the band's constants in Planck's law */
    int input_is_kelvin; /* and not radiance */
    int uses_ndvi;
} NadirLstSettings;

NADIR_INLINE float nadir_radiance_of_kelvin(NadirLstSettings settings, float kelvin)
{
    return settings.k1 / (expf(settings.k2 / kelvin) - 1);
}

/* Sobrino, Jiménez-Muñoz and Paolini 2004, and water below an NDVI of 0. */
NADIR_INLINE float nadir_emissivity(float red, float nir)
{
    float ndvi = (nir - red) / (nir + red);
    float cover = (ndvi - 0.2F) * (1 / 0.3F);
    float emissivity = 0.986F + 0.004F * cover * cover;
    emissivity = ndvi < 0.2F ? 0.97F : emissivity;
    return (ndvi > 0.5F) | (ndvi < 0) ? 0.99F : emissivity;
}

NADIR_INLINE float nadir_surface_kelvin(NadirLstSettings settings, float radiance,
                                        float transmittance, float upwelling, float downwelling,
                                        float emissivity)
{
    float emitted = (radiance - upwelling) / (transmittance * emissivity) -
                    (1 - emissivity) * downwelling / emissivity;
    float kelvin = nadir_brightness_temperature(emitted, settings.k1, settings.k2);
    bool is_possible = (transmittance > 0) & (transmittance <= 1) & (emissivity > 0) &
                       (emissivity <= 1) & (upwelling >= 0) & (downwelling >= 0);
    return is_possible ? kelvin : NAN;
}
