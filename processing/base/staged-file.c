#include "base/staged-file.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

/* The files that have a temporary name, which must be removed if the program ends early. */
static GMutex names_lock;
static GSList *named_files;

static gboolean fail_to_write(const char *path, GError **error)
{
    return nadir_fail_file(error, path, _("It cannot be written: %s."), g_strerror(errno));
}

static char *new_temporary_name(const char *target)
{
    g_autofree char *folder = g_path_get_dirname(target);
    g_autofree char *unique = g_uuid_string_random();
    return g_strdup_printf("%s/.nadir-%s.part", folder, unique);
}

/* A file without a name gets one through /proc. */
static gboolean open_unnamed(NadirStagedFile *file)
{
    g_autofree char *folder = g_path_get_dirname(file->target);
    if (g_file_test("/proc/self/fd", G_FILE_TEST_IS_DIR))
        file->descriptor = g_open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    return file->descriptor >= 0;
}

static gboolean open_named(NadirStagedFile *file, GError **error)
{
    g_autofree char *name = new_temporary_name(file->target);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&names_lock);
    file->descriptor = g_open(name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
    if (file->descriptor < 0)
        return fail_to_write(file->target, error);
    file->temporary = g_steal_pointer(&name);
    named_files = g_slist_prepend(named_files, file);
    return TRUE;
}

/* `existing` is NULL if stat() has just failed on the target. */
static gboolean check_target(const char *target, const GStatBuf *existing, GError **error)
{
    if (existing == NULL && errno != ENOENT)
        return fail_to_write(target, error);
    gboolean is_regular =
        existing != NULL ? S_ISREG(existing->st_mode) : !g_str_has_suffix(target, "/");
    if (!is_regular)
        return nadir_fail_file(error, target,
                               _("It is not an ordinary file, so it is not replaced."));
    g_autofree char *folder = g_path_get_dirname(target);
    if (g_file_test(folder, G_FILE_TEST_IS_DIR))
        return TRUE;
    g_autofree char *shown = g_filename_display_name(folder);
    return nadir_fail_file(error, target, _("It cannot be written: there is no folder “%s”."),
                           shown);
}

NadirStagedFile *nadir_staged_file_new(const char *target, GError **error)
{
    GStatBuf existing;
    gboolean replaces = g_stat(target, &existing) == 0;
    if (!check_target(target, replaces ? &existing : NULL, error))
        return NULL;

    /* A link keeps pointing at the new contents. */
    char *resolved = realpath(target, NULL);
    g_autoptr(NadirStagedFile) file = g_new(NadirStagedFile, 1);
    *file = (NadirStagedFile){.target = g_strdup(resolved != NULL ? resolved : target),
                              .descriptor = -1};
    free(resolved);

    if (!open_unnamed(file) && !open_named(file, error))
        return NULL;
    if (replaces)
        fchmod(file->descriptor, existing.st_mode & 0777);
    return g_steal_pointer(&file);
}

gboolean nadir_path_is_stdout(const char *path)
{
    return g_strcmp0(path, "-") == 0 || g_strcmp0(path, "/dev/stdout") == 0;
}

gboolean nadir_path_is_stream(const char *path)
{
    return nadir_path_is_stdout(path) ||
           (g_file_test(path, G_FILE_TEST_EXISTS) &&
            !g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR));
}

NadirStagedFile *nadir_staged_file_new_or_stream(const char *target, GError **error)
{
    if (!nadir_path_is_stream(target))
        return nadir_staged_file_new(target, error);
    gboolean is_stdout = nadir_path_is_stdout(target);
    int descriptor = is_stdout ? dup(STDOUT_FILENO) : g_open(target, O_WRONLY | O_CLOEXEC, 0);
    if (descriptor < 0) {
        fail_to_write(target, error);
        return NULL;
    }
    NadirStagedFile *file = g_new(NadirStagedFile, 1);
    *file = (NadirStagedFile){.target = g_strdup(is_stdout ? "stdout" : target),
                              .descriptor = descriptor,
                              .is_stream = TRUE};
    return file;
}

void nadir_staged_file_add_obsolete(NadirStagedFile *file, char *path)
{
    if (file->obsolete == NULL)
        file->obsolete = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(file->obsolete, path);
}

static gboolean fail_target_exists(const NadirStagedFile *file, GError **error)
{
    return nadir_fail_file(
        error, file->target,
        _("It was written by another run meanwhile. Add --overwrite to replace it."));
}

/* A link cannot replace a file, so then it takes a renaming as well. */
static gboolean link_to_target(const NadirStagedFile *file, GError **error)
{
    g_autofree char *handle = g_strdup_printf("/proc/self/fd/%d", file->descriptor);
    if (linkat(AT_FDCWD, handle, AT_FDCWD, file->target, AT_SYMLINK_FOLLOW) == 0)
        return TRUE;

    if (file->refuses_overwrite && errno == EEXIST)
        return fail_target_exists(file, error);

    g_autofree char *name = new_temporary_name(file->target);
    if (linkat(AT_FDCWD, handle, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0 &&
        g_rename(name, file->target) == 0)
        return TRUE;
    fail_to_write(file->target, error);
    g_unlink(name);
    return FALSE;
}

static gboolean rename_temporary(const NadirStagedFile *file, GError **error)
{
    if (file->refuses_overwrite && link(file->temporary, file->target) == 0)
        return TRUE;
    if (file->refuses_overwrite && g_file_test(file->target, G_FILE_TEST_EXISTS))
        return fail_target_exists(file, error);
    if (g_rename(file->temporary, file->target) != 0)
        return fail_to_write(file->target, error);
    return TRUE;
}

/* Waiting for the disk matters when an earlier file is at stake, and on network file systems, which
 * have no unnamed files and report a full disk only now. */
gboolean nadir_staged_file_flush(NadirStagedFile *file, GError **error)
{
    if (file->is_stream)
        return TRUE;
    gboolean replaces = g_file_test(file->target, G_FILE_TEST_EXISTS);
    if (replaces && file->refuses_overwrite)
        return fail_target_exists(file, error);
    if (!replaces && file->temporary == NULL)
        return TRUE;
    if (g_fsync(file->descriptor) != 0)
        return fail_to_write(file->target, error);
    return TRUE;
}

gboolean nadir_staged_file_commit(NadirStagedFile *file, GError **error)
{
    if (file->is_stream)
        return TRUE;
    gboolean replaces = g_file_test(file->target, G_FILE_TEST_EXISTS);
    if (!nadir_staged_file_flush(file, error))
        return FALSE;
    gboolean is_in_place =
        file->temporary != NULL ? rename_temporary(file, error) : link_to_target(file, error);
    if (!is_in_place)
        return FALSE;
    if (replaces && file->obsolete != NULL) {
        for (guint i = 0; i < file->obsolete->len; i++)
            g_unlink(file->obsolete->pdata[i]);
    }
    return TRUE;
}

void nadir_staged_file_hide(NadirStagedFile *file)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&names_lock);
    if (file->temporary != NULL)
        g_unlink(file->temporary);
    named_files = g_slist_remove(named_files, file);
}

void nadir_staged_files_hide_all(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&names_lock);
    for (const GSList *item = named_files; item != NULL; item = item->next)
        g_unlink(((const NadirStagedFile *)item->data)->temporary);
}

void nadir_staged_file_free(NadirStagedFile *file)
{
    if (file->descriptor >= 0)
        g_close(file->descriptor, NULL);
    nadir_staged_file_hide(file);
    g_clear_pointer(&file->obsolete, g_ptr_array_unref);
    g_free(file->temporary);
    g_free(file->target);
    g_free(file);
}

gboolean nadir_staged_file_write(const NadirStagedFile *file, gint64 offset, const void *bytes,
                                 size_t size, GError **error)
{
    for (size_t done = 0; done < size;) {
        errno = EIO; /* in case nothing is written and no cause is given */
        ssize_t count = pwrite(file->descriptor, (const char *)bytes + done, size - done,
                               offset + (gint64)done);
        if (count <= 0)
            return fail_to_write(file->target, error);
        done += count;
    }
    return TRUE;
}

gboolean nadir_staged_file_read(const NadirStagedFile *file, gint64 offset, void *bytes,
                                size_t size, GError **error)
{
    for (size_t done = 0; done < size;) {
        errno = EIO; /* for a file that ends too soon */
        ssize_t count =
            pread(file->descriptor, (char *)bytes + done, size - done, offset + (gint64)done);
        if (count <= 0)
            return fail_to_write(file->target, error);
        done += count;
    }
    return TRUE;
}

gboolean nadir_staged_file_append(const NadirStagedFile *file, const void *bytes, size_t size,
                                  GError **error)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(file->descriptor, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return fail_to_write(file->target, error);
        done += MAX(written, 0);
    }
    return TRUE;
}

gboolean nadir_staged_file_drain(const NadirStagedFile *file, GString *text, GError **error)
{
    const size_t flush_threshold_bytes = 1 << 16;
    if (text->len < flush_threshold_bytes)
        return TRUE;
    gboolean is_written = nadir_staged_file_append(file, text->str, text->len, error);
    g_string_truncate(text, 0);
    return is_written;
}

gboolean nadir_file_replace(const char *path, const void *bytes, size_t size, GError **error)
{
    g_autoptr(NadirStagedFile) file = nadir_staged_file_new(path, error);
    return file != NULL && nadir_staged_file_write(file, 0, bytes, size, error) &&
           nadir_staged_file_commit(file, error);
}
