#include "engine/pool.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
    ALIGNMENT = 64,
    HUGE_PAGE = 2 << 20,
    MIN_HOST_SLAB = 32 << 20,
};

struct NadirBuffer {
    NadirPool *pool;
    void *data;
    size_t size;
    gatomicrefcount references;
    GList by_age, by_size; /* while idle */
};

struct NadirPool {
    NadirAllocator allocator; /* unless there is a heap */
    NadirHeap *heap;
    size_t idle_limit;

    GMutex lock;
    size_t idle_bytes;
    GQueue idle;            /* newest first */
    GHashTable *free_lists; /* size → GQueue, newest first: those are still in the CPU's caches */
};

NadirPool *nadir_pool_new(NadirAllocator allocator, size_t idle_limit)
{
    NadirPool *pool = g_atomic_rc_box_new0(NadirPool);
    pool->allocator = allocator;
    pool->idle_limit = idle_limit;
    g_mutex_init(&pool->lock);
    pool->free_lists = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return pool;
}

NadirPool *nadir_pool_new_on_heap(NadirHeap *heap, size_t idle_limit)
{
    NadirPool *pool = nadir_pool_new((NadirAllocator){0}, idle_limit);
    pool->heap = heap;
    return pool;
}

#ifdef __SANITIZE_ADDRESS__

static void *allocate_host(size_t size)
{
    return aligned_alloc(ALIGNMENT, size);
}

NadirPool *nadir_pool_new_host(size_t idle_limit)
{
    return nadir_pool_new((NadirAllocator){.allocate = allocate_host, .release = free}, idle_limit);
}

#else

/* Touching small pages for the first time takes several times as long. */
static void *allocate_host(size_t size)
{
    void *slab = NULL;
    if (posix_memalign(&slab, HUGE_PAGE, size) == 0)
        madvise(slab, size, MADV_HUGEPAGE);
    return slab;
}

NadirPool *nadir_pool_new_host(size_t idle_limit)
{
    NadirAllocator allocator = {.allocate = allocate_host, .release = free};
    return nadir_pool_new_on_heap(nadir_heap_new(allocator, MIN_HOST_SLAB, SIZE_MAX), idle_limit);
}

#endif

void nadir_pool_reserve(NadirPool *pool, size_t size)
{
    if (pool->heap != NULL)
        nadir_heap_reserve(pool->heap, size);
}

static GQueue *find_free_list(NadirPool *pool, size_t size)
{
    GQueue *free_list = g_hash_table_lookup(pool->free_lists, GSIZE_TO_POINTER(size));
    if (free_list == NULL) {
        free_list = g_new0(GQueue, 1);
        g_hash_table_insert(pool->free_lists, GSIZE_TO_POINTER(size), free_list);
    }
    return free_list;
}

static NadirBuffer *take_idle(NadirPool *pool, NadirBuffer *buffer)
{
    if (buffer != NULL) {
        g_queue_unlink(&pool->idle, &buffer->by_age);
        g_queue_unlink(find_free_list(pool, buffer->size), &buffer->by_size);
        pool->idle_bytes -= buffer->size;
    }
    return buffer;
}

static NadirBuffer *take_excess(NadirPool *pool, size_t limit)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pool->lock);
    return pool->idle_bytes > limit ? take_idle(pool, g_queue_peek_tail(&pool->idle)) : NULL;
}

static void trim(NadirPool *pool, size_t limit)
{
    NadirBuffer *oldest = take_excess(pool, limit);
    while (oldest != NULL) {
        if (pool->heap != NULL)
            nadir_heap_give_back(pool->heap, oldest->data, oldest->size);
        else
            pool->allocator.release(oldest->data);
        g_free(oldest);
        oldest = take_excess(pool, limit);
    }
}

static void clear_pool(gpointer data)
{
    NadirPool *pool = data;
    trim(pool, 0);
    g_clear_pointer(&pool->heap, nadir_heap_free);
    g_hash_table_unref(pool->free_lists);
    g_mutex_clear(&pool->lock);
}

void nadir_pool_unref(NadirPool *pool)
{
    g_atomic_rc_box_release_full(pool, clear_pool);
}

/* Eight sizes to a doubling: few enough to be reused, and close enough to waste little. */
static size_t round_size(size_t size)
{
    size_t step = MAX(((size_t)1 << g_bit_storage(size)) / 16, (size_t)ALIGNMENT);
    return (MAX(size, 1) + step - 1) / step * step;
}

static void *allocate(NadirPool *pool, size_t size)
{
    return pool->heap != NULL ? nadir_heap_take(pool->heap, size) : pool->allocator.allocate(size);
}

static NadirBuffer *allocate_buffer(NadirPool *pool, size_t size)
{
    void *data = allocate(pool, size);
    if (data == NULL) {
        trim(pool, 0);
        data = allocate(pool, size);
    }
    if (data == NULL)
        return NULL;
    NadirBuffer *buffer = g_new(NadirBuffer, 1);
    *buffer = (NadirBuffer){
        .pool = pool, .data = data, .size = size, .by_age.data = buffer, .by_size.data = buffer};
    return buffer;
}

NadirBuffer *nadir_pool_take(NadirPool *pool, size_t size)
{
    size = round_size(size);
    g_mutex_lock(&pool->lock);
    NadirBuffer *buffer = take_idle(pool, g_queue_peek_head(find_free_list(pool, size)));
    g_mutex_unlock(&pool->lock);

    if (buffer == NULL)
        buffer = allocate_buffer(pool, size);
    if (buffer != NULL) {
        g_atomic_ref_count_init(&buffer->references);
        buffer->pool = g_atomic_rc_box_acquire(pool);
    }
    return buffer;
}

void *nadir_buffer_data(const NadirBuffer *buffer)
{
    return buffer->data;
}

size_t nadir_buffer_size(const NadirBuffer *buffer)
{
    return buffer->size;
}

void nadir_buffer_unref(NadirBuffer *buffer)
{
    if (!g_atomic_ref_count_dec(&buffer->references))
        return;
    NadirPool *pool = buffer->pool;
    g_mutex_lock(&pool->lock);
    g_queue_push_head_link(&pool->idle, &buffer->by_age);
    g_queue_push_head_link(find_free_list(pool, buffer->size), &buffer->by_size);
    pool->idle_bytes += buffer->size;
    g_mutex_unlock(&pool->lock);

    trim(pool, pool->idle_limit);
    nadir_pool_unref(pool);
}

size_t nadir_plane_pitch(const NadirPlane *plane)
{
    size_t row_bytes = (size_t)plane->area.width * nadir_sample_size(plane->encoding.type);
    return (row_bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

NadirPlane nadir_plane_view(const NadirPlane *plane, NadirRect area)
{
    NadirPlane view = *plane;
    view.data = nadir_plane_at(plane, area.x, area.y);
    view.area = area;
    g_atomic_ref_count_inc(&view.buffer->references);
    return view;
}

NadirTiledPlane *nadir_tiled_plane_new(int columns, int count)
{
    NadirTiledPlane *tiled = g_new(NadirTiledPlane, 1);
    *tiled =
        (NadirTiledPlane){.columns = columns, .count = count, .blocks = g_new0(NadirPlane, count)};
    return tiled;
}

static void free_tiled_plane(NadirTiledPlane *tiled)
{
    nadir_planes_clear(tiled->blocks, tiled->count);
    g_free(tiled->blocks);
    g_free(tiled);
}

void nadir_planes_clear(NadirPlane *planes, int count)
{
    for (int i = 0; i < count; i++) {
        g_clear_pointer(&planes[i].buffer, nadir_buffer_unref);
        g_clear_pointer(&planes[i].tiled, free_tiled_plane);
    }
}
