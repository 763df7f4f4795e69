#include "core/temporary-file.h"

#include "core/error.h"

#include <errno.h>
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
    for (ssize_t done = 0, more; (size_t)done < size; done += more) {
        more = pwrite(descriptor, (const char *)bytes + done, size - done, offset + done);
        if (more < 0)
            return nadir_temporary_fail(error);
    }
    return TRUE;
}

gboolean nadir_temporary_read(int descriptor, gint64 offset, void *bytes, size_t size,
                              GError **error)
{
    for (ssize_t done = 0, more; (size_t)done < size; done += more) {
        more = pread(descriptor, (char *)bytes + done, size - done, offset + done);
        if (more <= 0)
            return nadir_temporary_fail(error);
    }
    return TRUE;
}
