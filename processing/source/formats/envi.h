/* ENVI cubes, and ENVI's headers beside files of other formats. */
#pragma once

#include "source/formats/raster.h"

/* The raster's path is the header or the data file. */
gboolean nadir_envi_probe(const NadirRaster *raster);
gboolean nadir_envi_open(NadirScene *scene, NadirRaster *raster, GError **error);

/* The file of another format that a header describes, or else the header itself. */
const char *nadir_envi_follow_header(NadirArena *arena, const char *path);
/* Adds what such a header says to an open raster, if there is one of its size. */
gboolean nadir_envi_describe_other(NadirScene *scene, NadirRaster *raster, GError **error);
