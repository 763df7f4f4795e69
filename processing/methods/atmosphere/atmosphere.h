/* The model of the atmosphere for reflected sunlight: what scattering and gases do to each band.
 * Any thread may call these. */
#pragma once

#include "methods/atmosphere/gases.h"
#include "methods/atmosphere/scattering.h"

/* Of a temperate atmosphere at sea level, in g/cm². */
#define NADIR_TYPICAL_WATER_VAPOUR 2.0

/* Columns are those above the ground. */
typedef struct {
    double sun_cosine;   /* of its zenith angle */
    double height_m;     /* of the ground */
    double aerosol;      /* optical depth at 550 nm */
    double water_vapour; /* g/cm², or NaN for what is typical at that height */
    double ozone;        /* cm-atm */
} NadirAtmosphere;

/* The column in g/cm², given or typical. */
double nadir_atmosphere_water_vapour(const NadirAtmosphere *atmosphere);

NadirOptics nadir_atmosphere_optics(const NadirAtmosphere *atmosphere,
                                    const NadirPassband *passband);

/* The same for many bands, at a cost that hardly grows with their number. */
void nadir_atmosphere_optics_of_bands(const NadirAtmosphere *atmosphere,
                                      const NadirPassband *passbands, int count,
                                      NadirOptics *optics);

/* Whether a typical atmosphere lets too little through to show the ground. */
gboolean nadir_passband_is_opaque(const NadirPassband *passband);
