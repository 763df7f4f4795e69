/* Opens a TIFF or GeoTIFF as an image. Only headers are read until pixels are asked for. */
#pragma once

#include "formats/scene.h"

/* Adds to the scene's files, and sets its recipe if the file has one. With `zero_is_fill`, 0 is no
 * data whether or not the file says so. */
NadirImage *nadir_geotiff_open(NadirScene *scene, const char *path, gboolean zero_is_fill,
                               GError **error);
