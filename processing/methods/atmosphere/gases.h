/* Absorption by ozone, water vapour and the well-mixed gases, in any band of reflected sunlight. */
#pragma once

#include "raster/band.h"

enum {
    NADIR_GAS_FIRST_NM = 350,
    NADIR_GAS_LAST_NM = 2550,
    NADIR_GAS_STEP_NM = 5,
    NADIR_GAS_SPECTRUM_ROWS = (NADIR_GAS_LAST_NM - NADIR_GAS_FIRST_NM) / NADIR_GAS_STEP_NM + 1,
};

/* Over ground at sea level, the optical depth is the sum of each coefficient times its gas's amount
 * to the exponent. */
typedef struct {
    double ozone;
    double water, water_exponent;
    double mixed, mixed_exponent;
} NadirAbsorption;

extern const NadirAbsorption nadir_gas_spectrum[NADIR_GAS_SPECTRUM_ROWS];

/* Along the light's whole way: each vertical column times the air mass. */
typedef struct {
    double ozone;    /* cm-atm */
    double water;    /* g/cm² */
    double mixed;    /* columns at sea level */
    double pressure; /* at the ground, as a share of that at sea level */
} NadirGasAmounts;

/* What the atmosphere's model needs of a band. It is plain data without padding. */
typedef struct {
    double wavelength_nm; /* at which it scatters as the whole band does */
    double centre_nm, fwhm_nm;

    /* Fitted to the sensor's measured response. If that is not known, the exponents are 0, and the
     * spectrum is averaged over the band's width. */
    NadirAbsorption absorption;
} NadirPassband;

/* The band's wavelength must lie within the spectrum. `sensor` may be NULL. */
NadirPassband nadir_passband_of(const NadirBand *band, const char *sensor);

double nadir_gas_transmittance(const NadirPassband *passband, NadirGasAmounts amounts);
