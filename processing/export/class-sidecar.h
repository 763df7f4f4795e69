/* A TIFF has no tag for the names of classes. GDAL, and so QGIS, looks for them in FILE.aux.xml, as
 * category names and as a raster attribute table. */
#pragma once

#include "base/staged-file.h"
#include "raster/band.h"

/* Call it for each GeoTIFF, after that has been added to `files`. It appends a staged sidecar if
 * `legend`, which may be NULL, has names. */
gboolean nadir_class_sidecar_write(const NadirStagedFile *tiff, const NadirLegend *legend,
                                   GPtrArray *files, GPtrArray *notes, GError **error);
