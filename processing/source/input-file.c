#include "source/input-file.h"

#include "base/error.h"
#include "base/temporary-file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>

enum {
    PARTS_AT_ONCE = 512,
    MOST_IDLE = 64,     /* descriptors that nobody is reading from */
    MOST_NAMELESS = 48, /* that must stay open; further ones move into a shared file */
};

typedef struct {
    NadirInputFile public;
    dev_t device;
    ino_t inode;
    gboolean is_nameless;
    NadirTemporaryPart copy;

    /* Under the lock */
    int descriptor, readers;
    GList idle_link;
} File;

static GMutex lock;
static GQueue idle; /* the longest unused first */
static int nameless_count;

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

static gint64 time_of(const struct stat *status)
{
    return (gint64)((guint64)status->st_mtim.tv_sec * 1000000000 + status->st_mtim.tv_nsec);
}

static gboolean fail_changed(const File *file, GError **error)
{
    return nadir_fail_file(error, file->public.path,
                           _("It has changed since it was opened. Open it again."));
}

static gboolean check_identity(const File *file, int descriptor, GError **error)
{
    struct stat status;
    if (file->is_nameless)
        return TRUE;
    if (fstat(descriptor, &status) != 0)
        return nadir_fail_file(error, file->public.path, "%s.", g_strerror(errno));
    if (status.st_size < file->public.size && status.st_ino == file->inode)
        return nadir_fail_file(error, file->public.path,
                               _("The file has been cut short since it was opened."));
    return (status.st_dev == file->device && status.st_ino == file->inode &&
            status.st_size == file->public.size && time_of(&status) == file->public.modified) ||
           fail_changed(file, error);
}

/* Without O_NONBLOCK a named pipe would hang here. */
static int open_path(const char *path, GError **error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        nadir_set_file_error(error, path, "%s.", g_strerror(errno));
    return descriptor;
}

/* A descriptor that stays open until `let_go`, or -1. */
static int take(File *file, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (file->descriptor < 0)
        file->descriptor = open_path(file->public.path, error);
    else if (file->readers == 0)
        g_queue_unlink(&idle, &file->idle_link);
    file->readers += file->descriptor >= 0;
    return file->descriptor;
}

static void let_go(File *file)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (--file->readers == 0)
        g_queue_push_tail_link(&idle, &file->idle_link);
    if (idle.length > nadir_descriptor_allowance(MOST_IDLE)) {
        File *oldest = g_queue_pop_head_link(&idle)->data;
        close(oldest->descriptor);
        oldest->descriptor = -1;
    }
}

static void close_file(gpointer data)
{
    File *file = data;
    g_mutex_lock(&lock);
    if (file->descriptor >= 0 && file->readers == 0)
        g_queue_unlink(&idle, &file->idle_link);
    nameless_count -= file->is_nameless;
    g_mutex_unlock(&lock);
    if (file->descriptor >= 0 && file->copy.size == 0)
        close(file->descriptor);
    nadir_temporary_release(&file->copy);
    g_free(file);
}

static gboolean move_to_shared_file(File *file, GError **error)
{
    const gint64 piece = 1 << 20;
    NadirTemporaryPart copy = {0};
    g_autofree char *bytes = g_malloc(piece);
    gboolean done = nadir_temporary_reserve(&copy, file->public.size, error);
    for (gint64 at = 0; done && at < file->public.size; at += piece) {
        size_t size = MIN(piece, file->public.size - at);
        done = nadir_temporary_read(file->descriptor, at, bytes, size, error) &&
               nadir_temporary_write(copy.descriptor, copy.start + at, bytes, size, error);
    }
    if (!done) {
        nadir_temporary_release(&copy);
        return FALSE;
    }
    close(file->descriptor);
    file->descriptor = copy.descriptor;
    file->copy = copy;
    return TRUE;
}

/* A file without a name keeps its first reader for good. */
static gboolean hold_nameless(File *file, GError **error)
{
    g_mutex_lock(&lock);
    file->is_nameless = TRUE;
    gboolean is_crowded = (guint)++nameless_count > nadir_descriptor_allowance(MOST_NAMELESS);
    g_mutex_unlock(&lock);
    return !is_crowded || move_to_shared_file(file, error);
}

const NadirInputFile *nadir_input_file_open(NadirArena *arena, const char *path, GError **error)
{
    int descriptor = open_path(path, error);
    if (descriptor < 0)
        return NULL;
    File *file = nadir_arena_keep(arena, g_new(File, 1), close_file);
    struct stat status = {0};
    gboolean is_regular = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    *file = (File){.public = {nadir_arena_string(arena, path), status.st_size, time_of(&status)},
                   .device = status.st_dev,
                   .inode = status.st_ino,
                   .descriptor = descriptor,
                   .readers = 1,
                   .idle_link.data = file};
    if (is_regular && status.st_nlink == 0)
        return hold_nameless(file, error) ? &file->public : NULL;
    let_go(file);
    if (is_regular)
        return &file->public;
    nadir_set_file_error(error, path, _("This is not an ordinary file."));
    return NULL;
}

gboolean nadir_input_file_check_size(const NadirInputFile *file, guint64 needed, GError **error)
{
    if (needed <= (guint64)file->size)
        return TRUE;
    return nadir_fail_file(error, file->path,
                           _("The file is truncated: it has %lld bytes, and its pixels need %llu."),
                           (long long)file->size, (unsigned long long)needed);
}

gboolean nadir_input_file_check_unchanged(const NadirInputFile *file, GError **error)
{
    const File *self = (const File *)file;
    int descriptor = self->is_nameless ? -1 : open_path(file->path, error);
    if (descriptor < 0)
        return self->is_nameless;
    gboolean is_same = check_identity(self, descriptor, error);
    close(descriptor);
    return is_same;
}

static size_t count_bytes(NadirFileRows rows)
{
    return rows.count > 0 ? (rows.count - 1) * rows.pitch + rows.row_bytes : 0;
}

static gboolean read_rows(const File *file, int descriptor, NadirFileRows from, char *const *rows,
                          GError **error)
{
    const int most_parts = from.pitch == from.row_bytes ? PARTS_AT_ONCE : 1;
    for (size_t done = 0, size = from.pitch > 0 ? count_bytes(from) : 0; done < size;) {
        if (done % from.pitch >= from.row_bytes)
            done += from.pitch - done % from.pitch;
        struct iovec parts[PARTS_AT_ONCE];
        int count = 0;
        for (size_t at = done; at < size && count < most_parts;) {
            const size_t column = at % from.pitch;
            parts[count] = (struct iovec){rows[at / from.pitch] + column, from.row_bytes - column};
            at += parts[count++].iov_len;
        }
        ssize_t more =
            preadv(descriptor, parts, count, file->copy.start + from.offset + (gint64)done);
        if (more < 0 && errno != EINTR)
            return nadir_fail_file(error, file->public.path, "%s.", g_strerror(errno));
        if (more == 0)
            return check_identity(file, descriptor, error) && fail_changed(file, error);
        done += MAX(more, 0);
    }
    return check_identity(file, descriptor, error);
}

gboolean nadir_input_file_read_rows(const NadirInputFile *file, NadirFileRows from,
                                    char *const *rows, GError **error)
{
    File *self = (File *)file;
    int descriptor =
        nadir_input_file_check_size(file, (guint64)from.offset + count_bytes(from), error)
            ? take(self, error)
            : -1;
    if (descriptor < 0)
        return FALSE;
    gboolean done = read_rows(self, descriptor, from, rows, error);
    let_go(self);
    return done;
}

gboolean nadir_input_file_read(const NadirInputFile *file, gint64 offset, void *bytes, size_t size,
                               GError **error)
{
    return nadir_input_file_read_rows(
        file, (NadirFileRows){.offset = offset, .row_bytes = size, .pitch = size, .count = 1},
        (char *[]){bytes}, error);
}

char *nadir_input_file_locate(const NadirInputFile *file)
{
    const File *self = (const File *)file;
    if (self->copy.size > 0)
        return g_strdup_printf("/vsisubfile/%lld_%lld,/proc/self/fd/%d",
                               (long long)self->copy.start, (long long)file->size,
                               self->descriptor);
    return self->is_nameless ? g_strdup_printf("/proc/self/fd/%d", self->descriptor)
                             : g_strdup(file->path);
}
