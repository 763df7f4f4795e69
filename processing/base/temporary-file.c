#include "base/temporary-file.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

gboolean nadir_temporary_fail(GError **error)
{
    const char *cause = g_strerror(errno);
    return nadir_fail(error, NADIR_ERROR_FILE,
                      _("A temporary file in %s failed: %s. TMPDIR can name another folder."),
                      g_get_tmp_dir(), cause);
}

int nadir_temporary_open(GError **error)
{
    g_autofree char *name = g_build_filename(g_get_tmp_dir(), "nadir-XXXXXX", NULL);
    int descriptor = g_mkstemp(name);
    if (descriptor >= 0)
        g_unlink(name);
    else
        nadir_temporary_fail(error);
    return descriptor;
}

gboolean nadir_temporary_write(int descriptor, gint64 offset, const void *bytes, size_t size,
                               GError **error)
{
    for (ssize_t done = 0; (size_t)done < size;) {
        ssize_t count = pwrite(descriptor, (const char *)bytes + done, size - done, offset + done);
        if (count < 0)
            return nadir_temporary_fail(error);
        done += count;
    }
    return TRUE;
}

gboolean nadir_temporary_read(int descriptor, gint64 offset, void *bytes, size_t size,
                              GError **error)
{
    for (ssize_t done = 0; (size_t)done < size;) {
        ssize_t count = pread(descriptor, (char *)bytes + done, size - done, offset + done);
        if (count <= 0)
            return nadir_temporary_fail(error);
        done += count;
    }
    return TRUE;
}

gboolean nadir_temporary_reserve(NadirTemporaryPart *part, gint64 size, GError **error)
{
    const gint64 alignment = 1 << 16;
    static GMutex lock;
    static NadirTemporaryPart shared_file = {.descriptor = -1};
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (shared_file.descriptor < 0)
        shared_file.descriptor = nadir_temporary_open(error);
    if (shared_file.descriptor < 0)
        return FALSE;
    *part = (NadirTemporaryPart){.descriptor = shared_file.descriptor,
                                 .start = shared_file.size,
                                 .size = (size / alignment + 1) * alignment};
    shared_file.size += part->size;
    return TRUE;
}

void nadir_temporary_release(NadirTemporaryPart *part)
{
    if (part->size > 0)
        fallocate(part->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, part->start,
                  part->size);
    *part = (NadirTemporaryPart){0};
}
