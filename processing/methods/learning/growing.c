#include "methods/learning/growing.h"

#include "base/error.h"
#include "methods/statistics/regression.h"

enum {
    REACH = 40
};

static void add_band(const float *values, NadirRect area, int seed, float *distances)
{
    const int count = area.width * area.height;
    NadirRect near =
        nadir_rect_intersect((NadirRect){seed % area.width - 1, seed / area.width - 1, 3, 3},
                             (NadirRect){0, 0, area.width, area.height});
    double mean = 0, taken = 0, variance = nadir_regress(values, values, count).xx;
    for (int i = 0; i < near.width * near.height; i++) {
        float value = values[(near.y + i / near.width) * area.width + near.x + i % near.width];
        mean += isfinite(value) ? value : 0;
        taken += isfinite(value) != 0;
    }
    for (int i = 0; i < count; i++)
        distances[i] += (float)(pow(values[i] - mean / taken, 2) / fmax(variance, 1e-30));
}

GArray *nadir_grow_region(NadirRun *run, const NadirImage *image, int x, int y, double tolerance,
                          GError **error)
{
    const NadirRect area = nadir_rect_intersect(nadir_rect_grow((NadirRect){x, y, 1, 1}, REACH),
                                                nadir_grid_bounds(&image->grid));
    g_return_val_if_fail(area.width > 0, NULL);
    size_t count;
    g_autofree float *values =
        nadir_sample_evenly(run, image->signals, image->band_count,
                            (NadirSampling){area, G_MAXINT, 2 * REACH + 1}, &count, error);
    if (values == NULL)
        return NULL;
    const int seed = (y - area.y) * area.width + x - area.x;
    g_autofree float *distances = g_new0(float, count);
    for (int band = 0; band < image->band_count; band++)
        if (!image->bands[band].is_bad)
            add_band(values + band * count, area, seed, distances);
    if (isnan(distances[seed])) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE, _("That pixel has no data."));
        return NULL;
    }

    /* A pixel that has been taken has the distance -1. */
    g_autofree int *queue = g_new(int, count);
    distances[queue[0] = seed] = -1;
    for (int next = 0, end = 1; next < end; next++) {
        const int at = queue[next], column = at % area.width;
        const int beside[] = {column > 0 ? at - 1 : at, column + 1 < area.width ? at + 1 : at,
                              at - area.width, at + area.width};
        for (int i = 0; i < 4; i++)
            if (beside[i] >= 0 && beside[i] < (int)count && distances[beside[i]] >= 0 &&
                distances[beside[i]] < tolerance * tolerance * image->band_count)
                distances[queue[end++] = beside[i]] = -1;
    }
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(NadirRunOfPixels));
    for (int i = 0; i < (int)count; i++) {
        if (distances[i] == -1 && i % area.width > 0 && distances[i - 1] == -1)
            g_array_index(runs, NadirRunOfPixels, runs->len - 1).length++;
        else if (distances[i] == -1)
            g_array_append_val(
                runs, ((NadirRunOfPixels){area.x + i % area.width, area.y + i / area.width, 1}));
    }
    return runs;
}
