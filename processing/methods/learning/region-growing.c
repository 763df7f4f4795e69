#include "methods/learning/region-growing.h"

#include "base/error.h"
#include "methods/statistics/regression.h"

enum {
    REACH = 40
};

/* Marks a pixel of the region, in place of its distance. */
static const float taken = -1;

/* Adds each pixel's squared distance from the mean around the seed, in standard deviations. */
static void add_band(const float *values, NadirRect area, int seed, float *distances)
{
    const int count = area.width * area.height;
    NadirRect near =
        nadir_rect_intersect((NadirRect){seed % area.width - 1, seed / area.width - 1, 3, 3},
                             (NadirRect){0, 0, area.width, area.height});
    double sum = 0;
    double valid = 0;
    double variance = nadir_regress(values, values, count).xx;
    for (int i = 0; i < near.width * near.height; i++) {
        float value = values[(near.y + i / near.width) * area.width + near.x + i % near.width];
        if (isfinite(value)) {
            sum += value;
            valid++;
        }
    }
    for (int i = 0; i < count; i++)
        distances[i] += (float)(pow(values[i] - sum / valid, 2) / fmax(variance, 1e-30));
}

/* Takes the pixels below the threshold that are joined to the seed by their sides. */
static void flood_fill(float *distances, NadirRect area, int seed, double threshold)
{
    const int count = area.width * area.height;
    g_autofree int *queue = g_new(int, count);
    int end = 0;
    queue[end++] = seed;
    distances[seed] = taken;
    for (int next = 0; next < end; next++) {
        const int at = queue[next];
        const int column = at % area.width;
        const int neighbours[] = {column > 0 ? at - 1 : at, column + 1 < area.width ? at + 1 : at,
                                  at - area.width, at + area.width};
        for (int i = 0; i < 4; i++) {
            const int pixel = neighbours[i];
            if (pixel >= 0 && pixel < count && distances[pixel] >= 0 &&
                distances[pixel] < threshold) {
                queue[end++] = pixel;
                distances[pixel] = taken;
            }
        }
    }
}

static GArray *list_taken_runs(const float *distances, NadirRect area)
{
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(NadirRunOfPixels));
    for (int i = 0; i < area.width * area.height; i++) {
        if (distances[i] != taken)
            continue;
        if (i % area.width > 0 && distances[i - 1] == taken) {
            g_array_index(runs, NadirRunOfPixels, runs->len - 1).length++;
        } else {
            NadirRunOfPixels run = {area.x + i % area.width, area.y + i / area.width, 1};
            g_array_append_val(runs, run);
        }
    }
    return runs;
}

GArray *nadir_grow_region(NadirRun *run, const NadirImage *image, int x, int y, double tolerance,
                          GError **error)
{
    const NadirRect area = nadir_rect_intersect(nadir_rect_grow((NadirRect){x, y, 1, 1}, REACH),
                                                nadir_grid_bounds(&image->grid));
    g_return_val_if_fail(area.width > 0, NULL);
    size_t count;
    g_autofree float *values = nadir_sample_evenly(
        run, image->signals, image->band_count,
        (NadirSampling){.area = area, .max_pixels = G_MAXINT, .side = 2 * REACH + 1}, &count,
        error);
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

    flood_fill(distances, area, seed, tolerance * tolerance * image->band_count);
    return list_taken_runs(distances, area);
}
