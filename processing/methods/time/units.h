/* Conversions between the units that files name for lengths and temperatures. */
#pragma once

#include "raster/band.h"

/* What turns values in `from` into values in `to`. Its gain is 0 if that is not known. Any unit
 * converts to itself, in any letter case. */
NadirScale nadir_unit_conversion(const char *from, const char *to);
