#include "source/formats/pixel-sample.h"

#include "source/formats/source-area.h"
#include "source/formats/validity.h"

enum {
    LEAST_ROWS = 8,
    MOST_BYTES = 64 << 20, /* of a block */
    MOST_VALUES = 4096,    /* that are kept of a band at one place */
};

/* In sixths of the width and the height. */
static const int places[][2] = {{3, 3}, {1, 1}, {5, 5}, {5, 2}, {1, 4},
                                {3, 0}, {2, 6}, {0, 2}, {6, 4}};

static NadirRect block_at(const NadirNode *node, const int place[2])
{
    int rows =
        node->row_step > 0
            ? MIN(nadir_divide_up(LEAST_ROWS, node->row_step) * node->row_step, node->block_height)
            : node->block_height;
    int x = (node->width - 1) * place[0] / 6;
    int y = (node->height - 1) * place[1] / 6;
    return nadir_rect_intersect((NadirRect){.x = x - x % node->block_width,
                                            .y = y - y % rows,
                                            .width = node->block_width,
                                            .height = rows},
                                nadir_node_bounds(node));
}

static void keep_values(const NadirPlane *plane, GArray *kept)
{
    size_t count = (size_t)plane->area.width * plane->area.height;
    size_t valid = 0;
    g_autofree double *values = g_new(double, count);
    nadir_samples_to_doubles(plane->encoding, plane->data, count, values);
    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i]))
            values[valid++] = values[i];
    /* An odd step does not keep to the same columns of a tile. */
    size_t step = (valid / MOST_VALUES) | 1;
    for (size_t i = 0; i < valid; i += step)
        g_array_append_val(kept, values[i]);
}

/* `kept` has an array for each output. */
static gboolean read_block(const NadirNode *node, NadirRect area, GArray **kept)
{
    size_t plane_bytes = (size_t)area.width * area.height * nadir_sample_size(node->encoding.type);
    if (plane_bytes * node->output_count > MOST_BYTES)
        return FALSE;
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autoptr(GError) error = NULL; /* a run will meet it again */
    const NadirPlane *planes = nadir_source_planes_new(arena, node, area, &error);
    if (planes == NULL || !node->operation->read(node, planes, &error))
        return FALSE;
    for (int i = 0; i < node->output_count; i++)
        keep_values(&planes[i], kept[i]);
    return TRUE;
}

static int compare_values(gconstpointer a, gconstpointer b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static NadirPixelSample summarise(GArray *kept)
{
    NadirPixelSample sample = {
        .count = (int)kept->len, .low = NAN, .median = NAN, .high = NAN, .maximum = NAN};
    const double *values = (const double *)kept->data;
    if (kept->len == 0)
        return sample;
    g_array_sort(kept, compare_values);
    sample.low = values[kept->len / 100];
    sample.median = values[kept->len / 2];
    sample.maximum = values[kept->len - 1];
    sample.high = values[kept->len - 1 - kept->len / 100];
    for (guint i = 0; i < kept->len; i++)
        sample.has_fractions |= values[i] != floor(values[i]);
    return sample;
}

/* One for each output. */
static const NadirPixelSample *sample_node(NadirArena *arena, const NadirNode *node, guint enough)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (int i = 0; i < node->output_count; i++)
        g_ptr_array_add(kept, g_array_new(FALSE, FALSE, sizeof(double)));
    gboolean is_read = TRUE;
    gboolean wants_more = TRUE;
    for (guint place = 0; is_read && wants_more && place < G_N_ELEMENTS(places); place++) {
        is_read = read_block(node, block_at(node, places[place]), (GArray **)kept->pdata);
        wants_more = FALSE;
        for (guint i = 0; i < kept->len; i++)
            wants_more |= ((GArray *)kept->pdata[i])->len < enough;
    }
    NadirPixelSample *samples = nadir_arena_alloc(arena, NadirPixelSample, node->output_count);
    for (guint i = 0; i < kept->len; i++) {
        samples[i] = summarise(kept->pdata[i]);
        if (!is_read && samples[i].count == 0)
            samples[i].count = -1;
    }
    return samples;
}

const NadirPixelSample *nadir_sample_pixels(NadirArena *arena, const NadirSignal *signals,
                                            int count, int enough)
{
    NadirPixelSample *samples = nadir_arena_alloc(arena, NadirPixelSample, count);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < count; i++) {
        NadirSignal stored = nadir_signal_stored(signals[i]);
        if (!g_hash_table_contains(seen, stored.node))
            g_hash_table_insert(seen, (gpointer)stored.node,
                                (gpointer)sample_node(arena, stored.node, enough));
        samples[i] =
            ((const NadirPixelSample *)g_hash_table_lookup(seen, stored.node))[stored.output];
    }
    return samples;
}
