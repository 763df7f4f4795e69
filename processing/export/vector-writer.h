/* Writes features as GeoPackage, shapefile, GeoJSON or KML, through GDAL. The last two get degrees,
 * cut at the antimeridian. */
#pragma once

#include "base/staged-file.h"
#include "raster/features/result-table.h"

#define NADIR_VECTOR_EXTENSIONS "gpkg|shp|geojson|json|kml"

/* The files that make up the dataset at `path`, which is the first of them. */
char **nadir_vector_list_files(const char *path);
/* Fails if the format cannot hold positions in `crs`, which is a definition or NULL. */
gboolean nadir_vector_check_crs(const char *path, const char *crs, GError **error);

typedef struct {
    const char *const *names;
    const NadirCellType *types;
    int count;
} NadirVectorFields;

typedef struct NadirVectorWriter NadirVectorWriter;

/* For polygons of one part each. Names that the format forces it to change are reported in `notes`.
 */
NadirVectorWriter *nadir_vector_writer_new(const char *path, const char *crs,
                                           NadirVectorFields fields, GPtrArray *notes,
                                           GError **error);
void nadir_vector_writer_free(NadirVectorWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirVectorWriter, nadir_vector_writer_free)

/* With a cell for each field. The feature gives only the geometry. */
gboolean nadir_vector_writer_add(NadirVectorWriter *writer, NadirFeature *feature,
                                 const NadirCell *cells, GError **error);
/* Appends the complete files, still staged, to `files`. */
gboolean nadir_vector_writer_finish(NadirVectorWriter *writer, GPtrArray *files, GError **error);

/* All of that for a table that has features, of any kind. */
gboolean nadir_vector_write_table(const NadirResultTable *table, const char *path, GPtrArray *files,
                                  GPtrArray *notes, GError **error);
