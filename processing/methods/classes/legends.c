#include "methods/classes/legends.h"

#include "pipeline/class-report.h"
#include "raster/class-map.h"

/* The legend that is being put together. */
typedef struct {
    GArray *classes;
    GHashTable *key_of_code; /* of every code that is taken; NULL for a class without a name */
    GHashTable *code_of_key;
    int lowest_free;
} Merger;

typedef struct {
    NadirBand *band;
    NadirSignal *signal;
    NadirCodePair *pairs; /* NULL for a map that is taken by its codes */
    int pair_count;
} Map;

char *nadir_class_name_key(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *folded = g_utf8_casefold(g_strstrip(valid), -1);
    return g_utf8_normalize(folded, -1, G_NORMALIZE_DEFAULT);
}

static gboolean are_equal(const NadirLegend *a, const NadirLegend *b)
{
    if (a == NULL || b == NULL || a->count != b->count)
        return a == b;
    for (int i = 0; i < a->count; i++)
        if (a->classes[i].code != b->classes[i].code ||
            g_strcmp0(a->classes[i].name, b->classes[i].name) != 0)
            return FALSE;
    return TRUE;
}

static gboolean has_names(const NadirLegend *legend)
{
    for (int i = 0; legend != NULL && i < legend->count; i++)
        if (legend->classes[i].name != NULL)
            return TRUE;
    return FALSE;
}

static gboolean is_fill(const Map *map, int code)
{
    return map->signal->node->encoding.has_fill && map->signal->node->encoding.fill == code;
}

static gboolean is_taken(const Merger *merger, int code)
{
    return g_hash_table_contains(merger->key_of_code, GINT_TO_POINTER(code));
}

static void add_class(Merger *merger, NadirClass class, const char *key)
{
    g_array_append_val(merger->classes, class);
    g_hash_table_insert(merger->key_of_code, GINT_TO_POINTER(class.code), g_strdup(key));
    if (key != NULL && !g_hash_table_contains(merger->code_of_key, key))
        g_hash_table_insert(merger->code_of_key, g_strdup(key), GINT_TO_POINTER(class.code));
}

/* Its code in the merged legend. Namesakes within the first map stay apart. */
static int merge_class(Merger *merger, NadirClass class, gboolean is_of_first_map)
{
    g_autofree char *key = class.name != NULL ? nadir_class_name_key(class.name) : NULL;
    const char *holder = g_hash_table_lookup(merger->key_of_code, GINT_TO_POINTER(class.code));
    if (is_taken(merger, class.code) && (key == NULL || g_strcmp0(holder, key) == 0))
        return class.code;
    gpointer known;
    if (key != NULL && !is_of_first_map &&
        g_hash_table_lookup_extended(merger->code_of_key, key, NULL, &known))
        return GPOINTER_TO_INT(known);
    if (is_taken(merger, class.code)) {
        while (is_taken(merger, merger->lowest_free))
            merger->lowest_free++;
        class.code = merger->lowest_free;
    }
    add_class(merger, class, key);
    return class.code;
}

static void merge_named_map(Merger *merger, NadirArena *arena, Map *map)
{
    const NadirLegend *legend = map->band->legend;
    const gboolean is_first = merger->classes->len == 0;
    map->pairs = nadir_arena_alloc(arena, NadirCodePair, legend->count);
    for (const NadirClass *class = legend->classes; class < legend->classes + legend->count;
         class ++)
        if (!is_fill(map, class->code))
            map->pairs[map->pair_count++] = (NadirCodePair){
                .from = (float)class->code, .to = (float)merge_class(merger, *class, is_first)};
}

static const NadirLegend *merge_legends(const NadirBuild *build, Map *maps, int count)
{
    g_autoptr(GArray) classes = g_array_new(FALSE, FALSE, sizeof(NadirClass));
    g_autoptr(GHashTable) key_of_code = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) code_of_key =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Merger merger = {.classes = classes,
                     .key_of_code = key_of_code,
                     .code_of_key = code_of_key,
                     .lowest_free = 1};
    for (Map *map = maps; map < maps + count; map++)
        if (has_names(map->band->legend))
            merge_named_map(&merger, build->arena, map);
    const gboolean is_any_named = classes->len > 0;
    for (const Map *map = maps; map < maps + count; map++) {
        if (map->pairs != NULL)
            continue;
        if (is_any_named)
            nadir_build_note(build, _("Not all maps name their classes, so those that do not are "
                                      "matched by their codes."));
        const NadirLegend *legend = map->band->legend;
        for (int i = 0; legend != NULL && i < legend->count; i++)
            if (!is_fill(map, legend->classes[i].code))
                merge_class(&merger, legend->classes[i], FALSE);
    }
    NadirClass *kept = nadir_arena_alloc(build->arena, NadirClass, classes->len);
    for (guint i = 0; i < classes->len; i++)
        kept[i] = g_array_index(classes, NadirClass, i);
    return nadir_legend_keep(build->arena, kept, (int)classes->len);
}

static gboolean fits_bytes(const Map *map, const NadirLegend *merged)
{
    for (int i = 0; i < map->pair_count; i++)
        if (nadir_code_of(map->pairs[i].to) == NADIR_NO_CLASS)
            return FALSE;
    NadirBand band = *map->band;
    if (band.legend == NULL)
        band.legend = merged;
    return map->pairs != NULL || nadir_band_has_byte_codes(&band, *map->signal);
}

void nadir_build_common_legend(const NadirBuild *build, NadirImage *const *images, const int *bands,
                               int count)
{
    if (count < 2)
        return;
    g_autofree Map *maps = g_new(Map, count);
    gboolean have_one_legend = TRUE;
    gboolean have_one_nodata = TRUE;
    for (int i = 0; i < count; i++) {
        maps[i] =
            (Map){.band = &images[i]->bands[bands[i]], .signal = &images[i]->signals[bands[i]]};
        have_one_legend &= are_equal(maps[i].band->legend, maps->band->legend);
        have_one_nodata &= maps[i].band->nodata == maps->band->nodata;
    }
    if (have_one_legend && maps->band->legend == NULL)
        return;
    const NadirLegend *legend =
        have_one_legend ? maps->band->legend : merge_legends(build, maps, count);
    gboolean are_bytes = TRUE;
    for (int i = 0; i < count; i++)
        are_bytes &= fits_bytes(&maps[i], legend);

    for (Map *map = maps; map < maps + count; map++) {
        NadirCodeMapping mapping = {.pairs = map->pairs,
                                    .count = map->pair_count,
                                    .unlisted = map->pairs != NULL ? NADIR_UNLISTED_DROPPED
                                                                   : NADIR_UNLISTED_KEPT,
                                    .encoding = are_bytes ? NADIR_CLASSES : NADIR_VALUES,
                                    .step = build->position};
        const gboolean must_widen = !are_bytes && map->signal->node->encoding.type == NADIR_UINT8;
        if (map->pairs != NULL || must_widen) {
            *map->signal = nadir_signal_map_codes(build->arena, *map->signal, mapping);
            map->band->has_nodata = TRUE;
        }
        /* One map's value for no data may be another's class. */
        if (!have_one_legend || !have_one_nodata)
            map->band->nodata = are_bytes ? NADIR_NO_CLASS : NAN;
        map->band->legend = legend;
    }
}

NadirEncoding nadir_codes_encoding(const NadirBand *band, const NadirSignal *maps, int count)
{
    for (int i = 0; i < count; i++)
        if (!nadir_band_has_byte_codes(band, maps[i]))
            return NADIR_VALUES;
    return NADIR_CLASSES;
}
