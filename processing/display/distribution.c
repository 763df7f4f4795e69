#include "display/distribution.h"

#include "engine/sweep.h"

static int compare_values(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Calibrated counts lie on a lattice. Bins that are no multiple of its step would form a comb. */
static void place_bins(NadirDistribution *distribution, const float *sorted, size_t count)
{
    float low = distribution->quantiles[2], high = distribution->quantiles[NADIR_QUANTILES - 2];
    float step = INFINITY;
    for (size_t i = 1; i < count; i++)
        step = sorted[i] > sorted[i - 1] ? MIN(step, sorted[i] - sorted[i - 1]) : step;
    step = isfinite(step) ? step : MAX(fabsf(low), 1) / NADIR_HISTOGRAM_BINS;
    double width = MAX(ceil((high - low + step) / NADIR_HISTOGRAM_BINS / (double)step), 1) * step;
    distribution->first_edge = low - step / 2;
    distribution->last_edge = (float)(distribution->first_edge + width * NADIR_HISTOGRAM_BINS);
    for (size_t i = 0; i < count; i++) {
        double bin = floor((sorted[i] - distribution->first_edge) / width);
        if (bin >= 0 && bin < NADIR_HISTOGRAM_BINS)
            distribution->bins[(int)bin]++;
    }
}

static void measure_band(float *values, size_t pixels, NadirDistribution *distribution)
{
    *distribution = (NadirDistribution){0};
    size_t count = 0;
    double sum = 0, squares = 0;
    for (size_t i = 0; i < pixels; i++) {
        if (isfinite(values[i])) {
            sum += values[i];
            values[count++] = values[i];
        }
    }
    if (count == 0)
        return;

    qsort(values, count, sizeof *values, compare_values);
    for (size_t i = 0; i <= NADIR_QUANTILES; i++)
        distribution->quantiles[i] =
            values[(i * (count - 1) + NADIR_QUANTILES / 2) / NADIR_QUANTILES];
    size_t at_top = 1, below_top = 0;
    while (at_top < count && values[count - 1 - at_top] == values[count - 1])
        at_top++;
    while (at_top + below_top < count &&
           values[count - 1 - at_top - below_top] == values[count - 1 - at_top])
        below_top++;
    distribution->saturated = at_top > 2 * below_top + 1 ? (float)at_top / (float)count : 0;
    double mean = sum / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    distribution->mean = (float)mean;
    distribution->deviation = (float)sqrt(squares / (double)count);
    place_bins(distribution, values, count);
}

gboolean nadir_distributions_measure(NadirRun *run, const NadirImage *image, NadirRect area,
                                     NadirDistribution *distributions, GError **error)
{
    g_autofree float *values =
        nadir_read_values(run, image->signals, image->band_count, area, error);
    size_t pixels = (size_t)area.width * area.height;
    for (int i = 0; values != NULL && i < image->band_count; i++)
        measure_band(values + i * pixels, pixels, &distributions[i]);
    return values != NULL;
}

double nadir_distribution_share_below(const NadirDistribution *distribution, float value)
{
    int low = 0, high = NADIR_QUANTILES;
    while (low < high) {
        int middle = (low + high) / 2;
        if (distribution->quantiles[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return (double)low / NADIR_QUANTILES;
}
