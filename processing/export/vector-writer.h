/* A vector file while it is written. GDAL needs a name, so it works in the temporary folder. */
#pragma once

#include "features/geometry.h"
#include "files/staged-file.h"

typedef struct {
    const char *path;
    char *folder, *draft;
    NadirDataset *dataset;
    OGRLayerH layer;
} NadirVectorWriter;

/* `system` is a definition, or NULL. GeoJSON and KML get degrees, cut at the antimeridian. */
gboolean nadir_vector_writer_begin(NadirVectorWriter *writer, const char *path, const char *system,
                                   GError **error);
void nadir_vector_writer_add_field(NadirVectorWriter *writer, const char *name, OGRFieldType type);
/* An empty value stays unset. */
gboolean nadir_vector_writer_add(NadirVectorWriter *writer, NadirGeometry *geometry,
                                 const char *const *values, GError **error);
NadirStagedFile *nadir_vector_writer_finish(NadirVectorWriter *writer, GError **error);

void nadir_vector_writer_clear(NadirVectorWriter *writer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NadirVectorWriter, nadir_vector_writer_clear)
