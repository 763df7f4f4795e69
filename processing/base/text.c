#include "base/text.h"

#include "base/error.h"

#include <errno.h>
#include <glib/gstdio.h>

enum {
    MAX_TEXT_MIB = 4,
};

/* Zero bytes may pad the end of a text. Within it they mean UTF-16, or no text at all. */
char *nadir_text_decode(const char *bytes, gsize size, const char *path, GError **error)
{
    for (gsize i = strlen(bytes); i < size; i++) {
        if ((guchar)bytes[i] > ' ') {
            nadir_set_file_error(error, path,
                                 _("It is not text in UTF-8. If it is UTF-16, which Windows calls "
                                   "Unicode, save it again as UTF-8."));
            return NULL;
        }
    }
    const char *const byte_order_mark = "\uFEFF";
    if (g_str_has_prefix(bytes, byte_order_mark))
        bytes += strlen(byte_order_mark);
    return g_utf8_make_valid(bytes, -1);
}

char *nadir_text_load_up_to(const char *path, int max_mib, GError **error)
{
    GStatBuf status;
    g_autofree char *bytes = NULL;
    gsize size;
    if (g_stat(path, &status) != 0)
        nadir_set_file_error(error, path, "%s.", g_strerror(errno));
    else if (!S_ISREG(status.st_mode) || status.st_size > (gint64)max_mib << 20)
        nadir_set_file_error(error, path, _("A text file within the limit of %d MiB was expected."),
                             max_mib);
    else if (g_file_get_contents(path, &bytes, &size, error))
        return nadir_text_decode(bytes, size, path, error);
    return NULL;
}

char *nadir_text_load(const char *path, GError **error)
{
    return nadir_text_load_up_to(path, MAX_TEXT_MIB, error);
}

gboolean nadir_xml_parse(const GMarkupParser *parser, gpointer data, const char *text,
                         GError **error)
{
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(parser, 0, data, NULL);
    return g_markup_parse_context_parse(context, text, -1, error) &&
           g_markup_parse_context_end_parse(context, error);
}
