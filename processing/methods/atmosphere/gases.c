#include "methods/atmosphere/gases.h"

#include "raster/sun.h"

typedef struct {
    const char *sensor; /* how its name begins */
    NadirRole role;
    double wavelength_nm;
    NadirAbsorption absorption;
} FittedBand;

/* Fits to 6SV1.1 (Vermote and others 1997) with the responses of ETM+, OLI and Sentinel-2A. */
static const FittedBand fitted_bands[] = {
    {"ETM", NADIR_ROLE_BLUE, 474.0, {0.0165, 0, 1, 0, 1}},
    {"ETM", NADIR_ROLE_GREEN, 554.9, {0.0932, 0.00288, 0.837, 0, 1}},
    {"ETM", NADIR_ROLE_RED, 658.1, {0.0555, 0.00277, 0.852, 0.01049, 0.514}},
    {"ETM", NADIR_ROLE_NIR, 826.5, {0.0001, 0.02327, 0.617, 0.00308, 0.55}},
    {"ETM", NADIR_ROLE_SWIR1, 1634.6, {0, 0.0129, 0.623, 0.0128, 0.852}},
    {"ETM", NADIR_ROLE_SWIR2, 2185.6, {0, 0.01843, 0.725, 0.04926, 0.705}},
    {"OLI", NADIR_ROLE_BLUE, 481.2, {0.0173, 0, 1, 0, 1}},
    {"OLI", NADIR_ROLE_GREEN, 559.8, {0.0974, 0.00183, 0.849, 0, 1}},
    {"OLI", NADIR_ROLE_RED, 653.9, {0.0612, 0.00334, 0.861, 0, 1}},
    {"OLI", NADIR_ROLE_NIR, 864.2, {0, 0.00057, 0.95, 0.00003, 0.665}},
    {"OLI", NADIR_ROLE_SWIR1, 1606.7, {0, 0.00063, 0.972, 0.01942, 0.771}},
    {"OLI", NADIR_ROLE_SWIR2, 2193.0, {0, 0.0148, 0.733, 0.02275, 0.895}},
    {"MSI", NADIR_ROLE_BLUE, 490.7, {0.0251, 0, 1, 0, 1}},
    {"MSI", NADIR_ROLE_GREEN, 559.3, {0.0979, 0.00064, 0.949, 0, 1}},
    {"MSI", NADIR_ROLE_RED, 664.1, {0.0509, 0.00319, 0.848, 0, 1}},
    {"MSI", NADIR_ROLE_NIR, 827.2, {0, 0.02643, 0.628, 0, 1}},
    {"MSI", NADIR_ROLE_SWIR1, 1611.3, {0, 0.0006, 0.973, 0.01982, 0.777}},
    {"MSI", NADIR_ROLE_SWIR2, 2195.5, {0, 0.01513, 0.729, 0.02124, 0.902}},
};

/* A band of unknown width is taken for a spectrometer's. */
static const double usual_fwhm_nm = 10;
static const double widest_gaussian_nm = 14;

/* The band's response times the sunlight. A spectrometer's response is a Gaussian, and a filter's
 * has a flat top. */
static double weight_at(const NadirPassband *passband, double wavelength_nm)
{
    const double half_widths = 2 * fabs(wavelength_nm - passband->centre_nm) / passband->fwhm_nm;
    if (half_widths > 3)
        return 0;
    const double exponent = passband->fwhm_nm > widest_gaussian_nm ? 10 : 2;
    return exp2(-pow(half_widths, exponent)) * nadir_sun_irradiance(wavelength_nm);
}

static double wavelength_of_row(int row)
{
    return NADIR_GAS_FIRST_NM + row * NADIR_GAS_STEP_NM;
}

/* Rayleigh scattering goes as the inverse fourth power of the wavelength. */
static double find_scattering_wavelength(const NadirPassband *passband)
{
    double sum = 0;
    double total_weight = 0;
    for (int row = 0; row < NADIR_GAS_SPECTRUM_ROWS; row++) {
        const double wavelength_nm = wavelength_of_row(row);
        const double square = wavelength_nm * wavelength_nm;
        const double weight = weight_at(passband, wavelength_nm);
        sum += weight / (square * square);
        total_weight += weight;
    }
    return pow(sum / total_weight, -0.25);
}

/* The wavelength must agree too, since users can give a role to another band. */
static const FittedBand *find_fitted_band(const NadirBand *band, const char *sensor)
{
    for (size_t i = 0; sensor != NULL && i < G_N_ELEMENTS(fitted_bands); i++) {
        const FittedBand *fitted = &fitted_bands[i];
        if (g_str_has_prefix(sensor, fitted->sensor) && band->role == fitted->role &&
            fabs(band->wavelength_nm / fitted->wavelength_nm - 1) < 0.03)
            return fitted;
    }
    return NULL;
}

NadirPassband nadir_passband_of(const NadirBand *band, const char *sensor)
{
    NadirPassband passband = {.centre_nm = band->wavelength_nm, .fwhm_nm = usual_fwhm_nm};
    if (band->fwhm_nm > 0)
        passband.fwhm_nm = fmax(band->fwhm_nm, NADIR_GAS_STEP_NM);
    const FittedBand *fitted = find_fitted_band(band, sensor);
    if (fitted != NULL) {
        passband.wavelength_nm = fitted->wavelength_nm;
        passband.absorption = fitted->absorption;
    } else {
        passband.wavelength_nm = find_scattering_wavelength(&passband);
    }
    return passband;
}

/* Lines are as wide as the pressure is high. So the exponent, which tells how far they saturate,
 * applies to the amount over the pressure. */
static double line_depth(double coefficient, double exponent, double amount, double pressure)
{
    return coefficient * pressure * pow(amount / pressure, exponent);
}

static double transmit(const NadirAbsorption *absorption, NadirGasAmounts amounts)
{
    const double water =
        line_depth(absorption->water, absorption->water_exponent, amounts.water, amounts.pressure);
    const double mixed =
        line_depth(absorption->mixed, absorption->mixed_exponent, amounts.mixed, amounts.pressure);
    return exp(-absorption->ozone * amounts.ozone - water - mixed);
}

double nadir_gas_transmittance(const NadirPassband *passband, NadirGasAmounts amounts)
{
    if (passband->absorption.water_exponent > 0)
        return transmit(&passband->absorption, amounts);
    double sum = 0;
    double total_weight = 0;
    for (int row = 0; row < NADIR_GAS_SPECTRUM_ROWS; row++) {
        const double weight = weight_at(passband, wavelength_of_row(row));
        if (weight > 0)
            sum += weight * transmit(&nadir_gas_spectrum[row], amounts);
        total_weight += weight;
    }
    return sum / total_weight;
}
