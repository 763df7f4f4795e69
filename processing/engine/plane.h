/* A rectangle of one band, in host or device memory. */
#pragma once

#include "base/rect.h"
#include "engine/sample.h"
#include "engine/transfer.h"

typedef struct NadirBuffer NadirBuffer;
typedef struct NadirTiledPlane NadirTiledPlane;

typedef struct {
    char *data;      /* the sample at the corner of `area` */
    ptrdiff_t pitch; /* bytes from row to row */
    NadirRect area;
    int grid_width, grid_height; /* of the whole band: positions beyond it are mirrored */
    NadirEncoding encoding;
    NadirTransfer transfer; /* still to be applied to the samples */
    NadirBuffer *buffer;    /* owns `data`; kernels ignore it */
    NadirTiledPlane *tiled; /* instead of `data`, for an operation that takes tiled planes */
} NadirPlane;

/* The cached blocks under an area, along rows. Reading them where they lie saves a copy, during
 * which the CPU would only wait for memory. */
struct NadirTiledPlane {
    int columns, count;
    NadirPlane *blocks;
};

/* The address of the sample at (x, y) of the band, which must lie in the plane's area. */
NADIR_INLINE void *nadir_plane_at(const NadirPlane *plane, int x, int y)
{
    return plane->data + (y - plane->area.y) * plane->pitch +
           (ptrdiff_t)(x - plane->area.x) * nadir_sample_size(plane->encoding.type);
}
