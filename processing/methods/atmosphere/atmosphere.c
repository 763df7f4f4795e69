#include "methods/atmosphere/atmosphere.h"

#include "methods/atmosphere/polynomial.h"

/* The heights over which the columns of air and of water vapour fall by a factor of e. */
static const double air_scale_height_m = 8434;
static const double water_scale_height_m = 2000;

static const double least_useful_transmittance = 0.1;

enum {
    SPECTRUM_NODES = NADIR_MAX_POLYNOMIAL_NODES
};

static double relative_pressure(const NadirAtmosphere *atmosphere)
{
    return exp(-atmosphere->height_m / air_scale_height_m);
}

double nadir_atmosphere_water_vapour(const NadirAtmosphere *atmosphere)
{
    if (isnan(atmosphere->water_vapour))
        return NADIR_TYPICAL_WATER_VAPOUR * exp(-atmosphere->height_m / water_scale_height_m);
    return atmosphere->water_vapour;
}

static NadirGasAmounts find_gas_amounts(const NadirAtmosphere *atmosphere)
{
    const double air_mass = 1 / atmosphere->sun_cosine + 1;
    return (NadirGasAmounts){.ozone = air_mass * atmosphere->ozone,
                             .water = air_mass * nadir_atmosphere_water_vapour(atmosphere),
                             .mixed = air_mass * relative_pressure(atmosphere),
                             .pressure = relative_pressure(atmosphere)};
}

static NadirOptics scatter(const NadirAtmosphere *atmosphere, double wavelength_nm)
{
    return nadir_solve_scattering(wavelength_nm, atmosphere->sun_cosine,
                                  relative_pressure(atmosphere), atmosphere->aerosol);
}

static NadirOptics absorb(const NadirAtmosphere *atmosphere, const NadirPassband *passband,
                          NadirOptics optics)
{
    NadirGasAmounts amounts = find_gas_amounts(atmosphere);
    optics.transmittance *= nadir_gas_transmittance(passband, amounts);
    /* The water lies low, so light that is scattered back passes about half of it. */
    amounts.water /= 2;
    optics.path *= nadir_gas_transmittance(passband, amounts);
    return optics;
}

NadirOptics nadir_atmosphere_optics(const NadirAtmosphere *atmosphere,
                                    const NadirPassband *passband)
{
    return absorb(atmosphere, passband, scatter(atmosphere, passband->wavelength_nm));
}

/* Scattering is close to a power of the wavelength, so it is interpolated in logarithms. */
static void interpolate_optics(const NadirAtmosphere *atmosphere, const NadirPassband *passbands,
                               int count, NadirOptics *optics)
{
    double nodes[SPECTRUM_NODES];
    double paths[SPECTRUM_NODES], transmittances[SPECTRUM_NODES], albedos[SPECTRUM_NODES];
    nadir_chebyshev_nodes(log(NADIR_GAS_FIRST_NM), log(NADIR_GAS_LAST_NM), SPECTRUM_NODES, nodes);
    for (int i = 0; i < SPECTRUM_NODES; i++) {
        const NadirOptics solved = scatter(atmosphere, exp(nodes[i]));
        paths[i] = log(solved.path);
        transmittances[i] = log(solved.transmittance);
        albedos[i] = log(solved.spherical_albedo);
    }
    const NadirPolynomial path = nadir_polynomial_through(nodes, paths, SPECTRUM_NODES);
    const NadirPolynomial transmittance =
        nadir_polynomial_through(nodes, transmittances, SPECTRUM_NODES);
    const NadirPolynomial albedo = nadir_polynomial_through(nodes, albedos, SPECTRUM_NODES);
    for (int i = 0; i < count; i++) {
        const double x = log(passbands[i].wavelength_nm);
        const NadirOptics scattered = {.path = exp(nadir_polynomial_at(&path, x)),
                                       .transmittance = exp(nadir_polynomial_at(&transmittance, x)),
                                       .spherical_albedo = exp(nadir_polynomial_at(&albedo, x))};
        optics[i] = absorb(atmosphere, &passbands[i], scattered);
    }
}

void nadir_atmosphere_optics_of_bands(const NadirAtmosphere *atmosphere,
                                      const NadirPassband *passbands, int count,
                                      NadirOptics *optics)
{
    if (count > SPECTRUM_NODES) {
        interpolate_optics(atmosphere, passbands, count, optics);
        return;
    }
    for (int i = 0; i < count; i++)
        optics[i] = nadir_atmosphere_optics(atmosphere, &passbands[i]);
}

gboolean nadir_passband_is_opaque(const NadirPassband *passband)
{
    const NadirAtmosphere typical = {.sun_cosine = 0.8, .water_vapour = NAN, .ozone = 0.3};
    return nadir_gas_transmittance(passband, find_gas_amounts(&typical)) <
           least_useful_transmittance;
}
