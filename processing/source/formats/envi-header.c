#include "source/formats/envi-header.h"

#include "base/error.h"
#include "base/number.h"
#include "source/location.h"

#include <math.h>

enum {
    MOST_KEYS = 10000,
    MOST_ITEMS = 1 << 18, /* of one list; the rest counts as one more */
};

static char *normalise_key(const char *start, const char *end)
{
    GString *key = g_string_new(NULL);
    for (const char *at = start; at < end; at++)
        if (!g_ascii_isspace(*at) && *at != '_')
            g_string_append_c(key, g_ascii_tolower(*at));
        else if (key->len > 0 && key->str[key->len - 1] != ' ')
            g_string_append_c(key, ' ');
    return g_strchomp(g_string_free(key, FALSE));
}

static void blank_comments(char *text)
{
    for (char *at = text + strspn(text, " \t\r\n"); *at != '\0'; at += strspn(at, " \t\r\n")) {
        size_t length = strcspn(at, "\r\n");
        if (*at == ';')
            memset(at, ' ', length);
        at += length;
    }
}

static const char *skip_space(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

static gboolean parse(NadirEnviHeader *header, const char *at, GError **error)
{
    for (at = skip_space(at); *at != '\0'; at = skip_space(at)) {
        const char *equals = at + strcspn(at, "=\r\n");
        if (*equals != '=') {
            at = equals;
            continue;
        }
        g_autofree char *key = normalise_key(at, equals);
        const char *value = equals + 1;
        gboolean has_braces = *skip_space(value) == '{';
        if (has_braces)
            value = skip_space(value) + 1;
        at = value + strcspn(value, has_braces ? "}" : "\r\n");
        if (has_braces && *at != '}')
            return nadir_fail_file(error, header->path,
                                   _("The header is truncated: “%.40s” has no closing brace."),
                                   key);
        if (g_hash_table_size(header->values) == MOST_KEYS)
            return nadir_fail_file(error, header->path,
                                   _("The header has more than the limit of %d keys."), MOST_KEYS);
        g_hash_table_insert(header->values, g_steal_pointer(&key),
                            g_strstrip(g_strdelimit(g_strndup(value, at - value), "\r\n\t", ' ')));
        at += strcspn(at, "\r\n");
    }
    return TRUE;
}

const NadirEnviHeader *nadir_envi_header_load(NadirArena *arena, const char *path, GError **error)
{
    g_autofree char *text = nadir_location_load_text(path, error);
    if (text == NULL)
        return NULL;
    blank_comments(text);
    if (g_ascii_strncasecmp(g_strchug(text), "ENVI", 4) != 0) {
        nadir_set_file_error(error, path,
                             _("This is not an ENVI header: it does not begin with “ENVI”."));
        return NULL;
    }
    NadirEnviHeader *header = nadir_arena_alloc(arena, NadirEnviHeader, 1);
    *header =
        (NadirEnviHeader){.arena = arena,
                          .path = nadir_arena_string(arena, path),
                          .values = nadir_arena_keep(
                              arena, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                              (GDestroyNotify)g_hash_table_unref)};
    return parse(header, text, error) ? header : NULL;
}

const char *nadir_envi_text(const NadirEnviHeader *header, const char *key)
{
    const char *value = g_hash_table_lookup(header->values, key);
    return value != NULL && *value != '\0' ? value : NULL;
}

double nadir_envi_number(const NadirEnviHeader *header, const char *key, double fallback)
{
    const char *text = nadir_envi_text(header, key);
    if (text == NULL)
        return fallback;
    g_autofree char *before_comment = g_strndup(text, strcspn(text, ";"));
    return nadir_number_parse(before_comment);
}

const char *const *nadir_envi_list(const NadirEnviHeader *header, const char *key, int *count)
{
    const char *text = nadir_envi_text(header, key);
    char **items =
        nadir_arena_keep(header->arena, g_strsplit(text != NULL ? text : "", ",", MOST_ITEMS + 1),
                         (GDestroyNotify)g_strfreev);
    for (*count = 0; items[*count] != NULL; ++*count)
        g_strstrip(items[*count]);
    if (*count > 0 && *items[*count - 1] == '\0')
        --*count; /* a comma after the last item */
    return (const char *const *)items;
}

double *nadir_envi_numbers(const NadirEnviHeader *header, const char *key, int count,
                           GPtrArray *notes)
{
    int length;
    int good = 0;
    const char *const *items = nadir_envi_list(header, key, &length);
    double *numbers = nadir_arena_alloc(header->arena, double, length);
    for (int i = 0; i < length; i++) {
        numbers[i] = nadir_number_parse(items[i]);
        if (isfinite(numbers[i]))
            good++;
    }
    if (length == count && good == count)
        return numbers;
    g_autofree char *name = g_filename_display_basename(header->path);
    if (length > 0)
        g_ptr_array_add(notes, g_strdup_printf(_("%s: “%s” should list %d numbers but lists %d, so "
                                                 "it is not used."),
                                               name, key, count, good == count ? length : good));
    return NULL;
}

gboolean nadir_envi_is_library(const NadirEnviHeader *header)
{
    const char *type = nadir_envi_text(header, "file type");
    return type != NULL && strcasestr(type, "spectral library") != NULL;
}
