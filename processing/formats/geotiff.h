/* Opens a TIFF or GeoTIFF as an image. Only headers are read until pixels are asked for. */
#pragma once

#include "engine/image.h"

/* The file stays open as long as the arena lasts. With `zero_is_fill`, 0 is no data whether or not
 * the file says so. */
NadirImage *nadir_geotiff_open(NadirArena *arena, const char *path, gboolean zero_is_fill,
                               GError **error);
