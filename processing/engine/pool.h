/* Reference-counted buffers. Those that fall idle are used again first, while they are still in the
 * CPU's caches. All of it is thread-safe. A pool lasts until its last buffer is gone. */
#pragma once

#include "engine/heap.h"
#include "engine/plane.h"

typedef struct NadirPool NadirPool;

/* `idle_limit` bounds the bytes that wait for reuse. Each buffer is an allocation of its own, so
 * that tools which watch allocations can find overruns. */
NadirPool *nadir_pool_new(NadirAllocator allocator, size_t idle_limit);
/* The buffers are parts of `heap`, which the pool takes. */
NadirPool *nadir_pool_new_on_heap(NadirHeap *heap, size_t idle_limit);
NadirPool *nadir_pool_new_host(size_t idle_limit);
void nadir_pool_unref(NadirPool *pool);

/* As nadir_heap_reserve, if the pool has a heap. */
void nadir_pool_reserve(NadirPool *pool, size_t size);

/* NULL when memory is short. */
NadirBuffer *nadir_pool_take(NadirPool *pool, size_t size);

void *nadir_buffer_data(const NadirBuffer *buffer);
size_t nadir_buffer_size(const NadirBuffer *buffer);
void nadir_buffer_unref(NadirBuffer *buffer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirBuffer, nadir_buffer_unref)

/* The bytes from row to row that a pool gives a plane of this area and encoding. */
size_t nadir_plane_pitch(const NadirPlane *plane);

/* A new reference to a part of `plane`. */
NadirPlane nadir_plane_view(const NadirPlane *plane, NadirRect area);

/* With zeroed blocks. It goes with the plane that it is given to. */
NadirTiledPlane *nadir_tiled_plane_new(int columns, int count);

/* Drops the planes' references. Zeroed planes are passed over. */
void nadir_planes_clear(NadirPlane *planes, int count);
