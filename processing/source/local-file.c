/* The location kind of plain files. Only some of all open files hold a descriptor at a time. */
#include "base/error.h"
#include "source/location-kind.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>

enum {
    MAX_PARTS = 512, /* of one preadv */
    MAX_IDLE = 64,   /* descriptors that nobody is reading from */
    CACHE_PROBES = 4,
};

typedef struct {
    const NadirLocation *location;
    dev_t device;
    ino_t inode;

    /* Under the lock */
    int descriptor; /* or -1 */
    int readers;
    GList idle_link;

    GOnce cache_probe; /* its value is non-NULL if the page cache lacked the file */
} File;

static GMutex lock;
static GQueue idle; /* the longest unused first */

static gint64 modified_ns(const struct stat *status)
{
    return (gint64)((guint64)status->st_mtim.tv_sec * 1000000000 + status->st_mtim.tv_nsec);
}

static NadirLocationInfo query(void *volume, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return (NadirLocationInfo){.type = NADIR_LOCATION_MISSING, .error_number = errno};
    NadirLocationInfo info = {
        .type = NADIR_LOCATION_SPECIAL, .size = status.st_size, .version = modified_ns(&status)};
    if (S_ISREG(status.st_mode))
        info.type = NADIR_LOCATION_FILE;
    else if (S_ISDIR(status.st_mode))
        info.type = NADIR_LOCATION_FOLDER;
    if (access(path, R_OK) != 0)
        info.error_number = errno;
    return info;
}

static gboolean list(void *volume, const char *path, guint limit, GPtrArray *names, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GDir) folder = g_dir_open(path, 0, &cause);
    if (folder == NULL)
        return nadir_fail(error, NADIR_ERROR_FILE, "%s.", cause->message);
    while (names->len <= limit) {
        const char *name = g_dir_read_name(folder);
        if (name == NULL)
            break;
        g_ptr_array_add(names, g_strdup(name));
    }
    return TRUE;
}

static char *local_path(void *volume, const char *path)
{
    return g_strdup(path);
}

static gboolean fail_with_errno(const NadirLocation *location, GError **error)
{
    return nadir_fail_file(error, location->address, "%s.", g_strerror(errno));
}

static gboolean check_identity(const File *file, int descriptor, GError **error)
{
    const NadirLocation *opened = file->location;
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return fail_with_errno(opened, error);
    if (status.st_size < opened->size && status.st_ino == file->inode)
        return nadir_fail_file(error, opened->address,
                               _("The file has been cut short since it was opened."));
    if (status.st_dev != file->device || status.st_ino != file->inode ||
        status.st_size != opened->size || modified_ns(&status) != opened->version)
        return nadir_location_fail_changed(opened, error);
    return TRUE;
}

/* Without O_NONBLOCK a named pipe would hang here. */
static int open_descriptor(const NadirLocation *location, GError **error)
{
    int descriptor = open(location->address, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        fail_with_errno(location, error);
    return descriptor;
}

/* A descriptor that stays open until it is released, or -1. */
static int acquire_descriptor(File *file, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (file->descriptor < 0)
        file->descriptor = open_descriptor(file->location, error);
    else if (file->readers == 0)
        g_queue_unlink(&idle, &file->idle_link);
    if (file->descriptor >= 0)
        file->readers++;
    return file->descriptor;
}

static void release_descriptor(File *file)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    file->readers--;
    if (file->readers == 0)
        g_queue_push_tail_link(&idle, &file->idle_link);
    if (idle.length > nadir_descriptor_allowance(MAX_IDLE)) {
        File *oldest = g_queue_pop_head_link(&idle)->data;
        close(oldest->descriptor);
        oldest->descriptor = -1;
    }
}

static void *open_file(void *volume, const char *path, NadirLocation *location, GError **error)
{
    int descriptor = open_descriptor(location, error);
    if (descriptor < 0)
        return NULL;
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        close(descriptor);
        nadir_set_file_error(error, path, _("This is not an ordinary file."));
        return NULL;
    }
    location->size = status.st_size;
    location->version = modified_ns(&status);

    File *file = g_new(File, 1);
    *file = (File){.location = location,
                   .device = status.st_dev,
                   .inode = status.st_ino,
                   .descriptor = descriptor,
                   .readers = 1,
                   .idle_link.data = file,
                   .cache_probe = G_ONCE_INIT};
    release_descriptor(file);
    return file;
}

static void close_file(void *handle)
{
    File *file = handle;
    g_mutex_lock(&lock);
    if (file->descriptor >= 0)
        g_queue_unlink(&idle, &file->idle_link);
    g_mutex_unlock(&lock);
    if (file->descriptor >= 0)
        close(file->descriptor);
    g_free(file);
}

/* The path is opened anew, since it may lead to another file by now. */
static gboolean check_unchanged(void *handle, GError **error)
{
    const File *file = handle;
    int descriptor = open_descriptor(file->location, error);
    if (descriptor < 0)
        return FALSE;
    gboolean is_same = check_identity(file, descriptor, error);
    close(descriptor);
    return is_same;
}

/* `done` counts the bytes from the first row's start, with the gaps between rows. */
static gboolean read_rows(const File *file, int descriptor, NadirFileRows from, char *const *rows,
                          GError **error)
{
    const int max_parts = from.pitch == from.row_bytes ? MAX_PARTS : 1;
    const size_t size = (from.count - 1) * from.pitch + from.row_bytes;
    size_t done = 0;
    while (done < size) {
        if (done % from.pitch >= from.row_bytes)
            done += from.pitch - done % from.pitch;
        struct iovec parts[MAX_PARTS];
        int count = 0;
        for (size_t at = done; at < size && count < max_parts; count++) {
            const size_t column = at % from.pitch;
            parts[count] = (struct iovec){rows[at / from.pitch] + column, from.row_bytes - column};
            at += parts[count].iov_len;
        }
        ssize_t more = preadv(descriptor, parts, count, from.offset + (gint64)done);
        if (more < 0 && errno != EINTR)
            return fail_with_errno(file->location, error);
        if (more == 0)
            return check_identity(file, descriptor, error) &&
                   nadir_location_fail_changed(file->location, error);
        done += MAX(more, 0);
    }
    return check_identity(file, descriptor, error);
}

static gboolean read_scattered(void *handle, NadirFileRows from, char *const *rows, GError **error)
{
    File *file = handle;
    int descriptor = acquire_descriptor(file, error);
    if (descriptor < 0)
        return FALSE;
    gboolean done = read_rows(file, descriptor, from, rows, error);
    release_descriptor(file);
    return done;
}

static gboolean read_range(void *handle, NadirByteRange range, void *bytes, GError **error)
{
    NadirFileRows one_row = {
        .offset = range.offset, .row_bytes = range.size, .pitch = range.size, .count = 1};
    return read_scattered(handle, one_row, (char *[]){bytes}, error);
}

/* Asks for a few bytes throughout the file, without waiting for the disk. A file system that
 * cannot be asked in that way counts as quick. */
static gpointer probe_page_cache(gpointer handle)
{
    File *file = handle;
    int descriptor = acquire_descriptor(file, NULL);
    if (descriptor < 0)
        return NULL;
    gboolean is_missing = FALSE;
    for (int i = 1; i <= CACHE_PROBES && !is_missing; i++) {
        char byte;
        struct iovec part = {&byte, 1};
        gint64 offset = file->location->size / (CACHE_PROBES + 1) * i;
        is_missing = preadv2(descriptor, &part, 1, offset, RWF_NOWAIT) < 0 && errno == EAGAIN;
    }
    release_descriptor(file);
    return is_missing ? file : NULL;
}

/* Fetching ahead from the page cache would only add a copy. */
static gboolean is_slow(void *handle)
{
    File *file = handle;
    return g_once(&file->cache_probe, probe_page_cache, file) != NULL;
}

const NadirLocationKind nadir_local_file_kind = {
    .query = query,
    .list = list,
    .open = open_file,
    .read = read_range,
    .close = close_file,
    .check_unchanged = check_unchanged,
    .read_scattered = read_scattered,
    .local_path = local_path,
    .is_slow = is_slow,
};
