/* Exact statistics of an image within each of any number of shapes, which may overlap. */
#pragma once

#include "raster/features/shapes.h"
#include "raster/image.h"

/* Of the pixels that hold a finite value. Without any, the count is 0 and the rest NaN. */
typedef struct {
    double count, mean;
    double deviation; /* of the population: the divisor is the count */
    double minimum, median, maximum;
} NadirBandStatistics;

typedef struct {
    double pixels, km2;
} NadirExtent;

typedef struct {
    NadirExtent total; /* within the image, with data or without */
    NadirExtent valid; /* of the band that has least data, bad and empty ones aside */
} NadirZone;

/* Plain data. On a class map each zone has an extent for each class of the legend, and else
 * statistics for each band. */
typedef struct {
    gint64 count, part_count, has_classes;
} NadirZones;

/* The result belongs to the run. An `only` of -1 takes all the shapes. */
const NadirZones *nadir_zones_measure(NadirRun *run, const NadirImage *image,
                                      const NadirShapes *shapes, int only, GError **error);
size_t nadir_zones_size(const NadirZones *zones);

NadirZone *nadir_zones_at(const NadirZones *zones, gint64 index);
static inline NadirBandStatistics *nadir_zone_bands(const NadirZone *zone)
{
    return (NadirBandStatistics *)(zone + 1);
}

static inline NadirExtent *nadir_zone_classes(const NadirZone *zone)
{
    return (NadirExtent *)(zone + 1);
}
