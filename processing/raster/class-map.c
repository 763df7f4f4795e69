#include "raster/class-map.h"

#include "base/error.h"
#include "engine/analysis.h"
#include "engine/sweep.h"

enum {
    MAX_INDEXED = NADIR_NO_CLASS,
    STRIP_PIXELS = 1 << 21,
};

/* In no order. The search ends once there are too many. */
typedef struct {
    int count;
    float codes[MAX_INDEXED + 1];
} Occurring;

static int compare_pairs(const void *a, const void *b)
{
    const float first = ((const NadirCodePair *)a)->from;
    const float second = ((const NadirCodePair *)b)->from;
    return (first > second) - (first < second);
}

NadirSignal nadir_signal_map_codes(NadirArena *arena, NadirSignal signal, NadirCodeMapping mapping)
{
    static const NadirOperation operation = {.name = "codes"};
    const size_t size = sizeof(NadirCodeMap) + mapping.count * sizeof(NadirCodePair);
    g_autofree NadirCodeMap *map = g_malloc(size);
    *map = (NadirCodeMap){.count = mapping.count, .unlisted = mapping.unlisted};
    NadirCodePair *pairs = (NadirCodePair *)nadir_code_pairs(map);
    for (int i = 0; i < mapping.count; i++)
        pairs[i] = mapping.pairs[i];
    qsort(pairs, mapping.count, sizeof *pairs, compare_pairs);
    NadirNode node = {.operation = &operation,
                      .inputs = &signal,
                      .input_count = 1,
                      .analysis = mapping.check,
                      .settings = map,
                      .settings_size = size,
                      .encoding = mapping.encoding,
                      .step = mapping.step};
    return nadir_node_output(nadir_node_new(arena, &node), 0);
}

gboolean nadir_band_has_byte_codes(const NadirBand *band, NadirSignal signal)
{
    const NadirEncoding encoding = signal.node->encoding;
    if (band->legend == NULL || encoding.type != NADIR_UINT8)
        return FALSE;
    /* Palettes are padded with black. */
    const NadirClass *last = nadir_legend_find(band->legend, NADIR_NO_CLASS);
    return last == NULL || (last->name == NULL && last->rgb == 0) ||
           (encoding.has_fill && encoding.fill == NADIR_NO_CLASS);
}

gboolean nadir_band_reserve_nodata(NadirBand *band, NadirEncoding *encoding)
{
    if (!encoding->has_fill && encoding->type == NADIR_UINT8 && band->legend != NULL &&
        nadir_legend_find(band->legend, NADIR_NO_CLASS) == NULL) {
        *encoding = NADIR_CLASSES;
        band->nodata = NADIR_NO_CLASS;
    }
    return encoding->has_fill || nadir_sample_is_float(encoding->type);
}

static gboolean occurs(const Occurring *occurring, float code)
{
    for (int i = 0; i < occurring->count; i++)
        if (occurring->codes[i] == code)
            return TRUE;
    return FALSE;
}

static void add_occurring(Occurring *occurring, const float *values, size_t count)
{
    float recent[256]; /* by a hash, which spares most searches */
    for (guint i = 0; i < G_N_ELEMENTS(recent); i++)
        recent[i] = NAN;
    for (size_t i = 0; i < count && occurring->count <= MAX_INDEXED; i++) {
        float *slot = &recent[nadir_float_to_bits(values[i]) * 2654435761U >> 24];
        if (*slot == values[i] || isnan(values[i]))
            continue;
        *slot = values[i];
        if (!occurs(occurring, values[i]))
            occurring->codes[occurring->count++] = values[i];
    }
}

static GBytes *find_occurring(const NadirNode *node, NadirRun *run, GError **error)
{
    const NadirRect bounds = nadir_node_bounds(node);
    const int width = STRIP_PIXELS / NADIR_TILE;
    Occurring occurring = {0};
    for (int i = 0; i < nadir_rect_count_cells(bounds, width, NADIR_TILE); i++) {
        const NadirRect strip = nadir_rect_cell(bounds, width, NADIR_TILE, i);
        g_autofree float *values = nadir_read_values(run, node->inputs, 1, strip, error);
        if (values == NULL)
            return NULL;
        add_occurring(&occurring, values, (size_t)strip.width * strip.height);
    }
    return g_bytes_new(&occurring, sizeof occurring);
}

static int compare_classes(gconstpointer a, gconstpointer b)
{
    return ((const NadirClass *)a)->code - ((const NadirClass *)b)->code;
}

/* Those that occur, and the other named ones if there is room for them all. */
static gboolean list_occurring_classes(NadirArena *arena, const NadirImage *map, NadirRun *run,
                                       GArray *classes, GError **error)
{
    static const NadirOperation operation = {.name = "find-codes", .analyse = find_occurring};
    NadirNode node = {.operation = &operation, .inputs = map->signals, .input_count = 1};
    const Occurring *occurring = nadir_run_analyse(run, nadir_node_new(arena, &node), error);
    if (occurring == NULL)
        return FALSE;
    const NadirLegend *legend = map->bands->legend;
    for (int i = 0; i < occurring->count; i++) {
        const float code = occurring->codes[i];
        if (fabsf(code) > NADIR_MAX_CODE || code != floorf(code))
            return nadir_fail(error, NADIR_ERROR_SCENE,
                              _("This class map holds %g, which is no code of a class."), code);
        const NadirClass unlisted = {.code = (int)code};
        const NadirClass *listed = nadir_legend_find(legend, unlisted.code);
        g_array_append_vals(classes, listed != NULL ? listed : &unlisted, 1);
    }
    for (int i = 0; i < legend->count; i++)
        if (legend->classes[i].name != NULL && !occurs(occurring, (float)legend->classes[i].code))
            g_array_append_val(classes, legend->classes[i]);
    if (classes->len > MAX_INDEXED)
        g_array_set_size(classes, occurring->count);
    return TRUE;
}

/* Where there is no room for all, the black entries that pad a palette after its first are left
 * out. */
static void list_legend_classes(const NadirLegend *legend, GArray *classes)
{
    for (int i = 0; i < legend->count; i++) {
        const NadirClass *class = &legend->classes[i];
        const gboolean is_padding = i > 0 && class->name == NULL && class->rgb == 0;
        if (legend->count <= MAX_INDEXED || !is_padding)
            g_array_append_vals(classes, class, 1);
    }
}

const NadirImage *nadir_class_map_recode(NadirArena *arena, const NadirImage *map,
                                         NadirLegend legend, NadirCodeMapping mapping)
{
    NadirImage *output = nadir_image_copy(arena, map);
    output->signals[0] = nadir_signal_map_codes(arena, map->signals[0], mapping);
    output->bands->legend = nadir_arena_copy(arena, &legend, sizeof legend);
    output->bands->has_nodata = TRUE;
    output->bands->nodata = mapping.encoding.has_fill ? NADIR_NO_CLASS : NAN;
    return output;
}

const NadirImage *nadir_class_map_index(NadirArena *arena, const NadirImage *image, NadirRun *run,
                                        GError **error)
{
    const NadirLegend *legend = nadir_image_legend(image);
    if (legend == NULL || nadir_image_is_class_map(image))
        return image;
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(NadirClass));
    if (run == NULL)
        list_legend_classes(legend, list);
    else if (!list_occurring_classes(arena, image, run, list, error))
        return NULL;
    if (list->len > MAX_INDEXED) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("This map has more than the limit of %d classes. Clip it, or merge classes."),
                    MAX_INDEXED);
        return NULL;
    }
    g_array_sort(list, compare_classes);
    const int count = (int)list->len;
    NadirClass *classes = nadir_arena_alloc(arena, NadirClass, count);
    int *original_codes = nadir_arena_alloc(arena, int, NADIR_NO_CLASS + 1);
    NadirCodePair pairs[MAX_INDEXED];
    for (int i = 0; i < count; i++) {
        classes[i] = g_array_index(list, NadirClass, i);
        original_codes[i] = classes[i].code;
        pairs[i] = (NadirCodePair){.from = (float)classes[i].code, .to = (float)i};
        classes[i].code = i;
    }
    NadirLegend indexed = {.classes = classes, .count = count, .original_codes = original_codes};
    return nadir_class_map_recode(arena, image, indexed,
                                  (NadirCodeMapping){.pairs = pairs,
                                                     .count = count,
                                                     .unlisted = NADIR_UNLISTED_DROPPED,
                                                     .encoding = NADIR_CLASSES});
}

const NadirImage *nadir_class_map_restore(NadirArena *arena, const NadirImage *indexed, int step)
{
    const NadirLegend *legend = nadir_image_legend(indexed);
    if (legend == NULL || legend->original_codes == NULL)
        return indexed;
    NadirClass *classes = nadir_arena_alloc(arena, NadirClass, legend->count);
    NadirCodePair pairs[MAX_INDEXED];
    NadirCodeMapping mapping = {
        .pairs = pairs, .count = legend->count, .encoding = NADIR_CLASSES, .step = step};
    for (int i = 0; i < legend->count; i++) {
        classes[i] = legend->classes[i];
        classes[i].code = legend->original_codes[i];
        pairs[i] = (NadirCodePair){.from = (float)i, .to = (float)classes[i].code};
        if (nadir_code_of(pairs[i].to) == NADIR_NO_CLASS)
            mapping.encoding = NADIR_VALUES;
    }
    return nadir_class_map_recode(
        arena, indexed, (NadirLegend){.classes = classes, .count = legend->count}, mapping);
}
