/* Where the sun is, and what light it gives. */
#pragma once

#include "raster/band.h"

/* In astronomical units, or NaN. */
double nadir_sun_distance_on(const char *date);

/* Sets the sun's elevation and azimuth, to a few hundredths of a degree. */
void nadir_sun_set_angles(NadirAcquisition *acquisition, GDateTime *time, double longitude,
                          double latitude);

/* Above the atmosphere, in W/(m² µm), for a band about 10 nm wide. */
double nadir_sun_irradiance(double wavelength_nm);
