#include "core/error.h"

G_DEFINE_QUARK(nadir_error, nadir_error)

void nadir_set_file_error(GError **error, const char *path, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *name = g_filename_display_basename(path);
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_FILE, "%s: %s", name, cause);
}
