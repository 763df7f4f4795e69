/* Reference-counted buffers that are reused instead of freed, since fresh pages and device
 * allocations cost more than most kernels. All of it is thread-safe. A pool lasts until its last
 * buffer is gone. */
#pragma once

#include "core/plane.h"

#include <glib.h>

typedef struct NadirPool NadirPool;

/* `idle_limit` bounds the bytes that wait for reuse. */
NadirPool *nadir_pool_new(void *(*allocate)(size_t), void (*release)(void *), size_t idle_limit);
NadirPool *nadir_pool_new_host(size_t idle_limit);
void nadir_pool_unref(NadirPool *pool);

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

/* Drops the planes' references. Zeroed planes are passed over. */
void nadir_planes_clear(NadirPlane *planes, int count);
