/* A class map as polygons, one for each patch whose pixels touch along their sides. */
#pragma once

#include "export/export.h"

/* Fails unless the image can be written to that vector file. */
gboolean nadir_export_check_polygons(const NadirImage *image, const char *path, GError **error);

/* With the fields `code`, `name` and `hectares`. Every rank calls it, and on the first it appends
 * the staged files to `files`. Only the export's image and area count. */
gboolean nadir_export_polygons(NadirRun *run, const NadirExport *export, const char *path,
                               GPtrArray *files, GPtrArray *notes, GError **error);
