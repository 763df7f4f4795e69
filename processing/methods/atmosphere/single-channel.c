#include "methods/atmosphere/single-channel.h"

#include <math.h>

/* The atmospheric functions are 1 / transmittance, -downwelling - upwelling / transmittance, and
 * downwelling. Each is a quadratic in the water vapour, with the highest power first. */
typedef struct {
    double k2;
    double functions[3][3];
} Coefficients;

static const Coefficients bands[] = {
    /* Band 6 of Landsat 5, and of Landsat 7, from the TIGR61 profiles */
    {1260.56,
     {{0.08735, -0.09553, 1.10188}, {-0.69188, -0.58185, -0.29887}, {-0.03724, 1.53065, -0.45476}}},
    {1282.71,
     {{0.07593, -0.07132, 1.08565}, {-0.61438, -0.70916, -0.19379}, {-0.02892, 1.46051, -0.43199}}},
    /* Band 10 of Landsat 8 */
    {1321.08,
     {{0.04019, 0.02916, 1.01523}, {-0.38333, -1.50294, 0.20324}, {0.00918, 1.36072, -0.27514}}},
};

/* About 0.17 µm. It lets Landsat 4 and 9 use the coefficients of Landsat 7 and 8. */
static const double k2_tolerance = 20;

static double evaluate(const double quadratic[3], double x)
{
    return (quadratic[0] * x + quadratic[1]) * x + quadratic[2];
}

gboolean nadir_single_channel_atmosphere(double k2, double water_vapour,
                                         NadirThermalAtmosphere *atmosphere)
{
    const Coefficients *nearest = bands;
    for (size_t i = 1; i < G_N_ELEMENTS(bands); i++)
        if (fabs(bands[i].k2 - k2) < fabs(nearest->k2 - k2))
            nearest = &bands[i];
    if (fabs(nearest->k2 - k2) > k2_tolerance)
        return FALSE;
    const double first = evaluate(nearest->functions[0], water_vapour);
    const double second = evaluate(nearest->functions[1], water_vapour);
    const double third = evaluate(nearest->functions[2], water_vapour);
    /* The fitted downwelling falls just below zero in the driest air. */
    *atmosphere = (NadirThermalAtmosphere){.transmittance = 1 / first,
                                           .upwelling = -(second + third) / first,
                                           .downwelling = fmax(third, 0)};
    return TRUE;
}
