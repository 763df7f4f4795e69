#pragma once

#include "engine/transfer.h"

/* In the order of a node's inputs. */
enum {
    NADIR_HEAT_SEEN,
    NADIR_HEAT_TRANSMITTANCE,
    NADIR_HEAT_UPWELLING,
    NADIR_HEAT_DOWNWELLING,
    NADIR_HEAT_EMISSIVITY, /* or the red band */
    NADIR_HEAT_NIR,        /* only after that */
    NADIR_HEAT_INPUTS,
};

typedef struct {
    float k1, k2;
    int sees_kelvin; /* and not radiance */
    int uses_ndvi;
} NadirHeat;

NADIR_INLINE float nadir_radiance_of_kelvin(NadirHeat heat, float kelvin)
{
    return heat.k1 / (expf(heat.k2 / kelvin) - 1);
}

/* Sobrino, Jiménez-Muñoz and Paolini 2004, and water below an NDVI of 0. */
NADIR_INLINE float nadir_emissivity(float red, float nir)
{
    float ndvi = (nir - red) / (nir + red), cover = (ndvi - 0.2F) * (1 / 0.3F);
    float emissivity = 0.986F + 0.004F * cover * cover;
    emissivity = ndvi < 0.2F ? 0.97F : emissivity;
    return (ndvi > 0.5F) | (ndvi < 0) ? 0.99F : emissivity;
}

NADIR_INLINE float nadir_surface_kelvin(NadirHeat heat, float radiance, float transmittance,
                                        float up, float down, float emissivity)
{
    float emitted =
        (radiance - up) / (transmittance * emissivity) - (1 - emissivity) * down / emissivity;
    float kelvin = nadir_brightness_temperature(emitted, heat.k1, heat.k2);
    bool is_possible = (transmittance > 0) & (transmittance <= 1) & (emissivity > 0) &
                       (emissivity <= 1) & (up >= 0) & (down >= 0);
    return is_possible ? kelvin : NAN;
}
