#include "methods/clouds/keys.h"

enum {
    SAMPLES_ACROSS = 4
};

/* One of the small squares that an estimate counts. They are spread evenly, and begin on tiles. */
static NadirRect sample_square(NadirRect all, int index)
{
    int x = all.width * (1 + index % SAMPLES_ACROSS) / (SAMPLES_ACROSS + 1);
    int y = all.height * (1 + index / SAMPLES_ACROSS) / (SAMPLES_ACROSS + 1);
    NadirRect square = {x / NADIR_TILE * NADIR_TILE, y / NADIR_TILE * NADIR_TILE, NADIR_TILE / 2,
                        NADIR_TILE / 2};
    return nadir_rect_intersect(square, all);
}

static guint64 *count(NadirRun *run, const NadirNode *node, NadirReduction reduction,
                      GError **error)
{
    g_autofree guint64 *counts = g_new0(guint64, reduction.counter_count);
    reduction.counters = counts;
    const NadirRect all = nadir_node_bounds(node);
    if (node->operation->is_estimate) {
        for (int i = 0; i < SAMPLES_ACROSS * SAMPLES_ACROSS; i++)
            if (!nadir_reduce(run, node, &reduction, sample_square(all, i), NULL, error))
                return NULL;
    } else if (!nadir_reduce(run, node, &reduction, all, NULL, error)) {
        return NULL;
    }
    return g_steal_pointer(&counts);
}

guint64 *nadir_count_keys(NadirRun *run, const NadirNode *node, int key_count, GError **error)
{
    NadirReduction reduction = {
        .kernel = "clouds-count-keys", .settings = &key_count, .counter_count = key_count};
    return count(run, node, reduction, error);
}

guint64 *nadir_count_keys_with(NadirRun *run, const NadirNode *node, const char *kernel,
                               int key_count, GError **error)
{
    NadirReduction reduction = {
        .kernel = kernel, .settings = node->settings, .counter_count = key_count};
    return count(run, node, reduction, error);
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
    guint64 count = histogram[0];
    while ((double)count < wanted && bin < NADIR_TOP_BIN) {
        bin++;
        count += histogram[bin];
    }
    return bin;
}

void nadir_histogram_add(guint64 *histogram, const guint64 *other)
{
    for (int bin = 0; bin < NADIR_BINS; bin++)
        histogram[bin] += other[bin];
}
