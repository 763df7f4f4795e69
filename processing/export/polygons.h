/* A class map as polygons, one for each patch whose pixels touch along their sides. */
#pragma once

#include "export/export.h"

/* With the fields `code`, `name` and `hectares`. Every rank calls it, and the first gets the file,
 * still staged, in `file`. Only the export's image and area count. */
gboolean nadir_export_polygons(NadirRun *run, const NadirExport *export, const char *path,
                               NadirStagedFile **file, GError **error);
