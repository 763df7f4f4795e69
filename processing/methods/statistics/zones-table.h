/* Measured zones as JSON, as a table, and joined to the features that they came from. */
#pragma once

#include "base/lazy-json.h"
#include "methods/statistics/zones.h"
#include "raster/features/result-table.h"

typedef struct {
    const NadirZones *zones;
    const NadirImage *image;
    const char *date; /* NULL unless it is part of a series */
} NadirZonesOfDate;

typedef struct {
    NadirFeatures *features;
    const char *crs; /* of those */
    int name_field;  /* with -1 the zones are numbered */
    int date_count;  /* 1 unless it is a series, whose dates all have the same bands */
    NadirZonesOfDate dates[];
} NadirZonalResult;

size_t nadir_zonal_result_size(int date_count);

/* For a step's result: an object for each zone and date. The list's data is `result`. */
NadirLazyList nadir_zonal_result_to_list(const NadirZonalResult *result);

/* A row for each zone, date, and band or class. `result` must last as long as the arena. */
const NadirResultTable *nadir_zonal_result_to_table(const NadirZonalResult *result,
                                                    NadirArena *arena);

/* A row for each zone and date, with the zone's geometry and fields, and a column for each band and
 * statistic. Columns that have to give way to a field's name are reported in `notes`. */
const NadirResultTable *nadir_zonal_result_join(const NadirZonalResult *result, NadirArena *arena,
                                                GPtrArray *notes, GError **error);

/* What a band's columns begin with. One that is only numbered, such as B5, goes by its role, which
 * means the same on any sensor. */
const char *nadir_zonal_name_band(const NadirImage *image, int index);
