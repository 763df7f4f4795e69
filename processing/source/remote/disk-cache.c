/* A key is a folder, and an entry a file that ends with a checksum. Files get their names only when
 * complete. The file "usage" holds the total size, and its lock serialises changes to that. */
#include "source/remote/disk-cache.h"

#include "base/number.h"
#include "base/path.h"
#include "base/temporary-file.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <libdeflate.h>
#include <math.h>
#include <sys/file.h>

enum {
    DEFAULT_LIMIT_MIB = 4096,
    DISK_BLOCK_BYTES = 4096,
    KEY_LETTERS = 64,
};

typedef guint32 Checksum;

typedef struct {
    char *path;
    gint64 bytes;
    gint64 used_ns;
} Entry;

static char *find_root(void)
{
    return g_build_filename(g_get_user_cache_dir(), "nadir", "remote", NULL);
}

static char *find_folder(const char *key)
{
    g_autofree char *root = find_root();
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    return g_build_filename(root, hash, NULL);
}

static gint64 read_limit(void)
{
    double mib = nadir_number_parse(g_getenv("NADIR_CACHE_MIB"));
    return (gint64)(ldexp(mib >= 0 ? fmin(mib, G_MAXINT) : DEFAULT_LIMIT_MIB, 20));
}

static gint64 size_on_disk(gint64 size)
{
    return (size + DISK_BLOCK_BYTES - 1) / DISK_BLOCK_BYTES * DISK_BLOCK_BYTES;
}

/* It covers the key and the name, so that no entry passes for another. */
static Checksum compute_checksum(const char *key, const char *name, const void *bytes, size_t size)
{
    Checksum sum = libdeflate_crc32(0, key, strlen(key));
    sum = libdeflate_crc32(sum, name, strlen(name));
    return size > 0 ? libdeflate_crc32(sum, bytes, size) : sum;
}

static void clear_entry(gpointer entry)
{
    g_free(((Entry *)entry)->path);
}

/* Also those that a killed process left incomplete. Links are not followed. */
static void list_entries(const char *folder, GArray *entries)
{
    GStatBuf status;
    if (g_lstat(folder, &status) != 0 || !S_ISDIR(status.st_mode))
        return;
    g_autoptr(GPtrArray) paths = nadir_folder_list(folder);
    for (guint i = 0; i < paths->len; i++) {
        if (g_lstat(paths->pdata[i], &status) != 0)
            continue;
        Entry entry = {.path = g_strdup(paths->pdata[i]),
                       .bytes = size_on_disk(status.st_size),
                       .used_ns = status.st_mtim.tv_sec * 1000000000LL + status.st_mtim.tv_nsec};
        g_array_append_val(entries, entry);
    }
}

static int compare_uses(gconstpointer a, gconstpointer b)
{
    gint64 first = ((const Entry *)a)->used_ns;
    gint64 second = ((const Entry *)b)->used_ns;
    return (first > second) - (first < second);
}

/* Gives the bytes that are left. */
static gint64 shrink_to(const char *root, gint64 target)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_array_set_clear_func(entries, clear_entry);
    g_autoptr(GPtrArray) folders = nadir_folder_list(root);
    for (guint i = 0; i < folders->len; i++)
        if (strlen(strrchr(folders->pdata[i], '/') + 1) == KEY_LETTERS)
            list_entries(folders->pdata[i], entries);
    g_array_sort(entries, compare_uses);

    gint64 total = 0;
    for (guint i = 0; i < entries->len; i++)
        total += g_array_index(entries, Entry, i).bytes;
    for (guint i = 0; i < entries->len && total > target; i++) {
        const Entry *oldest = &g_array_index(entries, Entry, i);
        g_autofree char *folder = g_path_get_dirname(oldest->path);
        g_unlink(oldest->path);
        g_rmdir(folder);
        total -= oldest->bytes;
    }
    return total;
}

/* Counts more bytes, after making room for them. The total is stored with its complement, so that
 * damage shows. */
static gboolean reserve(int usage, const char *root, gint64 bytes, gint64 limit)
{
    gint64 stored[2] = {0};
    gboolean is_known = pread(usage, stored, sizeof stored, 0) == sizeof stored &&
                        stored[0] == ~stored[1] && stored[0] >= 0;
    gint64 total = stored[0];
    if (!is_known || total > limit - bytes)
        total = shrink_to(root, limit / 5 * 4 - bytes);
    stored[0] = total + bytes;
    stored[1] = ~stored[0];
    return pwrite(usage, stored, sizeof stored, 0) == sizeof stored;
}

static gboolean write_entry(const char *key, const char *name, const void *bytes, size_t size)
{
    g_autofree char *folder = find_folder(key);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *temporary = g_build_filename(folder, "incomplete", NULL);
    g_mkdir(folder, 0700);
    int descriptor = open(temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (descriptor < 0)
        return FALSE;
    Checksum sum = compute_checksum(key, name, bytes, size);
    gboolean is_written = nadir_temporary_write(descriptor, 0, bytes, size, NULL) &&
                          nadir_temporary_write(descriptor, (gint64)size, &sum, sizeof sum, NULL);
    close(descriptor);
    if (is_written && g_rename(temporary, path) == 0)
        return TRUE;
    g_unlink(temporary);
    return FALSE;
}

gboolean nadir_disk_cache_put(const char *key, const char *name, const void *bytes, size_t size)
{
    static GMutex lock; /* so that waiting threads hold no descriptors */
    gint64 limit = read_limit();
    gint64 needed = size_on_disk((gint64)(size + sizeof(Checksum)));
    g_autofree char *root = find_root();
    if (needed > limit / 2 || g_mkdir_with_parents(root, 0700) != 0)
        return FALSE;

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    g_autofree char *usage_path = g_build_filename(root, "usage", NULL);
    int usage = open(usage_path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (usage < 0)
        return FALSE;
    /* Where a file system has no locks, the checksums still keep entries right. */
    flock(usage, LOCK_EX);
    gboolean is_stored = reserve(usage, root, needed, limit) && write_entry(key, name, bytes, size);
    close(usage);
    return is_stored;
}

GBytes *nadir_disk_cache_get(const char *key, const char *name)
{
    g_autofree char *folder = find_folder(key);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &bytes, &size, NULL))
        return NULL;
    if (size >= sizeof(Checksum)) {
        size -= sizeof(Checksum);
        Checksum sum = compute_checksum(key, name, bytes, size);
        if (memcmp(&sum, bytes + size, sizeof sum) == 0) {
            g_utime(path, NULL);
            return g_bytes_new_take(g_steal_pointer(&bytes), size);
        }
    }
    g_unlink(path);
    return NULL;
}

GPtrArray *nadir_disk_cache_list(const char *key)
{
    g_autofree char *folder = find_folder(key);
    GPtrArray *names = nadir_folder_list(folder);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = names->pdata[i];
        names->pdata[i] = g_path_get_basename(path);
    }
    return names;
}
