#include "base/error.h"

G_DEFINE_QUARK(nadir_error, nadir_error)

void nadir_set_file_error(GError **error, const char *path, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *name = g_filename_display_basename(path);
    /* Parsers quote single bytes of a character. */
    g_autofree char *valid = g_utf8_make_valid(cause, -1);
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_FILE, "%s: %s", name, valid);
}
