/* Brings a library's spectra to an image's bands. */
#pragma once

#include "raster/image.h"
#include "source/formats/library.h"

/* Gives `count` values for each spectrum, for the bands at `indices`, with NaN where it does not
 * reach. Where either side has no wavelengths, a spectrum fits only if it has one value for each of
 * those bands or for each band of the image. Free the result with g_free. */
float *nadir_library_resample(const NadirLibrary *library, const NadirImage *image,
                              const int *indices, int count);
