#include "methods/time/profile.h"

#include "methods/statistics/regression.h"
#include "methods/statistics/statistics.h"

enum {
    MAX_SAMPLES = 1 << 14
};

static double *read_pixel(NadirRun *run, const NadirSignal *signals, int count, NadirRect pixel,
                          GError **error)
{
    g_autofree float *values =
        nadir_gather(run, signals, count, &(NadirRunOfPixels){pixel.x, pixel.y, 1}, 1, error);
    if (values == NULL)
        return NULL;
    double *copy = g_new(double, count);
    for (int i = 0; i < count; i++)
        copy[i] = values[i];
    return copy;
}

static double *average_shape(NadirRun *run, const NadirSignal *signals, int count,
                             const NadirShapes *shapes, int shape, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirMoments *moments =
        nadir_measure_moments(run, nadir_shapes_signal(arena, shapes, shape), signals, count,
                              shapes->at[shape].bounds, error);
    if (moments == NULL)
        return NULL;
    double *means = g_new(double, count);
    for (int i = 0; i < count; i++)
        means[i] = moments[i + 1].count > 0 ? moments[i + 1].mean : NAN;
    return means;
}

double *nadir_profile_measure(NadirRun *run, const NadirImage *const *images, int count,
                              const int *bands, int band_count, const NadirShapes *shapes,
                              int shape, NadirRect pixel, GError **error)
{
    const int total = count * band_count;
    g_autofree NadirSignal *signals = g_new(NadirSignal, total);
    for (int i = 0; i < total; i++)
        signals[i] = images[i % count]->signals[bands[i / count]];
    if (shapes == NULL)
        return read_pixel(run, signals, total, pixel, error);
    return average_shape(run, signals, total, shapes, shape, error);
}

gboolean nadir_date_masked_share(NadirRun *run, const NadirDate *date, double *share,
                                 GError **error)
{
    *share = NAN;
    double valid_before = 0;
    double valid_in_both = 0;
    for (int i = 0; i < date->scene_count; i++) {
        const NadirImage *before = date->scenes[i].before;
        const NadirImage *after = date->scenes[i].after;
        if (before == NULL || !nadir_grid_matches(&before->grid, &after->grid))
            return TRUE;
        size_t length;
        NadirSampling sampling = {
            .area = nadir_grid_bounds(&after->grid), .max_pixels = MAX_SAMPLES, .side = 8};
        g_autofree float *values = nadir_sample_evenly(
            run, (NadirSignal[]){*before->signals, *after->signals}, 2, sampling, &length, error);
        if (values == NULL)
            return FALSE;
        valid_before += nadir_regress(values, values, length).count;
        valid_in_both += nadir_regress(values, values + length, length).count;
    }
    *share = 1 - valid_in_both / valid_before;
    return TRUE;
}
