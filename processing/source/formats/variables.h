/* The rasters within a file of several, such as netCDF or HDF: GDAL's subdatasets. */
#pragma once

#include "base/arena.h"

typedef struct {
    const char *name; /* as in FILE:NAME */
    const char *description;
    const char *dataset; /* GDAL's name for it */
} NadirVariable;

/* Up to one without a name. There are none unless GDAL opens the file. */
const NadirVariable *nadir_variables_list(NadirArena *arena, const char *path);
/* The same of a GDALDatasetH, which may be NULL. `path` is as nadir_gdal_path gives it. */
const NadirVariable *nadir_variables_of(NadirArena *arena, void *dataset, const char *path);

/* `name` may be NULL if there is only one. The error lists them. */
const NadirVariable *nadir_variables_find(const NadirVariable *variables, const char *path,
                                          const char *name, GError **error);
