/* Calibration, for the modules that need physical values. */
#pragma once

#include "pipeline/build.h"

/* The bands with the given roles, as reflectance or kelvin. Counts and radiances are calibrated.
 * A band that says nothing of itself is taken as it is. */
gboolean nadir_calibrate_roles(const NadirBuild *build, const NadirImage *image,
                               const NadirRole *roles, int count, NadirSignal *signals,
                               GError **error);

/* The same for a ratio of sunlit bands, in which the sun's elevation and distance cancel. So they
 * need not be known. */
gboolean nadir_calibrate_roles_for_ratio(const NadirBuild *build, const NadirImage *image,
                                         const NadirRole *roles, int count, NadirSignal *signals,
                                         GError **error);

/* Turns one band of an image that is still being made into reflectance or kelvin. On failure the
 * band stays as it was. */
gboolean nadir_calibrate_band(const NadirBuild *build, NadirImage *image, int index,
                              GError **error);
/* The same, unless the band says nothing of itself, and is taken as it is. */
gboolean nadir_calibrate_if_known(const NadirBuild *build, NadirImage *image, int index,
                                  GError **error);
/* As nadir_calibrate_band, but into radiance. */
gboolean nadir_calibrate_to_radiance(const NadirBuild *build, NadirImage *image, int index,
                                     GError **error);
