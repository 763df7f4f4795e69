/* Moves tiles into textures. Those on the GPU go through one buffer that CUDA and OpenGL share,
 * without touching host memory. Every call needs the OpenGL context to be current. */
#pragma once

#include "render/tile-store.h"

/* A zeroed structure is ready for use. */
typedef struct {
    const NadirDevice *device; /* that sharing was tried with */
    unsigned buffer;
    NadirSharedBuffer *shared; /* NULL if that failed */
} NadirTextureFeed;

/* Whether tiles may stay on `device`, which may be NULL. */
gboolean nadir_texture_feed_shares(NadirTextureFeed *feed, const NadirDevice *device);
void nadir_texture_feed_clear(NadirTextureFeed *feed);

/* Gives a texture to every patch's tile: an array with a layer for each channel. */
void nadir_texture_feed_fill(NadirTextureFeed *feed, const GArray *patches);
