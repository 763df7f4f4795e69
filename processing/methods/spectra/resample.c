#include "methods/spectra/resample.h"

#include <stdlib.h>

enum {
    MIN_SAMPLES_TO_AVERAGE = 4 /* samples within a band's width */
};

/* A step this long, and several times the library's mean step, is a gap. */
static const double shortest_gap_nm = 50;
static const double gap_steps = 5;

typedef struct {
    double nm;
    int index;
} Sample;

/* The share of one of the library's samples in a band. A band's shares add up to 1. */
typedef struct {
    int band, sample;
    double share;
} Tap;

static int compare_samples(const void *a, const void *b)
{
    const Sample *first = a;
    const Sample *second = b;
    if (first->nm != second->nm)
        return first->nm > second->nm ? 1 : -1;
    return first->index - second->index;
}

/* The place of the first sample from `nm` on. */
static int find_sample(const Sample *samples, int count, double nm)
{
    int low = 0;
    int high = count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (samples[middle].nm < nm)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_tap(GArray *taps, int band, Sample sample, double share)
{
    Tap tap = {.band = band, .sample = sample.index, .share = share};
    g_array_append_val(taps, tap);
}

/* A Gaussian response, cut where it has fallen to 1/512. */
static void add_response(GArray *taps, int band, const Sample *samples, int count, double centre,
                         double width)
{
    guint first_tap = taps->len;
    double sum = 0;
    for (int i = find_sample(samples, count, centre - 1.5 * width);
         i < count && samples[i].nm <= centre + 1.5 * width; i++) {
        double response = exp2(-4 * pow((samples[i].nm - centre) / width, 2));
        add_tap(taps, band, samples[i], response);
        sum += response;
    }
    for (guint i = first_tap; i < taps->len; i++)
        g_array_index(taps, Tap, i).share /= sum;
}

/* A library that is no finer than the scene has been through a band's response already. */
static void add_interpolation(GArray *taps, int band, const Sample *samples, int count,
                              double centre, double width)
{
    int next = find_sample(samples, count, centre);
    Sample below = samples[MAX(next - 1, 0)];
    Sample above = samples[MIN(next, count - 1)];
    double step = above.nm - below.nm;
    double mean_step = (samples[count - 1].nm - samples[0].nm) / count;
    Sample nearest = centre - below.nm < above.nm - centre ? below : above;
    if (step > 0 && step <= MAX(shortest_gap_nm, gap_steps * mean_step)) {
        add_tap(taps, band, below, (above.nm - centre) / step);
        add_tap(taps, band, above, (centre - below.nm) / step);
    } else if (fabs(nearest.nm - centre) <= width / 2) {
        add_tap(taps, band, nearest, 1);
    }
}

/* Without a width of its own, a band is as wide as the step to its nearest neighbour. */
static double width_of(const NadirImage *image, int index)
{
    const NadirBand *band = &image->bands[index];
    double step = 100;
    for (int i = MAX(index - 1, 0); i < MIN(index + 2, image->band_count); i++)
        if (image->bands[i].wavelength_nm != band->wavelength_nm)
            step = MIN(step, fabs(image->bands[i].wavelength_nm - band->wavelength_nm));
    return band->fwhm_nm > 0 ? band->fwhm_nm : step;
}

static void plan_taps(GArray *taps, const NadirSpectrum *spectrum, const NadirImage *image,
                      const int *indices, int count)
{
    int length = spectrum->count;
    g_array_set_size(taps, 0);
    if (spectrum->is_by_number) {
        for (int i = 0; length <= image->band_count && i < count && indices[i] < length; i++)
            add_tap(taps, i, (Sample){.index = indices[i]}, 1);
        return;
    }
    if (spectrum->wavelengths_nm == NULL || image->bands[indices[0]].wavelength_nm <= 0) {
        for (int i = 0; (length == count || length == image->band_count) && i < count; i++)
            add_tap(taps, i, (Sample){.index = length == count ? i : indices[i]}, 1);
        return;
    }

    g_autofree Sample *samples = g_new(Sample, length);
    for (int i = 0; i < length; i++)
        samples[i] = (Sample){.nm = spectrum->wavelengths_nm[i], .index = i};
    qsort(samples, length, sizeof *samples, compare_samples);
    for (int i = 0; i < count; i++) {
        double centre = image->bands[indices[i]].wavelength_nm;
        double width = width_of(image, indices[i]);
        int inside = find_sample(samples, length, centre + width / 2) -
                     find_sample(samples, length, centre - width / 2);
        if (inside >= MIN_SAMPLES_TO_AVERAGE)
            add_response(taps, i, samples, length, centre, width);
        else
            add_interpolation(taps, i, samples, length, centre, width);
    }
}

/* A band needs half of its response outside the spectrum's gaps. */
static void apply_taps(const GArray *taps, const double *samples, float *values)
{
    double sum = 0;
    double shares = 0;
    for (guint i = 0; i < taps->len; i++) {
        const Tap *tap = &g_array_index(taps, Tap, i);
        if (isfinite(samples[tap->sample])) {
            sum += tap->share * samples[tap->sample];
            shares += tap->share;
        }
        if (i + 1 < taps->len && tap[1].band == tap->band)
            continue;
        if (shares >= 0.5 && fabs(sum) < 1e18)
            values[tap->band] = (float)(sum / shares);
        sum = 0;
        shares = 0;
    }
}

float *nadir_library_resample(const NadirLibrary *library, const NadirImage *image,
                              const int *indices, int count)
{
    float *values = g_new(float, (size_t)library->count *count);
    for (size_t i = 0; i < (size_t)library->count * count; i++)
        values[i] = NAN;

    g_autoptr(GArray) taps = g_array_new(FALSE, FALSE, sizeof(Tap));
    for (int i = 0; i < library->count; i++) {
        const NadirSpectrum *spectrum = &library->spectra[i];
        if (i == 0 || spectrum->wavelengths_nm != spectrum[-1].wavelengths_nm ||
            spectrum->count != spectrum[-1].count ||
            spectrum->is_by_number != spectrum[-1].is_by_number)
            plan_taps(taps, spectrum, image, indices, count);
        apply_taps(taps, spectrum->values, values + (size_t)i * count);
    }
    return values;
}
