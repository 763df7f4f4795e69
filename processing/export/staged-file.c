#include "export/staged-file.h"

#include "core/error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

static gboolean fail_to_write(const char *path, GError **error)
{
    return nadir_fail_file(error, path, _("It cannot be written: %s."), g_strerror(errno));
}

NadirStagedFile *nadir_staged_file_new(const char *target, GError **error)
{
    if (g_file_test(target, G_FILE_TEST_EXISTS) && !g_file_test(target, G_FILE_TEST_IS_REGULAR)) {
        nadir_set_file_error(error, target,
                             _("It is not an ordinary file, so it is not replaced."));
        return NULL;
    }

    /* A link keeps pointing at the new contents. */
    char *resolved = realpath(target, NULL);
    g_autoptr(NadirStagedFile) file = g_new0(NadirStagedFile, 1);
    file->target = g_strdup(resolved != NULL ? resolved : target);
    free(resolved);

    g_autofree char *folder = g_path_get_dirname(file->target);
    file->temporary = g_build_filename(folder, ".nadir-XXXXXX.part", NULL);
    file->descriptor = g_mkstemp_full(file->temporary, O_RDWR | O_CLOEXEC, 0666);
    if (file->descriptor >= 0)
        return g_steal_pointer(&file);
    fail_to_write(target, error);
    return NULL;
}

gboolean nadir_staged_file_commit(NadirStagedFile *file, GError **error)
{
    /* Waiting for the disk matters only when an earlier file is at stake. */
    gboolean replaces = g_file_test(file->target, G_FILE_TEST_EXISTS);
    if ((replaces && g_fsync(file->descriptor) != 0) ||
        g_rename(file->temporary, file->target) != 0)
        return fail_to_write(file->target, error);
    g_clear_pointer(&file->temporary, g_free);
    return TRUE;
}

void nadir_staged_file_free(NadirStagedFile *file)
{
    if (file->descriptor >= 0) {
        g_close(file->descriptor, NULL);
        if (file->temporary != NULL)
            g_unlink(file->temporary);
    }
    g_free(file->temporary);
    g_free(file->target);
    g_free(file);
}

gboolean nadir_is_same_file(const char *a, const char *b)
{
    GStatBuf first, second;
    return g_stat(a, &first) == 0 && g_stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}
