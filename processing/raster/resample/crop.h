/* A rectangle of an image, on the same pixels. */
#pragma once

#include "raster/image.h"

/* `area` lies within the image. Side bands are cut on their own grids. */
NadirImage *nadir_image_crop(NadirArena *arena, const NadirImage *image, NadirRect area);
