#include "engine/pool.h"

#include <stdlib.h>

enum {
    ALIGNMENT = 64
};

struct NadirBuffer {
    NadirPool *pool;
    void *data;
    size_t size;
    gatomicrefcount references;
    GList by_age, by_size; /* while idle */
};

struct NadirPool {
    void *(*allocate)(size_t);
    void (*release)(void *);
    size_t idle_limit;

    GMutex lock;
    size_t idle_bytes;
    GQueue idle;         /* newest first */
    GHashTable *shelves; /* size → GQueue, newest first: those are still in the CPU's caches */
};

NadirPool *nadir_pool_new(void *(*allocate)(size_t), void (*release)(void *), size_t idle_limit)
{
    NadirPool *pool = g_atomic_rc_box_new0(NadirPool);
    pool->allocate = allocate;
    pool->release = release;
    pool->idle_limit = idle_limit;
    g_mutex_init(&pool->lock);
    pool->shelves = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return pool;
}

/* glibc's aligned_alloc cannot reuse the hole that a block of the same size has left, and so loses
 * a fifth of a busy heap. The byte before the buffer says how far it was moved. */
static void *allocate_host(size_t size)
{
    guint8 *block = malloc(size + ALIGNMENT);
    if (block == NULL)
        return NULL;
    guint8 shift = ALIGNMENT - (uintptr_t)block % ALIGNMENT;
    block[shift - 1] = shift;
    return block + shift;
}

static void release_host(void *data)
{
    guint8 *bytes = data;
    free(bytes - bytes[-1]);
}

NadirPool *nadir_pool_new_host(size_t idle_limit)
{
    return nadir_pool_new(allocate_host, release_host, idle_limit);
}

static GQueue *find_shelf(NadirPool *pool, size_t size)
{
    GQueue *shelf = g_hash_table_lookup(pool->shelves, GSIZE_TO_POINTER(size));
    if (shelf == NULL) {
        shelf = g_new0(GQueue, 1);
        g_hash_table_insert(pool->shelves, GSIZE_TO_POINTER(size), shelf);
    }
    return shelf;
}

static NadirBuffer *take_idle(NadirPool *pool, NadirBuffer *buffer)
{
    if (buffer != NULL) {
        g_queue_unlink(&pool->idle, &buffer->by_age);
        g_queue_unlink(find_shelf(pool, buffer->size), &buffer->by_size);
        pool->idle_bytes -= buffer->size;
    }
    return buffer;
}

static void trim(NadirPool *pool, size_t limit)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pool->lock);
    while (pool->idle_bytes > limit) {
        NadirBuffer *oldest = take_idle(pool, g_queue_peek_tail(&pool->idle));
        pool->release(oldest->data);
        g_free(oldest);
    }
}

static void clear_pool(gpointer data)
{
    NadirPool *pool = data;
    trim(pool, 0);
    g_hash_table_unref(pool->shelves);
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

static NadirBuffer *allocate_buffer(NadirPool *pool, size_t size)
{
    void *data = pool->allocate(size);
    if (data == NULL) {
        trim(pool, 0);
        data = pool->allocate(size);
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
    NadirBuffer *buffer = take_idle(pool, g_queue_peek_head(find_shelf(pool, size)));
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
    g_queue_push_head_link(find_shelf(pool, buffer->size), &buffer->by_size);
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

void nadir_planes_clear(NadirPlane *planes, int count)
{
    for (int i = 0; i < count; i++)
        g_clear_pointer(&planes[i].buffer, nadir_buffer_unref);
}
