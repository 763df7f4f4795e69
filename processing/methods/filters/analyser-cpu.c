#include "methods/filters/analyser.h"

#include "raster/operations/row.h"

enum {
    LOW,
    HIGH
};

static void load_rows(NadirAnalyser *self, int count)
{
    NadirRect rows = {self->samples.x, self->next_row, self->samples.width, count};
    nadir_rows_copy_with_overrun(self->input, rows, self->window + self->bank.taps - count);
    self->next_row += count;
}

bool nadir_analyser_start(NadirAnalyser *analyser, const NadirTask *task, const NadirPlane *input,
                          const NadirWavelet *wavelet, NadirRect area)
{
    int taps = wavelet->taps;
    NadirRect samples = nadir_wavelet_samples(area, taps);
    int lead = samples.x & (NADIR_LANES - 1);
    ptrdiff_t pitch = nadir_whole_vectors(lead + samples.width + 2 * NADIR_LANES);
    ptrdiff_t half = nadir_analyser_pitch(lead / 2 + area.width);
    size_t size = sizeof(float) * (taps * pitch + 4 * half);
    float *memory = task->scratch(task, size);
    if (memory == NULL)
        return false;
    memset(memory, 0, size);

    *analyser = (NadirAnalyser){.wavelet = wavelet,
                                .bank = nadir_analysis_bank(wavelet),
                                .input = input,
                                .samples = samples,
                                .lead = lead,
                                .width = area.width,
                                .next_row = samples.y};
    for (int i = 0; i < taps; i++) {
        analyser->window[i] = memory + 4 * half + i * pitch + lead;
        /* Even and odd columns lie apart. */
        analyser->halves[LOW][i] = memory + i % 2 * half + (lead + i) / 2;
        analyser->halves[HIGH][i] = analyser->halves[LOW][i] + 2 * half;
    }
    load_rows(analyser, taps - 2);
    return true;
}

/* Moves the window down by two rows, into the buffers of the two that leave it. */
static void move_down(NadirAnalyser *self)
{
    int taps = self->bank.taps;
    float *oldest[2] = {self->window[0], self->window[1]};
    memmove(self->window, self->window + 2, (taps - 2) * sizeof *oldest);
    memcpy(self->window + taps - 2, oldest, sizeof oldest);
    load_rows(self, 2);
    self->has_gaps = false;
}

static __attribute__((noinline)) NadirSubbands analyse_with_gaps(const NadirWavelet *wavelet,
                                                                 float *const *rows, int x)
{
    NadirVector window[NADIR_MAX_TAPS] = {0};
    for (int i = 0; i < wavelet->taps; i++)
        window[i] = nadir_vector_load(rows[i] + x);
    nadir_wavelet_fill_gaps(window, wavelet->taps);
    return nadir_wavelet_analyse(wavelet, wavelet->taps, window);
}

NADIR_INLINE bool any_is_gap(const NadirVector *values, int vectors)
{
    NadirVector sum = values[0];
    NADIR_UNROLL
    for (int v = 1; v < vectors; v++)
        sum += values[v];
    return nadir_mask_any(nadir_find_gaps(sum));
}

/* Filters some vectors, and does those again that `may_have_gaps` and turn out to. Tells whether
 * any did. */
NADIR_INLINE bool filter(const NadirAnalyser *self, float *const *rows, int x, int first, int last,
                         int vectors, bool may_have_gaps, NadirBankSums *sums)
{
    nadir_bank_apply(&self->bank, (const float *const *)rows, x, first, last, vectors, sums);
    if (!may_have_gaps || !any_is_gap(sums->of[first], vectors))
        return false;
    NADIR_UNROLL
    for (int v = 0; v < vectors; v++) {
        if (!any_is_gap(&sums->of[first][v], 1))
            continue;
        NadirSubbands bridged = analyse_with_gaps(self->wavelet, rows, x + v * NADIR_LANES);
        sums->of[LOW][v] = bridged.low;
        sums->of[HIGH][v] = bridged.high;
    }
    return true;
}

NADIR_INLINE void pass_down(NadirAnalyser *self, int last, int from_lead, int vectors)
{
    const int x = from_lead - self->lead;
    NadirBankSums sums;
    self->has_gaps |= filter(self, self->window, x, LOW, last, vectors, true, &sums);
    NADIR_UNROLL
    for (int half = LOW; half <= last; half++) {
        float *even = self->halves[half][0] + x / 2;
        float *odd = self->halves[half][1] + x / 2;
        NADIR_UNROLL
        for (ptrdiff_t v = 0; v < vectors / 2; v++) {
            NadirVectorPhases phases =
                nadir_vector_unzip(sums.of[half][2 * v], sums.of[half][2 * v + 1]);
            nadir_vector_store(even + v * NADIR_LANES, phases.even);
            nadir_vector_store(odd + v * NADIR_LANES, phases.odd);
        }
    }
}

/* `outputs` has a row for each filter from `first` to `last`. */
NADIR_INLINE void pass_across(const NadirAnalyser *self, int half, int first, int last,
                              float *const *outputs, int x, int vectors)
{
    NadirBankSums sums;
    filter(self, self->halves[half], x, first, last, vectors, self->has_gaps, &sums);
    NADIR_UNROLL
    for (int i = first; i <= last; i++) {
        NADIR_UNROLL
        for (ptrdiff_t v = 0; v < vectors; v++)
            nadir_vector_store(outputs[i - first] + x + v * NADIR_LANES, sums.of[i][v]);
    }
}

void nadir_analyser_smooth(NadirAnalyser *analyser, float *approximation)
{
    move_down(analyser);
    NADIR_FOR_VECTOR_CHUNKS(analyser->lead + analyser->samples.width, 2 * NADIR_BANK_VECTORS, 2,
                            pass_down, analyser, LOW);
    NADIR_FOR_VECTOR_CHUNKS(analyser->width, 2 * NADIR_BANK_VECTORS, 1, pass_across, analyser, LOW,
                            LOW, LOW, &approximation);
}

void nadir_analyser_detail(NadirAnalyser *analyser, float *const details[3])
{
    move_down(analyser);
    NADIR_FOR_VECTOR_CHUNKS(analyser->lead + analyser->samples.width, NADIR_BANK_VECTORS, 2,
                            pass_down, analyser, HIGH);
    NADIR_FOR_VECTOR_CHUNKS(analyser->width, 2 * NADIR_BANK_VECTORS, 1, pass_across, analyser, LOW,
                            HIGH, HIGH, details);
    NADIR_FOR_VECTOR_CHUNKS(analyser->width, NADIR_BANK_VECTORS, 1, pass_across, analyser, HIGH,
                            LOW, HIGH, details + 1);
}
