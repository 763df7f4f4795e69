#include "methods/clouds/keys.h"

enum {
    SAMPLES_ACROSS = 4
};

guint64 *nadir_count_keys(NadirRun *run, const NadirNode *node, int key_count, GError **error)
{
    g_autofree guint64 *counts = g_new0(guint64, key_count);
    NadirReduction reduction = {"clouds-count-keys", &key_count, .counters = counts,
                                .counter_count = key_count};
    const NadirRect all = nadir_node_bounds(node);
    const int across = node->operation->is_estimate ? SAMPLES_ACROSS : 1;
    for (int i = 0; i < across * across; i++) {
        NadirRect part = {all.width * (1 + i % across) / (across + 1) / NADIR_TILE * NADIR_TILE,
                          all.height * (1 + i / across) / (across + 1) / NADIR_TILE * NADIR_TILE,
                          NADIR_TILE / 2, NADIR_TILE / 2};
        if (!nadir_reduce(run, node, &reduction, across > 1 ? nadir_rect_intersect(part, all) : all,
                          NULL, error))
            return NULL;
    }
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
