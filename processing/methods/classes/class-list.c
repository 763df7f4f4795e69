#include "methods/classes/class-list.h"

#include "base/error.h"

enum {
    MAX_ITEMS = 4096,
    MAX_CLASSES_LISTED = 16,
};

/* Reads up to the next comma, equals sign or the end, where it leaves `*cursor`. */
static NadirClassWord read_word(const char **cursor)
{
    GString *text = g_string_new(NULL);
    gboolean is_escaped = FALSE;
    gsize length = 0; /* without trailing spaces */
    const char *at = *cursor;
    while (g_ascii_isspace(*at))
        at++;
    for (; *at != '\0' && *at != ',' && *at != '='; at++) {
        const gboolean is_literal = at[0] == '\\' && at[1] != '\0';
        if (is_literal) {
            is_escaped = TRUE;
            at++;
        }
        g_string_append_c(text, *at);
        if (is_literal || !g_ascii_isspace(*at))
            length = text->len;
    }
    *cursor = at;
    g_string_truncate(text, length);
    return (NadirClassWord){.text = g_string_free(text, FALSE), .is_escaped = is_escaped};
}

static void clear_item(gpointer data)
{
    NadirClassItem *item = data;
    g_free(item->key.text);
    g_free(item->value.text);
}

static gboolean read_items(const char *text, gboolean has_pairs, GArray *items, GError **error)
{
    if (!g_utf8_validate(text, -1, NULL))
        return nadir_fail(error, NADIR_ERROR_USAGE, _("The names of classes must be UTF-8."));
    for (const char *cursor = text; *cursor != '\0';) {
        NadirClassItem item = {.key = read_word(&cursor)};
        if (has_pairs && *cursor == '=') {
            cursor++;
            item.value = read_word(&cursor);
        }
        g_array_append_val(items, item);
        if (*item.key.text == '\0' || *cursor == '=' || (has_pairs && item.value.text == NULL))
            return nadir_fail(error, NADIR_ERROR_USAGE,
                              _("“%s” is no list of the form %s. In a name, put a backslash before "
                                "a comma or an equals sign."),
                              text, has_pairs ? "A=B,C=D" : "A,B");
        if (items->len > MAX_ITEMS)
            return nadir_fail(error, NADIR_ERROR_USAGE,
                              _("A list of classes can have at most %d items."), MAX_ITEMS);
        if (*cursor == ',')
            cursor++;
    }
    return TRUE;
}

static GArray *load(const char *text, gboolean has_pairs, GError **error)
{
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(NadirClassItem));
    g_array_set_clear_func(items, clear_item);
    if (!read_items(text, has_pairs, items, error))
        return NULL;
    return g_steal_pointer(&items);
}

void *nadir_class_list_load(const char *text, GError **error)
{
    return load(text, FALSE, error);
}

void *nadir_class_list_load_pairs(const char *text, GError **error)
{
    return load(text, TRUE, error);
}

void nadir_class_list_free(gpointer list)
{
    g_array_unref(list);
}

void nadir_class_list_append_name(GString *list, const char *name)
{
    const NadirClassWord plain = {.text = (char *)name};
    int code;
    const gboolean is_reserved =
        nadir_class_word_is_code(plain, &code) || nadir_class_word_is_nodata(plain);
    for (const char *at = name; *at != '\0'; at++) {
        const gboolean is_outermost = at == name || at[1] == '\0';
        if (strchr("\\,=", *at) != NULL || (is_outermost && g_ascii_isspace(*at)) ||
            (at == name && is_reserved))
            g_string_append_c(list, '\\');
        g_string_append_c(list, *at);
    }
}

void nadir_class_list_append_word(GString *list, NadirClassWord word)
{
    if (word.is_escaped)
        nadir_class_list_append_name(list, word.text);
    else
        g_string_append(list, word.text);
}

gboolean nadir_class_word_is_code(NadirClassWord word, int *code)
{
    gint64 number;
    if (word.is_escaped ||
        !g_ascii_string_to_signed(word.text, 10, G_MININT + 1, G_MAXINT, &number, NULL))
        return FALSE;
    *code = (int)number;
    return TRUE;
}

gboolean nadir_class_word_is_nodata(NadirClassWord word)
{
    return !word.is_escaped && g_ascii_strcasecmp(word.text, "nodata") == 0;
}

static gboolean differ_only_in_case(const char *a, const char *b)
{
    g_autofree char *folded_a = g_utf8_casefold(a, -1);
    g_autofree char *folded_b = g_utf8_casefold(b, -1);
    return g_str_equal(folded_a, folded_b);
}

gboolean nadir_class_word_matches(NadirClassWord word, const NadirLegend *legend, int index)
{
    const NadirClass *class = &legend->classes[index];
    int code;
    if (nadir_class_word_is_code(word, &code))
        return nadir_legend_original_code(legend, class->code) == code;
    if (class->name == NULL || !differ_only_in_case(class->name, word.text))
        return FALSE;
    if (g_str_equal(class->name, word.text))
        return TRUE;
    for (int i = 0; i < legend->count; i++)
        if (g_strcmp0(legend->classes[i].name, word.text) == 0)
            return FALSE;
    return TRUE;
}

static char *list_named_classes(const NadirLegend *legend)
{
    GString *list = g_string_new(NULL);
    int count = 0;
    for (int i = 0; i < legend->count; i++) {
        const NadirClass *class = &legend->classes[i];
        if (class->name == NULL)
            continue;
        if (count > 0)
            g_string_append(list, ", ");
        if (count == MAX_CLASSES_LISTED) {
            g_string_append(list, "…");
            break;
        }
        g_string_append_printf(list, "%d %s", nadir_legend_original_code(legend, class->code),
                               class->name);
        count++;
    }
    return g_string_free(list, FALSE);
}

int nadir_class_word_find(NadirClassWord word, const NadirLegend *legend, GError **error)
{
    for (int i = 0; i < legend->count; i++)
        if (nadir_class_word_matches(word, legend, i))
            return i;
    g_autofree char *classes = list_named_classes(legend);
    if (*classes != '\0')
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("The map has no class “%s”. Its classes are %s."), word.text, classes);
    else
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("The map has no class “%s”. Its classes have only codes, and no names."),
                    word.text);
    return -1;
}

gboolean nadir_colour_parse(const char *text, guint32 *rgb, GError **error)
{
    const char *digits = *text == '#' ? text + 1 : text;
    guint64 number;
    if (strlen(digits) != 6 || !g_ascii_string_to_unsigned(digits, 16, 0, 0xffffff, &number, NULL))
        return nadir_fail(error, NADIR_ERROR_USAGE, _("“%s” is no colour of the form #d9503f."),
                          text);
    *rgb = (guint32)number;
    return TRUE;
}
