/* Wavelengths in whatever unit a file gives them, and the roles that follow from them. */
#pragma once

#include "raster/band.h"

/* Converts in place, and `widths` too unless it is NULL. `unit` is free text, or NULL. Between
 * micrometres and nanometres the values decide, since headers get that wrong and no imaging sensor
 * sees below 100 nm. Gives FALSE if they are no wavelengths: channel numbers, or not all positive.
 */
gboolean nadir_wavelengths_convert(double *values, double *widths, int count, const char *unit);

/* Takes missing wavelengths from names such as "550 nm". */
void nadir_bands_read_names(NadirBand *bands, int count);
/* Gives each role that no band has to the good band nearest to its wavelength. */
void nadir_bands_assign_roles(NadirBand *bands, int count);
