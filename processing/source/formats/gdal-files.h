/* GDAL's access to files. A VSI plugin takes the place of its local file system, so whatever it
 * opens is a location: the input itself, its sidecars, and the files that a VRT names. It can write
 * none of them, and its remote file systems are closed. */
#pragma once

#include "source/formats/gdal.h"
#include "source/location.h"

/* For gdal.c, before any driver is registered. */
void nadir_gdal_install_file_systems(void);

/* The name under which GDAL is to open a file. That is its address, unless its driver leaves the
 * reading to a library that needs a local path, as those of netCDF and HDF4 do. GDAL must be
 * loaded.
 */
const char *nadir_gdal_path(NadirArena *arena, const char *address);
