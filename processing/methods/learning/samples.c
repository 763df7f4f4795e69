#include "methods/learning/samples.h"

#include "base/hash.h"
#include "methods/learning/random.h"

static size_t size_of(int band_count, size_t count)
{
    return sizeof(NadirSamples) + count * (sizeof(NadirSample) + band_count * sizeof(float));
}

NadirSamples *nadir_samples_new(int band_count, size_t capacity)
{
    NadirSamples *samples = g_malloc0(size_of(band_count, capacity));
    samples->band_count = band_count;
    return samples;
}

void nadir_samples_add(NadirSamples *samples, const NadirSample *header, const float *values,
                       size_t stride)
{
    for (int band = 0; band < samples->band_count; band++)
        if (!isfinite(values[band * stride]))
            return;
    NadirSample *sample = nadir_samples_at(samples, samples->count++);
    *sample = *header;
    for (int band = 0; band < samples->band_count; band++)
        sample->values[band] = values[band * stride];
    samples->of_label[header->label]++;
}

/* The most pixels of one class with which all fit. */
static gint64 find_cap(const gint64 sizes[256])
{
    gint64 low = 1;
    gint64 high = NADIR_MAX_TRAINING_SAMPLES;
    while (low < high) {
        gint64 middle = (low + high + 1) / 2;
        gint64 total = 0;
        for (int i = 0; i < 256; i++)
            total += MIN(sizes[i], middle);
        if (total <= NADIR_MAX_TRAINING_SAMPLES)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static GBytes *gather_samples(const NadirNode *node, NadirRun *run, GError **error)
{
    const NadirLabels *labels = node->source;
    gint64 disputed;
    gint64 offered = 0;
    gint64 remaining[256] = {0};
    gint64 wanted[256];
    g_autoptr(GArray) all = nadir_labels_list_runs(labels, &disputed);
    const NadirLabelledRun *runs = (const NadirLabelledRun *)all->data;
    for (guint i = 0; i < all->len; i++) {
        remaining[labels->places[runs[i].feature]] += runs[i].pixels.length;
        offered += runs[i].pixels.length;
    }
    const gint64 cap = find_cap(remaining);
    for (int i = 0; i < 256; i++)
        wanted[i] = MIN(remaining[i], cap);

    /* Knuth's selection: each pixel is taken with the share that is still wanted of the rest. */
    g_autoptr(GArray) pixels = g_array_new(FALSE, FALSE, sizeof(NadirRunOfPixels));
    g_autoptr(GArray) features = g_array_new(FALSE, FALSE, sizeof(int));
    guint64 state = nadir_random_stream(*(const int *)node->settings, 0);
    for (guint i = 0; i < all->len; i++) {
        const int label = labels->places[runs[i].feature];
        for (int x = 0; x < runs[i].pixels.length; x++) {
            double draw = nadir_random_share(&state) * (double)remaining[label];
            remaining[label]--;
            if (draw >= (double)wanted[label])
                continue;
            wanted[label]--;
            g_array_append_val(pixels,
                               ((NadirRunOfPixels){runs[i].pixels.x + x, runs[i].pixels.y, 1}));
            g_array_append_val(features, runs[i].feature);
        }
    }
    g_autofree float *values = NULL;
    if (pixels->len > 0) {
        values = nadir_gather(run, node->inputs, node->input_count,
                              (const NadirRunOfPixels *)pixels->data, pixels->len, error);
        if (values == NULL)
            return NULL;
    }
    NadirSamples *samples = nadir_samples_new(node->input_count, pixels->len);
    samples->labelled = offered;
    samples->conflicting = disputed;
    samples->is_thinned = offered > pixels->len;
    for (guint i = 0; i < pixels->len; i++) {
        int feature = g_array_index(features, int, i);
        const NadirRunOfPixels *pixel = &g_array_index(pixels, NadirRunOfPixels, i);
        const NadirSample header = {
            .label = labels->places[feature], .feature = feature, .position = {pixel->x, pixel->y}};
        nadir_samples_add(samples, &header, values + i, pixels->len);
    }
    return g_bytes_new_take(samples, size_of(samples->band_count, samples->count));
}

const NadirNode *nadir_samples_node(NadirArena *arena, const NadirLabels *labels,
                                    const NadirSignal *signals, int count, int seed, int step)
{
    static const NadirOperation operation = {
        .name = "samples", .analyse = gather_samples, .is_estimate = TRUE};
    return nadir_node_new(
        arena, &(NadirNode){.operation = &operation,
                            .inputs = signals,
                            .input_count = count,
                            NADIR_SETTINGS(seed),
                            .source = (void *)labels,
                            .step = step,
                            .key = nadir_hash_bytes(labels->shapes->key, labels->places,
                                                    labels->shapes->count * sizeof(int))});
}
