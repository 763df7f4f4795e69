/* What a series holds in one place, date by date. */
#pragma once

#include "methods/time/series.h"
#include "raster/features/shapes.h"

/* The mean of some bands of each image, in a row for each band: within one of the `shapes`, or
 * without them of `pixel`. NaN where there is no data. */
double *nadir_profile_measure(NadirRun *run, const NadirImage *const *images, int count,
                              const int *bands, int band_count, const NadirShapes *shapes,
                              int shape, NadirRect pixel, GError **error);

/* The share of a date's pixels that the steps before the series have masked, from a sample. NaN if
 * that is not known. */
gboolean nadir_date_masked_share(NadirRun *run, const NadirDate *date, double *share,
                                 GError **error);
