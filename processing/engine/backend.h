/* A place to compute, the CPU or a GPU: its kernels, its memory and its cache. The evaluator treats
 * both alike. Private to the engine, and thread-safe. */
#pragma once

#include "engine/cache.h"
#include "engine/cost-table.h"
#include "engine/device.h"
#include "engine/pool.h"
#include "engine/spill.h"

#include <stdatomic.h>

typedef struct {
    const NadirDevice *device; /* NULL for the CPU */
    size_t budget;
    GHashTable *kernels;
    NadirKernelObserver observer;
    NadirPool *pool;
    NadirPool *pinned; /* host memory for transfers to and from a device */
    NadirCache *cache;
    NadirCostTable *costs;

    /* On the CPU: the blocks that are kept on disk. */
    NadirSpill *spill;
    NadirCache *spilled;
    NadirCache *decoded; /* see decoded-copies.h */

    /* On a device: what the planes of one strip may take. It shrinks if memory runs out. */
    atomic_size_t strip_bytes;
} NadirBackend;

NadirBackend *nadir_backend_new_cpu(const NadirKernel *const *kernels, size_t budget);
/* It takes at most `memory` bytes. With `uses_slabs` it allocates seldom, and never frees. */
NadirBackend *nadir_backend_new_device(const NadirDevice *device, size_t memory,
                                       gboolean uses_slabs);
void nadir_backend_free(NadirBackend *backend);
void nadir_backend_empty(NadirBackend *backend);

/* `pool` is one of the back end's. */
NadirBuffer *nadir_backend_allocate(NadirBackend *backend, NadirPool *pool, size_t size,
                                    GError **error);
/* Gives memory to a plane whose area and encoding are set. */
gboolean nadir_backend_allocate_plane(NadirBackend *backend, NadirPool *pool, NadirPlane *plane,
                                      GError **error);

/* Copies the samples that the two planes have in common. On a device it is only queued. */
void nadir_backend_copy(NadirBackend *backend, const NadirPlane *to, const NadirPlane *from);
gboolean nadir_backend_finish(NadirBackend *backend, GError **error);

/* Brings bytes from a device through pinned memory, and waits for them. */
NadirBuffer *nadir_backend_download(NadirBackend *backend, const void *bytes, size_t size,
                                    GError **error);

/* Runs a kernel to its end. */
gboolean nadir_backend_run(NadirBackend *backend, const char *kernel, const NadirTask *task,
                           GError **error);
