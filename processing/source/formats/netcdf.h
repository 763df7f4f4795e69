/* What the CF conventions say of a netCDF variable, from the items that GDAL makes of them. GDAL
 * keeps those in the TIFFs that it converts from netCDF. */
#pragma once

#include "source/formats/raster.h"

/* Gives each band along a time axis its date, and its variable as an alias. A date that all bands
 * share becomes the image's. */
void nadir_netcdf_date_bands(NadirArena *arena, NadirRaster *raster);

/* For a variable without a time axis: takes the date of a scalar time coordinate, or else the
 * start of the file's time coverage. `gdal_path` is that of the whole file. */
void nadir_netcdf_date_file(NadirArena *arena, NadirRaster *raster, const char *gdal_path);

/* Whether the axes of a GDALDatasetH are longitude and latitude. */
gboolean nadir_netcdf_is_in_degrees(void *dataset);
