#include "engine/backend.h"

#include "base/error.h"

static const size_t idle_pinned_bytes = (size_t)128 << 20, min_slab = (size_t)64 << 20;

typedef struct {
    NadirTask task; /* first, so that a kernel's task leads back here */
    NadirBackend *backend;
    GSList *scratch;
    GError *error;
} Call;

enum {
    CACHE_LINE = 64,
    BYTES_AHEAD = 4096,
    MAX_ROWS_AHEAD = 16,
};

static const size_t max_idle_bytes = (size_t)48 << 20;

/* The cache gets the budget, less what is reserved. */
static NadirBackend *new_backend(const NadirKernel *const *tables, size_t budget, size_t reserved)
{
    NadirBackend *backend = g_new0(NadirBackend, 1);
    backend->budget = budget;
    backend->cache = nadir_cache_new(budget - reserved);
    backend->costs = nadir_cost_table_new();
    backend->spill = nadir_spill_new();
    backend->spilled = nadir_cache_new(0);
    backend->decoded = nadir_cache_new(0);
    backend->kernels = g_hash_table_new(g_str_hash, g_str_equal);
    for (; *tables != NULL; tables++)
        for (const NadirKernel *kernel = *tables; kernel->name != NULL; kernel++)
            g_hash_table_insert(backend->kernels, (gpointer)kernel->name, (gpointer)kernel);
    return backend;
}

NadirBackend *nadir_backend_new_cpu(const NadirKernel *const *kernels, size_t budget)
{
    /* Of a large budget, the heap loses more to fragments than idle buffers take. */
    size_t idle = MIN(budget / 8, max_idle_bytes);
    NadirBackend *backend = new_backend(kernels, budget, MAX(idle, budget / 20));
    backend->pool = nadir_pool_new_host(idle);
    return backend;
}

NadirBackend *nadir_backend_new_device(const NadirDevice *device, size_t memory,
                                       gboolean uses_slabs)
{
    NadirAllocator on_device = {.allocate = device->allocate, .release = device->release};
    NadirAllocator pinned = {.allocate = device->allocate_pinned,
                             .release = device->release_pinned};
    NadirBackend *backend = new_backend(device->kernels, memory / 5 * 3, 0);
    backend->device = device;
    backend->strip_bytes = memory / 10 * 3;
    if (uses_slabs) {
        backend->pool = nadir_pool_new_on_heap(nadir_heap_new(on_device, min_slab, memory), 0);
        backend->pinned = nadir_pool_new_on_heap(nadir_heap_new(pinned, min_slab, SIZE_MAX), 0);
    } else {
        backend->pool = nadir_pool_new(on_device, backend->strip_bytes);
        backend->pinned = nadir_pool_new(pinned, idle_pinned_bytes);
    }
    return backend;
}

void nadir_backend_free(NadirBackend *backend)
{
    nadir_cache_free(backend->cache);
    nadir_cache_free(backend->spilled);
    nadir_cache_free(backend->decoded);
    nadir_spill_free(backend->spill);
    nadir_cost_table_free(backend->costs);
    nadir_pool_unref(backend->pool);
    g_clear_pointer(&backend->pinned, nadir_pool_unref);
    g_hash_table_unref(backend->kernels);
    g_free(backend);
}

void nadir_backend_empty(NadirBackend *backend)
{
    nadir_cache_empty(backend->cache);
    nadir_cache_empty(backend->spilled);
    nadir_cache_empty(backend->decoded);
    nadir_cost_table_clear(backend->costs);
}

NadirBuffer *nadir_backend_allocate(NadirBackend *backend, NadirPool *pool, size_t size,
                                    GError **error)
{
    NadirBuffer *buffer = nadir_pool_take(pool, size);
    while (buffer == NULL && nadir_cache_make_room(backend->cache, MAX(size, backend->budget / 16)))
        buffer = nadir_pool_take(pool, size);
    if (buffer == NULL) {
        g_autofree char *amount = g_format_size(size);
        g_set_error(error, NADIR_ERROR,
                    backend->device != NULL ? NADIR_ERROR_DEVICE_MEMORY : NADIR_ERROR_MEMORY,
                    _("Out of memory: another %s was needed."), amount);
    }
    return buffer;
}

gboolean nadir_backend_allocate_plane(NadirBackend *backend, NadirPool *pool, NadirPlane *plane,
                                      GError **error)
{
    size_t pitch = nadir_plane_pitch(plane);
    plane->buffer = nadir_backend_allocate(backend, pool, pitch * plane->area.height, error);
    if (plane->buffer == NULL)
        return FALSE;
    plane->data = nadir_buffer_data(plane->buffer);
    plane->pitch = (ptrdiff_t)pitch;
    return TRUE;
}

static void prefetch_row(const char *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += CACHE_LINE)
        __builtin_prefetch(bytes + at);
}

void nadir_backend_copy(NadirBackend *backend, const NadirPlane *to, const NadirPlane *from)
{
    NadirRect common = nadir_rect_intersect(to->area, from->area);
    char *target = nadir_plane_at(to, common.x, common.y);
    const char *source = nadir_plane_at(from, common.x, common.y);
    size_t row_bytes = (size_t)common.width * nadir_sample_size(to->encoding.type);

    if (backend->device != NULL) {
        backend->device->copy(target, to->pitch, source, from->pitch, row_bytes, common.height);
        return;
    }
    /* Cached blocks are cold, and the hardware does not foresee the short rows of a halo. */
    int ahead = (int)CLAMP(BYTES_AHEAD / (row_bytes + CACHE_LINE), 1, MAX_ROWS_AHEAD);
    for (int row = -ahead; row < common.height; row++) {
        if (row + ahead < common.height)
            prefetch_row(source + (row + ahead) * from->pitch, MIN(row_bytes, BYTES_AHEAD));
        if (row >= 0)
            memcpy(target + row * to->pitch, source + row * from->pitch, row_bytes);
    }
}

gboolean nadir_backend_finish(NadirBackend *backend, GError **error)
{
    const char *failure = backend->device != NULL ? backend->device->finish() : NULL;
    if (failure != NULL)
        return nadir_fail(error, NADIR_ERROR_DEVICE, "%s.", failure);
    return TRUE;
}

NadirBuffer *nadir_backend_download(NadirBackend *backend, const void *bytes, size_t size,
                                    GError **error)
{
    g_autoptr(NadirBuffer) buffer = nadir_backend_allocate(backend, backend->pinned, size, error);
    if (buffer == NULL)
        return NULL;
    backend->device->copy(nadir_buffer_data(buffer), size, bytes, size, size, 1);
    return nadir_backend_finish(backend, error) ? g_steal_pointer(&buffer) : NULL;
}

static void *give_scratch(const NadirTask *task, size_t size)
{
    Call *call = (Call *)task;
    if (call->error != NULL)
        return NULL;
    NadirBuffer *buffer =
        nadir_backend_allocate(call->backend, call->backend->pool, size, &call->error);
    if (buffer == NULL)
        return NULL;
    call->scratch = g_slist_prepend(call->scratch, buffer);
    return nadir_buffer_data(buffer);
}

gboolean nadir_backend_run(NadirBackend *backend, const char *kernel, const NadirTask *task,
                           GError **error)
{
    const NadirKernel *found = g_hash_table_lookup(backend->kernels, kernel);
    g_assert(found != NULL);
    if (backend->observer.notify != NULL)
        backend->observer.notify(found->name, backend->observer.data);

    Call call = {.task = *task, .backend = backend};
    call.task.scratch = give_scratch;
    found->run(&call.task);
    nadir_backend_finish(backend, call.error == NULL ? &call.error : NULL);
    g_slist_free_full(call.scratch, (GDestroyNotify)nadir_buffer_unref);

    if (call.error != NULL)
        g_propagate_error(error, call.error);
    return call.error == NULL;
}
