/* Exact statistics of an image's bands over a region. */
#pragma once

#include "engine/engine.h"
#include "measure/region.h"

/* Of the pixels that hold a finite value. Without any, the count and the area are 0 and the rest is
 * NaN. */
typedef struct {
    guint64 count;
    double minimum, maximum, mean;
    double deviation; /* of the population: the divisor is the count */
    double km2;       /* NaN unless the grid is projected */
} NadirBandStatistics;

typedef struct {
    guint64 pixels; /* of the image in the region, with data or without */
    double km2;
    int band_count;
    NadirBandStatistics bands[]; /* the means are the region's spectrum */
} NadirStatistics;

/* Computes only the region's bounds, and caches the answer in the engine. Free it with g_free. */
NadirStatistics *nadir_measure(NadirRun *run, const NadirImage *image, NadirRegion region,
                               GError **error);
