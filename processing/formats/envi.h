/* Opens an ENVI cube as an image. Only the header is read until pixels are asked for. */
#pragma once

#include "formats/scene.h"

/* `path` is the header or the data file. Adds to the scene's files and notes. */
NadirImage *nadir_envi_open(NadirScene *scene, const char *path, GError **error);
