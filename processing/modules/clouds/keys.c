#include "modules/clouds/keys.h"

/* A partial is a whole histogram, so a large scene takes large blocks. */
static const double large_scene_pixels = 16e6;

typedef struct {
    int key_count;
    guint64 *counts;
} Total;

static void merge(void *total, const void *partial)
{
    const Total sums = *(const Total *)total;
    for (int key = 0; key < sums.key_count; key++)
        sums.counts[key] += ((const uint32_t *)partial)[key];
}

guint64 *nadir_count_keys(NadirRun *run, const NadirNode *node, int key_count, GError **error)
{
    gboolean is_large = (double)node->width * node->height > large_scene_pixels;
    NadirReduction reduction = {.kernel = "clouds-count-keys",
                                .settings = &key_count,
                                .partial_size = key_count * sizeof(uint32_t),
                                .block_size = is_large ? 4 * NADIR_TILE : NADIR_TILE,
                                .merge = merge};
    g_autofree guint64 *counts = g_new0(guint64, key_count);
    Total total = {key_count, counts};
    if (!nadir_reduce(run, node, &reduction, nadir_node_bounds(node), &total, error))
        return NULL;
    return g_steal_pointer(&counts);
}

double nadir_histogram_count(const guint64 *histogram, int end)
{
    guint64 count = 0;
    for (int bin = 0; bin < end; bin++)
        count += histogram[bin];
    return (double)count;
}

double nadir_histogram_mean(const guint64 *histogram, int end)
{
    guint64 sum = 0;
    for (int bin = 0; bin < end; bin++)
        sum += histogram[bin] * bin;
    return (double)sum / nadir_histogram_count(histogram, end);
}

int nadir_histogram_percentile(const guint64 *histogram, double percent)
{
    double wanted = MAX(nadir_histogram_count(histogram, NADIR_BINS) * percent / 100, 1);
    int bin = 0;
    for (guint64 count = histogram[0]; (double)count < wanted && bin < NADIR_TOP_BIN;)
        count += histogram[++bin];
    return bin;
}

void nadir_histogram_add(guint64 *histogram, const guint64 *other)
{
    for (int bin = 0; bin < NADIR_BINS; bin++)
        histogram[bin] += other[bin];
}
