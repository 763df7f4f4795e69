#include "methods/time/profile.h"

#include "methods/statistics/regression.h"
#include "methods/statistics/statistics.h"

enum {
    MOST_SAMPLES = 1 << 14
};

double *nadir_profile_measure(NadirRun *run, const NadirImage *const *images, int count,
                              const int *bands, int band_count, const NadirShapes *shapes,
                              int shape, NadirRect pixel, GError **error)
{
    const int total = count * band_count;
    g_autofree NadirSignal *signals = g_new(NadirSignal, total);
    for (int i = 0; i < total; i++)
        signals[i] = images[i % count]->signals[bands[i / count]];
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autofree float *values =
        shapes == NULL
            ? nadir_gather(run, signals, total, &(NadirRunOfPixels){pixel.x, pixel.y, 1}, 1, error)
            : NULL;
    const NadirMoments *moments =
        shapes != NULL ? nadir_measure_moments(run, nadir_shapes_signal(arena, shapes, shape),
                                               signals, total, shapes->at[shape].bounds, error)
                       : NULL;
    if (values == NULL && moments == NULL)
        return NULL;
    double *means = g_new(double, total);
    for (int i = 0; i < total; i++)
        means[i] = values != NULL             ? values[i]
                   : moments[i + 1].count > 0 ? moments[i + 1].mean
                                              : NAN;
    return means;
}

gboolean nadir_date_measure_loss(NadirRun *run, const NadirDate *date, double *share,
                                 GError **error)
{
    *share = NAN;
    if (date->before == NULL || !nadir_grid_matches(&date->before->grid, &date->after->grid))
        return TRUE;
    size_t length;
    g_autofree float *values = nadir_sample_evenly(
        run, (NadirSignal[]){*date->before->signals, *date->after->signals}, 2,
        (NadirSampling){nadir_grid_bounds(&date->after->grid), MOST_SAMPLES, 8}, &length, error);
    if (values != NULL)
        *share = 1 - nadir_regress(values, values + length, length).count /
                         nadir_regress(values, values, length).count;
    return values != NULL;
}
