#include "formats/text.h"

#include "core/error.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <math.h>

enum {
    MOST_TEXT_MIB = 4,
    MOST_TABLE_MIB = 32,
    MOST_JSON_DEPTH = 64, /* json-glib recurses without a limit of its own */
};

/* Zero bytes may pad the end of a text. Within it they mean UTF-16, or no text at all. */
static char *to_text(const char *bytes, gsize size, const char *path, GError **error)
{
    for (gsize i = strlen(bytes); i < size; i++) {
        if ((guchar)bytes[i] > ' ') {
            nadir_set_file_error(error, path,
                                 _("It is not text in UTF-8. If it is UTF-16, which Windows calls "
                                   "Unicode, save it again as UTF-8."));
            return NULL;
        }
    }
    return g_utf8_make_valid(bytes + (g_str_has_prefix(bytes, "\uFEFF") ? 3 : 0), -1);
}

static char *load(const char *path, int most_mib, GError **error)
{
    GStatBuf status;
    g_autofree char *bytes = NULL;
    gsize size;
    if (g_stat(path, &status) != 0)
        nadir_set_file_error(error, path, "%s.", g_strerror(errno));
    else if (!S_ISREG(status.st_mode) || status.st_size > most_mib << 20)
        nadir_set_file_error(error, path, _("A text file within the limit of %d MiB was expected."),
                             most_mib);
    else if (g_file_get_contents(path, &bytes, &size, error))
        return to_text(bytes, size, path, error);
    return NULL;
}

char *nadir_text_load(const char *path, GError **error)
{
    return load(path, MOST_TEXT_MIB, error);
}

char *nadir_text_load_table(const char *path, GError **error)
{
    return load(path, MOST_TABLE_MIB, error);
}

gboolean nadir_xml_parse(const GMarkupParser *parser, gpointer data, const char *text,
                         GError **error)
{
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(parser, 0, data, NULL);
    return g_markup_parse_context_parse(context, text, -1, error) &&
           g_markup_parse_context_end_parse(context, error);
}

/* Sets `stray` to what stands beside the first object or list, if anything does. json-glib would
 * take that for a further document, and drop one of them unnoticed. */
static gboolean is_shallow(const char *text, const char **stray)
{
    int depth = 0;
    gboolean quoted = FALSE, has_begun = FALSE;
    for (; *text != '\0' && depth <= MOST_JSON_DEPTH && *stray == NULL; text++) {
        if (depth == 0 && !g_ascii_isspace(*text)) {
            *stray = has_begun || (*text != '{' && *text != '[') ? text : NULL;
            has_begun = TRUE;
        }
        if (*text == '\\' && text[1] != '\0')
            text++;
        else if (*text == '"')
            quoted = !quoted;
        else if (!quoted)
            depth += (*text == '[' || *text == '{') - (depth > 0 && (*text == ']' || *text == '}'));
    }
    return depth <= MOST_JSON_DEPTH;
}

JsonNode *nadir_json_parse(const char *text, const char *path, GError **error)
{
    const char *stray = NULL;
    if (!is_shallow(text, &stray)) {
        nadir_set_file_error(error, path, _("The JSON nests more than %d levels deep."),
                             MOST_JSON_DEPTH);
        return NULL;
    }
    if (stray != NULL) {
        g_autofree char *excerpt = g_utf8_make_valid(stray, MIN(strcspn(stray, "\r\n"), 40));
        nadir_set_file_error(error, path, _("This is not valid JSON: %s"), excerpt);
        return NULL;
    }
    g_autoptr(GError) cause = NULL;
    JsonNode *root = json_from_string(text, &cause);
    if (root == NULL)
        nadir_set_file_error(error, path, _("This is not valid JSON: %s"),
                             cause != NULL ? cause->message : _("The file is empty."));
    return root;
}

JsonNode *nadir_json_member(JsonNode *object, const char *name, GType type)
{
    if (!JSON_NODE_HOLDS_OBJECT(object))
        return NULL;
    JsonNode *member = json_object_get_member(json_node_get_object(object), name);
    return member != NULL && json_node_get_value_type(member) == type ? member : NULL;
}

void nadir_json_set_number(JsonObject *object, const char *name, double value)
{
    if (isfinite(value))
        json_object_set_double_member(object, name, value);
    else
        json_object_set_null_member(object, name);
}

void nadir_json_set_string(JsonObject *object, const char *name, const char *text)
{
    if (text != NULL)
        json_object_set_string_member(object, name, text);
    else
        json_object_set_null_member(object, name);
}

/* json-glib 1.6 ends a number that has no point with ".0", even after an exponent: 1e-08.0. */
char *nadir_json_to_text(JsonNode *node, gboolean pretty)
{
    g_autofree char *text = json_to_string(node, pretty);
    g_autoptr(GRegex) outside_strings = g_regex_new(
        "\"(?:[^\"\\\\]++|\\\\.)*+\"(*SKIP)(*FAIL)|(e[-+]\\d+)\\.0", G_REGEX_RAW, 0, NULL);
    return g_regex_replace(outside_strings, text, -1, 0, "\\1", 0, NULL);
}
