/* GLib's locks and reference counts are built on futexes and atomics that ThreadSanitizer cannot
 * see. The linker's --wrap sends the engine's calls through here, to tell it what they order. */
#include <glib.h>
#include <sanitizer/tsan_interface.h>

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses)
#define WRAP(name) __typeof__(name) __real_##name, __wrap_##name
WRAP(g_mutex_lock);
WRAP(g_mutex_unlock);
WRAP(g_cond_wait);
WRAP(g_cond_wait_until);
WRAP(g_atomic_ref_count_dec);
WRAP(g_atomic_rc_box_release_full);
WRAP(g_bytes_unref);
WRAP(g_bytes_new_with_free_func);
WRAP(g_thread_pool_new);
WRAP(g_thread_pool_push);

void __wrap_g_mutex_lock(GMutex *mutex)
{
    __real_g_mutex_lock(mutex);
    __tsan_acquire(mutex);
}

void __wrap_g_mutex_unlock(GMutex *mutex)
{
    __tsan_release(mutex);
    __real_g_mutex_unlock(mutex);
}

void __wrap_g_cond_wait(GCond *condition, GMutex *mutex)
{
    __tsan_release(mutex);
    __real_g_cond_wait(condition, mutex);
    __tsan_acquire(mutex);
}

gboolean __wrap_g_cond_wait_until(GCond *condition, GMutex *mutex, gint64 end)
{
    __tsan_release(mutex);
    gboolean signalled = __real_g_cond_wait_until(condition, mutex, end);
    __tsan_acquire(mutex);
    return signalled;
}

gboolean __wrap_g_atomic_ref_count_dec(gatomicrefcount *count)
{
    __tsan_release(count);
    gboolean was_last = __real_g_atomic_ref_count_dec(count);
    if (was_last)
        __tsan_acquire(count);
    return was_last;
}

static _Thread_local GDestroyNotify clear_box;

static void clear_after_other_owners(gpointer box)
{
    __tsan_acquire(box);
    if (clear_box != NULL)
        clear_box(box);
}

void __wrap_g_atomic_rc_box_release_full(gpointer box, GDestroyNotify clear)
{
    __tsan_release(box);
    clear_box = clear;
    __real_g_atomic_rc_box_release_full(box, clear_after_other_owners);
}

typedef struct {
    GBytes *bytes;
    GDestroyNotify destroy;
    gpointer data;
} Contents;

static void destroy_after_other_owners(gpointer data)
{
    Contents *contents = data;
    __tsan_acquire(contents->bytes);
    contents->destroy(contents->data);
    g_free(contents);
}

GBytes *__wrap_g_bytes_new_with_free_func(gconstpointer start, gsize size, GDestroyNotify destroy,
                                          gpointer data)
{
    Contents *contents = g_new(Contents, 1);
    *contents = (Contents){.bytes = __real_g_bytes_new_with_free_func(
                               start, size, destroy_after_other_owners, contents),
                           .destroy = destroy,
                           .data = data};
    return contents->bytes;
}

void __wrap_g_bytes_unref(GBytes *bytes)
{
    if (bytes != NULL)
        __tsan_release(bytes);
    __real_g_bytes_unref(bytes);
}

/* The engine has one kind of pool, whose function takes no data of its own. */
static void run_after_push(gpointer item, gpointer function)
{
    __tsan_acquire(item);
    ((GFunc)function)(item, NULL);
}

GThreadPool *__wrap_g_thread_pool_new(GFunc function, gpointer data, int count, gboolean exclusive,
                                      GError **error)
{
    g_assert(data == NULL);
    return __real_g_thread_pool_new(run_after_push, function, count, exclusive, error);
}

gboolean __wrap_g_thread_pool_push(GThreadPool *pool, gpointer item, GError **error)
{
    __tsan_release(item);
    return __real_g_thread_pool_push(pool, item, error);
}
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
