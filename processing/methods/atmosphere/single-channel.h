/* The atmosphere in a thermal band from its water vapour alone, by the single-channel method of
 * Jiménez-Muñoz and others 2009 and 2014. */
#pragma once

#include <glib.h>

/* Radiances are in W/(m² sr µm). */
typedef struct {
    double transmittance, upwelling, downwelling;
} NadirThermalAtmosphere;

/* The band is known by `k2`, its second constant in Planck's law, which goes as the inverse of its
 * wavelength. FALSE if the method has no coefficients for such a band. */
gboolean nadir_single_channel_atmosphere(double k2, double water_vapour,
                                         NadirThermalAtmosphere *atmosphere);
