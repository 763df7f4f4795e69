#include "base/error.h"
#include "base/text.h"
#include "source/location-kind.h"

#include <sys/resource.h>

enum {
    MAX_READ_BYTES = 2 << 20, /* between two looks at the cancellable */
    PAGE_BYTES = 64 << 10,
    MAX_PAGES = 16, /* of a remote file */
    MAX_TEXT_MIB = 4,
    MAX_TABLE_MIB = 32,
};

/* Reference-counted. */
typedef struct {
    guint number;
    char *root;
    const NadirLocationKind *kind;
    void *volume;
    GDestroyNotify free_volume;
} Mount;

/* What an address leads to. */
typedef struct {
    Mount *mount; /* NULL for a local file */
    const NadirLocationKind *kind;
    void *volume;
    const char *name;
} Target;

typedef struct {
    gint64 offset;
    char *bytes;
} Page;

typedef struct {
    NadirLocation public;
    NadirByteSource byte_source;
    Mount *mount;
    const NadirLocationKind *kind;
    void *handle;

    /* Headers are parsed in many small reads, and again by each thread's decoder. So the first
     * pages of a remote file that small reads touch are kept. */
    GMutex page_lock;
    Page pages[MAX_PAGES];
    int page_count;
} OpenFile;

/* GDAL's drivers do not try to open a name that begins with /vsi by themselves. */
static const char mount_prefix[] = "/vsinadir/";

static GMutex mount_lock;
static GHashTable *mounts; /* by the number that follows the prefix */

static void clear_mount(gpointer data)
{
    Mount *mount = data;
    if (mount->free_volume != NULL)
        mount->free_volume(mount->volume);
    g_free(mount->root);
}

static void unref_mount(Mount *mount)
{
    g_atomic_rc_box_release_full(mount, clear_mount);
}

static void unmount(gpointer mount)
{
    g_mutex_lock(&mount_lock);
    g_hash_table_remove(mounts, GUINT_TO_POINTER(((Mount *)mount)->number));
    g_mutex_unlock(&mount_lock);
    unref_mount(mount);
}

const char *nadir_location_mount(NadirArena *arena, const char *name, const NadirLocationKind *kind,
                                 void *volume, GDestroyNotify free_volume)
{
    static guint count;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mount_lock);
    count++;
    Mount *mount = g_atomic_rc_box_new(Mount);
    *mount = (Mount){.number = count,
                     .root = g_strdup_printf("%s%u/%s", mount_prefix, count, name),
                     .kind = kind,
                     .volume = volume,
                     .free_volume = free_volume};
    if (mounts == NULL)
        mounts = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(mounts, GUINT_TO_POINTER(count), mount);
    nadir_arena_keep(arena, mount, unmount);
    return mount->root;
}

static void clear_target(Target *target)
{
    g_clear_pointer(&target->mount, unref_mount);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Target, clear_target)

static Target resolve(const char *address)
{
    Target local = {.kind = &nadir_local_file_kind, .name = address};
    if (!g_str_has_prefix(address, mount_prefix))
        return local;

    guint number = (guint)g_ascii_strtoull(address + strlen(mount_prefix), NULL, 10);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mount_lock);
    Mount *mount = mounts != NULL ? g_hash_table_lookup(mounts, GUINT_TO_POINTER(number)) : NULL;
    if (mount == NULL || !g_str_has_prefix(address, mount->root))
        return local;
    const char *rest = address + strlen(mount->root);
    if (*rest != '\0' && *rest != '/')
        return local;
    return (Target){.mount = g_atomic_rc_box_acquire(mount),
                    .kind = mount->kind,
                    .volume = mount->volume,
                    .name = rest + strspn(rest, "/")};
}

NadirLocationInfo nadir_location_query(const char *address)
{
    g_auto(Target) target = resolve(address);
    return target.kind->query(target.volume, target.name);
}

gboolean nadir_location_exists(const char *address)
{
    return nadir_location_query(address).type != NADIR_LOCATION_MISSING;
}

gboolean nadir_location_is_file(const char *address)
{
    return nadir_location_query(address).type == NADIR_LOCATION_FILE;
}

gboolean nadir_location_is_folder(const char *address)
{
    return nadir_location_query(address).type == NADIR_LOCATION_FOLDER;
}

GPtrArray *nadir_location_list_names(const char *folder, guint limit, GError **error)
{
    g_auto(Target) target = resolve(folder);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (!target.kind->list(target.volume, target.name, limit, names, error))
        return NULL;
    return g_steal_pointer(&names);
}

static int compare_addresses(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *nadir_location_list(const char *folder)
{
    GPtrArray *addresses = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) names = nadir_location_list_names(folder, G_MAXUINT, NULL);
    for (guint i = 0; names != NULL && i < names->len; i++) {
        const char *name = names->pdata[i];
        if (name[0] != '.')
            g_ptr_array_add(addresses, g_build_filename(folder, name, NULL));
    }
    g_ptr_array_sort(addresses, compare_addresses);
    return addresses;
}

char *nadir_location_local_path(const char *address)
{
    g_auto(Target) target = resolve(address);
    if (target.kind->local_path == NULL)
        return NULL;
    return target.kind->local_path(target.volume, target.name);
}

gboolean nadir_check_not_cancelled(GError **error)
{
    return !g_cancellable_set_error_if_cancelled(g_cancellable_get_current(), error);
}

static gboolean read_directly(const OpenFile *file, NadirByteRange range, char *bytes,
                              GError **error)
{
    for (size_t done = 0; done < range.size; done += MAX_READ_BYTES) {
        NadirByteRange piece = {range.offset + (gint64)done,
                                MIN(range.size - done, MAX_READ_BYTES)};
        if (!nadir_check_not_cancelled(error) ||
            !file->kind->read(file->handle, piece, bytes + done, error))
            return FALSE;
    }
    return TRUE;
}

static const OpenFile *file_of(const NadirByteSource *source)
{
    return (const void *)((const char *)source - offsetof(OpenFile, byte_source));
}

static gboolean is_cached(const NadirByteSource *source, NadirByteRange range)
{
    const OpenFile *file = file_of(source);
    return file->kind->is_cached != NULL && file->kind->is_cached(file->handle, range);
}

static gboolean read_for_io_pool(const NadirByteSource *source, NadirByteRange range, void *bytes,
                                 GError **error)
{
    const OpenFile *file = file_of(source);
    return nadir_location_check_size(&file->public, (guint64)range.offset + range.size, error) &&
           read_directly(file, range, bytes, error);
}

static void close_file(gpointer data)
{
    OpenFile *file = data;
    if (file->handle != NULL && file->kind->close != NULL)
        file->kind->close(file->handle);
    g_clear_pointer(&file->mount, unref_mount);
    for (int i = 0; i < file->page_count; i++)
        g_free(file->pages[i].bytes);
    g_mutex_clear(&file->page_lock);
    g_free(file);
}

const NadirLocation *nadir_location_open(NadirArena *arena, const char *address, GError **error)
{
    Target target = resolve(address);
    OpenFile *file = g_new(OpenFile, 1);
    *file = (OpenFile){.public.address = nadir_arena_string(arena, address),
                       .byte_source.read = read_for_io_pool,
                       .mount = target.mount,
                       .kind = target.kind};
    if (target.kind->is_cached != NULL)
        file->byte_source.is_cached = is_cached;
    g_mutex_init(&file->page_lock);
    nadir_arena_keep(arena, file, close_file);
    file->handle = target.kind->open(target.volume, target.name, &file->public, error);
    return file->handle != NULL ? &file->public : NULL;
}

gboolean nadir_location_check_size(const NadirLocation *file, guint64 needed, GError **error)
{
    if (needed <= (guint64)file->size)
        return TRUE;
    return nadir_fail_file(error, file->address,
                           _("The file is truncated: it has %lld bytes, and its pixels need %llu."),
                           (long long)file->size, (unsigned long long)needed);
}

gboolean nadir_location_check_unchanged(const NadirLocation *file, GError **error)
{
    const OpenFile *self = (const OpenFile *)file;
    return self->kind->check_unchanged == NULL || self->kind->check_unchanged(self->handle, error);
}

gboolean nadir_location_fail_changed(const NadirLocation *file, GError **error)
{
    return nadir_fail_file(error, file->address,
                           _("It has changed since it was opened. Open it again."));
}

/* Copies a range if its page is kept. Otherwise it tells whether another page could be. */
static gboolean copy_from_page(OpenFile *file, NadirByteRange range, char *bytes,
                               gboolean *has_room)
{
    gint64 start = range.offset % PAGE_BYTES;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->page_lock);
    for (int i = 0; i < file->page_count; i++) {
        if (file->pages[i].offset == range.offset - start) {
            memcpy(bytes, file->pages[i].bytes + start, range.size);
            return TRUE;
        }
    }
    *has_room = file->page_count < MAX_PAGES;
    return FALSE;
}

static gboolean read_within_page(OpenFile *file, NadirByteRange range, char *bytes, GError **error)
{
    gboolean has_room = FALSE;
    if (copy_from_page(file, range, bytes, &has_room))
        return TRUE;
    if (!has_room)
        return read_directly(file, range, bytes, error);

    gint64 offset = range.offset / PAGE_BYTES * PAGE_BYTES;
    NadirByteRange whole = {offset, MIN(PAGE_BYTES, file->public.size - offset)};
    g_autofree char *page = g_malloc(whole.size);
    if (!read_directly(file, whole, page, error))
        return FALSE;
    memcpy(bytes, page + (range.offset - offset), range.size);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->page_lock);
    if (file->page_count < MAX_PAGES)
        file->pages[file->page_count++] = (Page){offset, g_steal_pointer(&page)};
    return TRUE;
}

/* A range of at most a page's size lies in one page or in two. */
static gboolean read_through_pages(OpenFile *file, NadirByteRange range, char *bytes,
                                   GError **error)
{
    NadirByteRange head = {range.offset,
                           MIN(range.size, (size_t)(PAGE_BYTES - range.offset % PAGE_BYTES))};
    NadirByteRange tail = {range.offset + (gint64)head.size, range.size - head.size};
    return read_within_page(file, head, bytes, error) &&
           (tail.size == 0 || read_within_page(file, tail, bytes + head.size, error));
}

/* A page around bytes that are at hand might take a request, which a job that is run again must not
 * make. */
static gboolean is_worth_a_page(const OpenFile *file, NadirByteRange range)
{
    return file->kind->is_remote && range.size <= PAGE_BYTES &&
           !is_cached(&file->byte_source, range);
}

gboolean nadir_location_read(const NadirLocation *file, gint64 offset, void *bytes, size_t size,
                             GError **error)
{
    OpenFile *self = (OpenFile *)file;
    NadirByteRange range = {offset, size};
    if (!nadir_check_not_cancelled(error) ||
        !nadir_location_check_size(file, (guint64)offset + size, error))
        return FALSE;
    if (size == 0)
        return TRUE;

    const void *prefetched = nadir_io_find_prefetched(&self->byte_source, range);
    if (prefetched != NULL) {
        memcpy(bytes, prefetched, size);
        return TRUE;
    }
    if (is_worth_a_page(self, range))
        return read_through_pages(self, range, bytes, error);
    return read_directly(self, range, bytes, error);
}

gboolean nadir_location_read_rows(const NadirLocation *file, NadirFileRows from, char *const *rows,
                                  GError **error)
{
    const OpenFile *self = (const OpenFile *)file;
    NadirByteRange first_row = {from.offset, from.row_bytes};
    if (self->kind->read_scattered == NULL ||
        nadir_io_find_prefetched(&self->byte_source, first_row) != NULL) {
        for (int i = 0; i < from.count; i++)
            if (!nadir_location_read(file, from.offset + (gint64)(i * from.pitch), rows[i],
                                     from.row_bytes, error))
                return FALSE;
        return TRUE;
    }

    if (from.count == 0 || from.row_bytes == 0)
        return TRUE;
    guint64 end = from.offset + (from.count - 1) * from.pitch + from.row_bytes;
    return nadir_check_not_cancelled(error) && nadir_location_check_size(file, end, error) &&
           self->kind->read_scattered(self->handle, from, rows, error);
}

const NadirByteSource *nadir_location_slow_source(const NadirLocation *file)
{
    const OpenFile *self = (const OpenFile *)file;
    const NadirLocationKind *kind = self->kind;
    gboolean is_slow = kind->is_remote || (kind->is_slow != NULL && kind->is_slow(self->handle));
    return is_slow ? &self->byte_source : NULL;
}

static gboolean check_text_size(const char *address, NadirLocationInfo info, int limit_mib,
                                GError **error)
{
    if (info.type == NADIR_LOCATION_MISSING)
        return nadir_fail_file(error, address, "%s.", g_strerror(info.error_number));
    if (info.type != NADIR_LOCATION_FILE || info.size > (gint64)limit_mib << 20)
        return nadir_fail_file(
            error, address, _("A text file within the limit of %d MiB was expected."), limit_mib);
    return TRUE;
}

static char *load_text(const char *address, int limit_mib, GError **error)
{
    NadirLocationInfo info = nadir_location_query(address);
    if (!check_text_size(address, info, limit_mib, error))
        return NULL;
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirLocation *file = nadir_location_open(arena, address, error);
    if (file == NULL)
        return NULL;
    if (file->size != info.size) {
        nadir_location_fail_changed(file, error);
        return NULL;
    }
    char *bytes = nadir_arena_alloc(arena, char, file->size + 1);
    if (!nadir_location_read(file, 0, bytes, file->size, error))
        return NULL;
    return nadir_text_decode(bytes, file->size, address, error);
}

char *nadir_location_load_text(const char *address, GError **error)
{
    return load_text(address, MAX_TEXT_MIB, error);
}

char *nadir_location_load_table(const char *address, GError **error)
{
    return load_text(address, MAX_TABLE_MIB, error);
}

guint nadir_descriptor_allowance(guint wanted)
{
    const rlim_t ample = 256;
    static gsize available;
    if (g_once_init_enter(&available)) {
        struct rlimit limit = {.rlim_cur = ample};
        getrlimit(RLIMIT_NOFILE, &limit);
        g_once_init_leave(&available, CLAMP(limit.rlim_cur, 1, ample));
    }
    return (guint)MAX(wanted * available / ample, 1);
}
