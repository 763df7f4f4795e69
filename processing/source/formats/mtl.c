#include "source/formats/mtl.h"

#include "base/error.h"
#include "base/json.h"
#include "base/number.h"
#include "base/text.h"
#include "source/formats/espa.h"
#include "source/location.h"

#include <math.h>

enum {
    MOST_NAME = 128 /* of a group, which is copied for each of its keys */
};

struct NadirMtl {
    GHashTable *values;
};

/* Keys from before 2012. A * is a band: one digit, or 61 and 62 for the two gains of ETM+ band 6.
 */
static const struct {
    const char *old, *present;
} renamed[] = {
    {"LMAX_BAND*", "RADIANCE_MAXIMUM_BAND_"},
    {"LMIN_BAND*", "RADIANCE_MINIMUM_BAND_"},
    {"QCALMAX_BAND*", "QUANTIZE_CAL_MAX_BAND_"},
    {"QCALMIN_BAND*", "QUANTIZE_CAL_MIN_BAND_"},
    {"BAND*_FILE_NAME", "FILE_NAME_BAND_"},
    {"ACQUISITION_DATE", "DATE_ACQUIRED"},
    {"PRODUCT_TYPE", "PROCESSING_LEVEL"},
    {"DATA_TYPE", "PROCESSING_LEVEL"},
    {"PRODUCT_SAMPLES_REF", "REFLECTIVE_SAMPLES"},
    {"PRODUCT_LINES_REF", "REFLECTIVE_LINES"},
    {"PRODUCT_UL_CORNER_MAPX", "CORNER_UL_PROJECTION_X_PRODUCT"},
    {"PRODUCT_UL_CORNER_MAPY", "CORNER_UL_PROJECTION_Y_PRODUCT"},
    {"GRID_CELL_SIZE_REF", "GRID_CELL_SIZE_REFLECTIVE"},
    {"ZONE_NUMBER", "UTM_ZONE"},
    {"REFERENCE_DATUM", "DATUM"},
};

static char *present_key(const char *key)
{
    for (guint i = 0; i < G_N_ELEMENTS(renamed); i++) {
        size_t before = strcspn(renamed[i].old, "*");
        if (strncmp(key, renamed[i].old, before) != 0 ||
            !g_pattern_match_simple(renamed[i].old, key))
            continue;
        const char *band = key + before;
        if (band[0] == '6' && g_ascii_isdigit(band[1]))
            return g_strdup_printf("%s6_VCID_%c", renamed[i].present, band[1]);
        return g_strdup_printf("%s%.1s", renamed[i].present, band);
    }
    return g_strdup(key);
}

gboolean nadir_mtl_is_named(const char *path)
{
    g_autofree char *name = g_filename_display_basename(path);
    return g_regex_match_simple(
        "^(?!\\.).*MTL([^a-z].*)?\\.(txt|xml|json)$|^L\\w{3}_L\\w{34}\\.xml$", name,
        G_REGEX_CASELESS, 0);
}

NadirMtl *nadir_mtl_new(void)
{
    NadirMtl *mtl = g_new(NadirMtl, 1);
    mtl->values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return mtl;
}

void nadir_mtl_free(NadirMtl *mtl)
{
    g_hash_table_unref(mtl->values);
    g_free(mtl);
}

void nadir_mtl_add(NadirMtl *mtl, const char *group, const char *key, const char *value)
{
    g_autofree char *bare = g_strstrip(g_strdelimit(g_utf8_make_valid(value, -1), "\"", ' '));
    if (*bare == '\0' || g_str_equal(bare, "NULL") || strnlen(group, MOST_NAME) == MOST_NAME)
        return;
    g_autofree char *name = present_key(key);
    g_hash_table_insert(mtl->values, g_strconcat(group, "/", name, NULL), g_strdup(bare));
    /* Level 2 repeats these keys for the product that it was made from, and JSON may be sorted. */
    if (!g_hash_table_contains(mtl->values, name) || g_str_equal(group, "PRODUCT_CONTENTS"))
        g_hash_table_insert(mtl->values, g_steal_pointer(&name), g_steal_pointer(&bare));
}

/* A file that stops inside a group is cut short, and its last number may be too. */
static gboolean parse_lines(NadirMtl *mtl, const char *text, const char *path, GError **error)
{
    g_autofree char *lines = g_strdup(text);
    const char *group = "";
    int depth = 0;
    for (char *rest = lines; rest != NULL;) {
        char *line = strsep(&rest, "\r\n");
        char *value = strchr(line, '=');
        if (value == NULL)
            continue;
        *value = '\0';
        value++;
        const char *key = g_strstrip(line);
        if (g_str_equal(key, "GROUP"))
            depth++;
        else if (g_str_equal(key, "END_GROUP"))
            depth--;
        if (g_str_equal(key, "GROUP"))
            group = g_strstrip(value);
        else
            nadir_mtl_add(mtl, group, key, value);
    }
    return depth <= 0 ||
           nadir_fail_file(error, path, _("The file is truncated: it ends inside %s."), group);
}

typedef struct {
    NadirMtl *mtl;
    GPtrArray *names; /* of the open elements */
} XmlReader;

static void open_element(GMarkupParseContext *context, const char *element, const char **names,
                         const char **values, gpointer data, GError **error)
{
    static const char *const numbers[] = {"band_id", "number", "resolution", NULL};
    gboolean is_numbered = names[0] != NULL && g_strv_contains(numbers, names[0]);
    const XmlReader *reader = data;
    char *name = is_numbered ? g_strconcat(element, "_", values[0], NULL) : g_strdup(element);
    g_ptr_array_add(reader->names, name);
}

static void close_element(GMarkupParseContext *context, const char *element, gpointer data,
                          GError **error)
{
    GPtrArray *names = ((XmlReader *)data)->names;
    g_ptr_array_remove_index(names, names->len - 1);
}

static void keep_element_text(GMarkupParseContext *context, const char *text, gsize length,
                              gpointer data, GError **error)
{
    const XmlReader *reader = data;
    guint depth = reader->names->len;
    g_autofree char *value = g_strndup(text, length);
    if (depth >= 2 && strnlen(reader->names->pdata[depth - 1], MOST_NAME) < MOST_NAME)
        nadir_mtl_add(reader->mtl, reader->names->pdata[depth - 2], reader->names->pdata[depth - 1],
                      value);
}

static gboolean parse_xml(NadirMtl *mtl, const char *text, const char *path, GError **error)
{
    static const GMarkupParser parser = {
        .start_element = open_element, .end_element = close_element, .text = keep_element_text};
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) cause = NULL;
    gboolean is_parsed;
    if (strstr(text, "<espa_metadata") != NULL)
        is_parsed = nadir_espa_parse(mtl, text, &cause);
    else
        is_parsed =
            nadir_xml_parse(&parser, &(XmlReader){.mtl = mtl, .names = names}, text, &cause);
    return is_parsed ||
           nadir_fail_file(error, path, _("This is not valid XML: %s"), cause->message);
}

gboolean nadir_mtl_add_xml(NadirMtl *mtl, const char *path, GError **error)
{
    g_autofree char *text = nadir_location_load_table(path, error);
    return text != NULL && parse_xml(mtl, text, path, error);
}

static void add_json(NadirMtl *mtl, const char *group, const char *key, JsonNode *node)
{
    if (JSON_NODE_HOLDS_OBJECT(node)) {
        JsonObjectIter members;
        json_object_iter_init_ordered(&members, json_node_get_object(node));
        const char *name;
        JsonNode *member;
        while (json_object_iter_next_ordered(&members, &name, &member))
            add_json(mtl, key, name, member);
    } else if (JSON_NODE_HOLDS_VALUE(node)) {
        nadir_mtl_add(mtl, group, key,
                      json_node_get_value_type(node) == G_TYPE_STRING
                          ? json_node_get_string(node)
                          : nadir_number_text(json_node_get_double(node)).text);
    }
}

static gboolean parse_json(NadirMtl *mtl, const char *text, const char *path, GError **error)
{
    g_autoptr(JsonNode) root = nadir_json_parse(text, path, error);
    if (root != NULL)
        add_json(mtl, "", "", root);
    return root != NULL;
}

static gboolean parse_any(NadirMtl *mtl, const char *text, const char *path, GError **error)
{
    if (*text == '<')
        return parse_xml(mtl, text, path, error);
    if (*text == '{')
        return parse_json(mtl, text, path, error);
    return parse_lines(mtl, text, path, error);
}

NadirMtl *nadir_mtl_load(const char *path, GError **error)
{
    g_autofree char *text = nadir_location_load_text(path, error);
    if (text == NULL)
        return NULL;
    g_autoptr(NadirMtl) mtl = nadir_mtl_new();
    if (!parse_any(mtl, g_strchug(text), path, error))
        return NULL;
    if (nadir_mtl_text(mtl, "SPACECRAFT_ID") != NULL)
        return g_steal_pointer(&mtl);
    nadir_set_file_error(error, path,
                         _("This is not a Landsat MTL file in UTF-8: it has no SPACECRAFT_ID."));
    return NULL;
}

G_GNUC_PRINTF(2, 0)
static const char *look_up(const NadirMtl *mtl, const char *key_format, va_list arguments)
{
    g_autofree char *key = g_strdup_vprintf(key_format, arguments);
    return g_hash_table_lookup(mtl->values, key);
}

const char *nadir_mtl_text(const NadirMtl *mtl, const char *key_format, ...)
{
    va_list arguments;
    va_start(arguments, key_format);
    const char *text = look_up(mtl, key_format, arguments);
    va_end(arguments);
    return text;
}

double nadir_mtl_number(const NadirMtl *mtl, const char *key_format, ...)
{
    va_list arguments;
    va_start(arguments, key_format);
    double number = nadir_number_parse(look_up(mtl, key_format, arguments));
    va_end(arguments);
    return isfinite(number) ? number : NAN;
}
