#include "display/distribution.h"

#include "engine/sweep.h"

static int compare_values(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Calibrated counts lie on a lattice. Bins that are no multiple of its step would form a comb. */
static void place_bins(NadirDistribution *distribution, const float *sorted, size_t count)
{
    float low = distribution->quantiles[2];
    float high = distribution->quantiles[NADIR_QUANTILES - 2];
    float step = INFINITY;
    for (size_t i = 1; i < count; i++)
        if (sorted[i] > sorted[i - 1])
            step = MIN(step, sorted[i] - sorted[i - 1]);
    if (!isfinite(step))
        step = MAX(fabsf(low), 1) / NADIR_HISTOGRAM_BINS;
    double width = MAX(ceil((high - low + step) / NADIR_HISTOGRAM_BINS / (double)step), 1) * step;
    distribution->first_edge = low - step / 2;
    distribution->last_edge = (float)(distribution->first_edge + width * NADIR_HISTOGRAM_BINS);
    for (size_t i = 0; i < count; i++) {
        double bin = floor((sorted[i] - distribution->first_edge) / width);
        if (bin >= 0 && bin < NADIR_HISTOGRAM_BINS)
            distribution->bins[(int)bin]++;
    }
}

/* A band counts as saturated if its largest value is much commoner than its second largest. */
static float find_saturated_fraction(const float *sorted, size_t count)
{
    size_t at_top = 1;
    while (at_top < count && sorted[count - 1 - at_top] == sorted[count - 1])
        at_top++;
    size_t below_top = 0;
    while (at_top + below_top < count &&
           sorted[count - 1 - at_top - below_top] == sorted[count - 1 - at_top])
        below_top++;
    return at_top > 2 * below_top + 1 ? (float)at_top / (float)count : 0;
}

static void measure_band(float *values, size_t pixels, NadirDistribution *distribution)
{
    *distribution = (NadirDistribution){0};
    size_t count = 0;
    double sum = 0;
    for (size_t i = 0; i < pixels; i++) {
        if (isfinite(values[i])) {
            sum += values[i];
            values[count] = values[i];
            count++;
        }
    }
    if (count == 0)
        return;

    qsort(values, count, sizeof *values, compare_values);
    for (size_t i = 0; i <= NADIR_QUANTILES; i++)
        distribution->quantiles[i] =
            values[(i * (count - 1) + NADIR_QUANTILES / 2) / NADIR_QUANTILES];
    distribution->saturated = find_saturated_fraction(values, count);
    double mean = sum / (double)count;
    double squares = 0;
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
    if (values == NULL)
        return FALSE;
    size_t pixels = (size_t)area.width * area.height;
    for (int i = 0; i < image->band_count; i++)
        measure_band(values + i * pixels, pixels, &distributions[i]);
    return TRUE;
}

double nadir_distribution_fraction_below(const NadirDistribution *distribution, float value)
{
    int low = 0;
    int high = NADIR_QUANTILES;
    while (low < high) {
        int middle = (low + high) / 2;
        if (distribution->quantiles[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return (double)low / NADIR_QUANTILES;
}
