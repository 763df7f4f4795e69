/* A smooth but curved transform from the pixels of one raster to positions in another, as planes of
 * offsets from an affine map. The transform is evaluated on an adaptive mesh, and interpolated
 * wherever that is right to 0.003 of its unit. Only the cells that a request touches are computed,
 * and each depends on nothing but its own position. */
#pragma once

#include "engine/node.h"
#include "raster/resample/affine.h"
#include "raster/resample/bounds-maths.h"

typedef struct {
    /* Transforms positions in place, to NaN where there is no result. Pixel centres are whole
     * numbers. Any thread may call it. */
    void (*apply)(const void *data, NadirPosition *positions, int count);
    const void *data;  /* lasts as long as the arena */
    guint64 key;       /* a hash of all that decides the transform */
    int width, height; /* of the raster whose pixels it takes */
    NadirAffine map;   /* from which the offsets count */
} NadirPixelTransform;

typedef struct {
    NadirSignal planes[2]; /* x and y */
    /* Only for planes that depend on other pixels, such as a DEM's: an analysis that gives a
     * NadirOffsetRange for each cell, along rows. */
    const NadirNode *bounds;
} NadirOffsets;

NadirOffsets nadir_offsets_new(NadirArena *arena, const NadirPixelTransform *transform);

/* The range of the offsets in a cell of NADIR_BOUNDS_CELL pixels, counted along rows. `planes` is
 * the node of nadir_offsets_new. Any thread may call it, and it allocates nothing. */
NadirOffsetRange nadir_offsets_range(const NadirNode *planes, int cell_index);
