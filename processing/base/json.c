#include "base/json.h"

#include "base/error.h"

#include <math.h>

enum {
    MAX_JSON_DEPTH = 64, /* json-glib recurses without a limit of its own */
    MAX_EXCERPT_BYTES = 40,
};

/* FALSE if the text nests too deeply. Sets `stray` to any text outside the first object or array:
 * json-glib would take that for a further document, and drop one of the two unnoticed. */
static gboolean check_nesting(const char *text, const char **stray)
{
    int depth = 0;
    gboolean is_in_string = FALSE;
    gboolean has_begun = FALSE;
    for (; *text != '\0' && depth <= MAX_JSON_DEPTH; text++) {
        gboolean opens = *text == '{' || *text == '[';
        gboolean closes = *text == '}' || *text == ']';
        if (depth == 0 && !g_ascii_isspace(*text)) {
            if (has_begun || !opens) {
                *stray = text;
                return TRUE;
            }
            has_begun = TRUE;
        }
        if (*text == '\\' && text[1] != '\0')
            text++;
        else if (*text == '"')
            is_in_string = !is_in_string;
        else if (!is_in_string && opens)
            depth++;
        else if (!is_in_string && closes)
            depth--;
    }
    return depth <= MAX_JSON_DEPTH;
}

JsonNode *nadir_json_parse(const char *text, const char *path, GError **error)
{
    const char *stray = NULL;
    if (!check_nesting(text, &stray)) {
        nadir_set_file_error(error, path, _("The JSON nests more than %d levels deep."),
                             MAX_JSON_DEPTH);
        return NULL;
    }
    if (stray != NULL) {
        g_autofree char *excerpt =
            g_utf8_make_valid(stray, MIN(strcspn(stray, "\r\n"), MAX_EXCERPT_BYTES));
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

/* The first alternative skips strings, so that only numbers match the second. */
static gpointer compile_exponents(gpointer unused)
{
    return g_regex_new("\"(?:[^\"\\\\]++|\\\\.)*+\"(*SKIP)(*FAIL)|(e[-+]\\d+)\\.0", G_REGEX_RAW, 0,
                       NULL);
}

/* json-glib 1.6 ends a number that has no point with ".0", even after an exponent: 1e-08.0. */
char *nadir_json_to_text(JsonNode *node, gboolean pretty)
{
    static GOnce once = G_ONCE_INIT;
    const GRegex *exponents_outside_strings = g_once(&once, compile_exponents, NULL);
    g_autofree char *text = json_to_string(node, pretty);
    return g_regex_replace(exponents_outside_strings, text, -1, 0, "\\1", 0, NULL);
}

const char *nadir_json_text(JsonNode *object, const char *name)
{
    JsonNode *member = nadir_json_member(object, name, G_TYPE_STRING);
    return member != NULL ? json_node_get_string(member) : NULL;
}

double nadir_json_number(JsonNode *node)
{
    if (node == NULL)
        return NAN;
    GType type = json_node_get_value_type(node);
    if (type != G_TYPE_INT64 && type != G_TYPE_DOUBLE)
        return NAN;
    return json_node_get_double(node);
}

double nadir_json_number_in(JsonNode *object, const char *name, double fallback)
{
    if (!JSON_NODE_HOLDS_OBJECT(object))
        return fallback;
    double number = nadir_json_number(json_object_get_member(json_node_get_object(object), name));
    return isfinite(number) ? number : fallback;
}

gboolean nadir_json_flag(JsonNode *object, const char *name, gboolean fallback)
{
    JsonNode *member = nadir_json_member(object, name, G_TYPE_BOOLEAN);
    return member != NULL ? json_node_get_boolean(member) : fallback;
}

guint nadir_json_length(JsonNode *list)
{
    if (list == NULL || !JSON_NODE_HOLDS_ARRAY(list))
        return 0;
    return json_array_get_length(json_node_get_array(list));
}

JsonNode *nadir_json_item(JsonNode *list, guint index)
{
    return json_array_get_element(json_node_get_array(list), index);
}

JsonArray *nadir_json_add_list(JsonObject *object, const char *name)
{
    JsonArray *list = json_array_new();
    json_object_set_array_member(object, name, list);
    return list;
}

JsonObject *nadir_json_add_object(JsonObject *object, const char *name)
{
    JsonObject *member = json_object_new();
    json_object_set_object_member(object, name, member);
    return member;
}

void nadir_json_add_numbers(JsonObject *object, const char *name, const double *numbers, int count)
{
    JsonArray *list = nadir_json_add_list(object, name);
    for (int i = 0; i < count; i++) {
        if (isfinite(numbers[i]))
            json_array_add_double_element(list, numbers[i]);
        else
            json_array_add_null_element(list);
    }
}

char *nadir_json_object_to_text(JsonObject *object, gboolean pretty)
{
    g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), object);
    return nadir_json_to_text(root, pretty);
}
