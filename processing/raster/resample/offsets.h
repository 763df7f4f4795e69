/* A smooth but curved way from the pixels of one raster to positions in another, as planes of
 * offsets from an affine map. The way is asked at few points, and interpolated wherever that is
 * right to 0.003 of its unit. */
#pragma once

#include "engine/node.h"
#include "raster/resample/affine.h"

typedef struct {
    /* In place; NaN where there is none. Any thread may call it. Pixel centres are whole numbers.
     */
    void (*follow)(const void *data, NadirPosition *positions, int count);
    const void *data; /* lasts as long as the arena */
    guint64 key;
    int width, height;
    NadirAffine map;
} NadirWay;

typedef struct {
    NadirSignal planes[2];
    const NadirNode
        *bounds; /* an analysis that gives a NadirOffsetRange for each cell, along rows */
} NadirOffsets;

NadirOffsets nadir_offsets_new(NadirArena *arena, const NadirWay *way);
