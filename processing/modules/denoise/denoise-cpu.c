#include "methods/filters/analyser.h"
#include "methods/filters/patch.h"
#include "modules/denoise/denoise-maths.h"
#include "raster/operations/row.h"

static void smooth(const NadirTask *task)
{
    const NadirWavelet *wavelet = task->settings;
    NadirRect area = task->area;
    NadirAnalyser analyser;
    if (nadir_area_is_empty(task->inputs, nadir_wavelet_samples(area, wavelet->taps))) {
        nadir_fill_output(task, NAN);
        return;
    }
    if (!nadir_analyser_start(&analyser, task, task->inputs, wavelet, area))
        return;
    for (int y = area.y; y < nadir_rect_bottom(area); y++)
        nadir_analyser_smooth(&analyser, nadir_plane_at(task->outputs, area.x, y));
}

typedef struct {
    NadirFilterBank bank;
    float *noise[NADIR_SUBBANDS];           /* of one row of coefficients */
    const float *across[2][NADIR_MAX_TAPS]; /* those, as rows for the low and the high half */
    /* The last rows after the pass across: the low and the high half of each, the oldest first. */
    float *down[NADIR_MAX_TAPS];
    int pairs; /* of samples in a row */
} Synthesis;

static void start_synthesis(Synthesis *self, const NadirWavelet *wavelet, int columns, float *rows,
                            ptrdiff_t pitch)
{
    self->bank = nadir_synthesis_bank(wavelet);
    self->pairs = columns - wavelet->taps / 2 + 1;
    for (int i = 0; i < NADIR_SUBBANDS; i++)
        self->noise[i] = rows + i * pitch;
    for (int i = 0; i < wavelet->taps; i++) {
        self->across[0][i] = self->noise[i % 2] + i / 2;
        self->across[1][i] = self->noise[2 + i % 2] + i / 2;
        self->down[i] = rows + (NADIR_SUBBANDS + 2 * i) * pitch;
    }
}

static void keep_only_noise(const Synthesis *self, const NadirThresholds *subbands, int columns)
{
    for (int i = 1; i < NADIR_SUBBANDS; i++) {
        float *details = self->noise[i];
        const float threshold = subbands->thresholds[i];
        const float ceiling = subbands->ceilings[i];
        for (int x = 0; x < columns; x += NADIR_LANES)
            nadir_vector_store(details + x, nadir_detail_noise(nadir_vector_load(details + x),
                                                               threshold, ceiling));
    }
}

NADIR_INLINE void merge_across(const Synthesis *self, int half, float *samples, int x, int vectors)
{
    NadirBankSums sums;
    nadir_bank_apply(&self->bank, self->across[half], x, 0, 1, vectors, &sums);
    NADIR_UNROLL
    for (ptrdiff_t v = 0; v < vectors; v++) {
        float *place = samples + 2 * (x + v * NADIR_LANES);
        NadirVector even = sums.of[0][v];
        NadirVector odd = sums.of[1][v];
        nadir_vector_store(place, nadir_vector_shuffle(even, odd, NADIR_LANE_ZIP_LOW));
        nadir_vector_store(place + NADIR_LANES,
                           nadir_vector_shuffle(even, odd, NADIR_LANE_ZIP_HIGH));
    }
}

static void add_row(Synthesis *self)
{
    int taps = self->bank.taps;
    float *oldest[2] = {self->down[0], self->down[1]};
    memmove(self->down, self->down + 2, (taps - 2) * sizeof *oldest);
    memcpy(self->down + taps - 2, oldest, sizeof oldest);
    for (int half = 0; half < 2; half++)
        NADIR_FOR_VECTOR_CHUNKS(self->pairs, NADIR_BANK_VECTORS, 1, merge_across, self, half,
                                oldest[half]);
}

/* An even and an odd row of the result. Without samples, the noise itself is the result. */
typedef struct {
    float *outputs[2];
    const float *samples[2];
    int skipped;         /* columns before the area */
    ptrdiff_t next_pair; /* bytes from the outputs to the next two */
} RowPair;

NADIR_INLINE void merge_down(const Synthesis *self, RowPair rows, int x, int vectors)
{
    NadirBankSums sums;
    nadir_bank_apply(&self->bank, (const float *const *)self->down, x + rows.skipped, 0, 1, vectors,
                     &sums);
    NADIR_UNROLL
    for (int i = 0; i < 2; i++) {
        NADIR_UNROLL
        for (ptrdiff_t v = 0; v < vectors; v++) {
            ptrdiff_t at = x + v * NADIR_LANES;
            NadirVector noise = sums.of[i][v];
            /* A plane that is kept goes to memory that no cache holds. */
            __builtin_prefetch((char *)(rows.outputs[i] + at) + rows.next_pair, 1);
            nadir_vector_store(
                rows.outputs[i] + at,
                rows.samples[0] != NULL ? nadir_vector_load(rows.samples[i] + at) - noise : noise);
        }
    }
}

/* Each row of coefficients is made, thresholded and merged before the next is begun. The two rows
 * that it completes are the first of its window. */
static void shrink(const NadirTask *task)
{
    const NadirShrinkage *settings = task->settings;
    const NadirRect area = task->area;
    if (nadir_area_is_empty(task->inputs, area)) {
        nadir_fill_output(task, settings->level == 0 ? NAN : 0);
        return;
    }
    const int taps = settings->wavelet.taps;
    const NadirRect coefficients = nadir_wavelet_coefficients(area, taps);
    ptrdiff_t pitch = nadir_analyser_pitch(coefficients.width);
    size_t size = sizeof(float) * (NADIR_SUBBANDS + 2 * taps + 2) * pitch;
    float *spare = task->scratch(task, size);
    NadirAnalyser analyser;
    if (spare == NULL ||
        !nadir_analyser_start(&analyser, task, task->inputs, &settings->wavelet, coefficients))
        return;
    memset(spare, 0, size);
    Synthesis synthesis;
    start_synthesis(&synthesis, &settings->wavelet, coefficients.width, spare + 2 * pitch, pitch);
    const NadirThresholds thresholds = nadir_thresholds_of(task);

    for (int k = coefficients.y; k < nadir_rect_bottom(coefficients); k++) {
        nadir_analyser_detail(&analyser, synthesis.noise + 1);
        keep_only_noise(&synthesis, &thresholds, coefficients.width);
        if (task->input_count > 1)
            nadir_row_copy(&task->inputs[1], coefficients.x, k, coefficients.width,
                           synthesis.noise[NADIR_APPROXIMATION]);
        add_row(&synthesis);

        int y = 2 * k + 2 - taps;
        if (y + 1 < area.y)
            continue;
        RowPair rows = {.skipped = area.x % 2, .next_pair = 2 * task->outputs->pitch};
        for (int i = 0; i < 2; i++) {
            bool is_inside = y + i >= area.y && y + i < nadir_rect_bottom(area);
            rows.outputs[i] = is_inside ? nadir_plane_at(task->outputs, area.x, y + i) : spare;
            if (settings->level == 0)
                rows.samples[i] = analyser.window[i] + taps - 2 + rows.skipped;
        }
        NADIR_FOR_VECTOR_CHUNKS(area.width, NADIR_BANK_VECTORS, 1, merge_down, &synthesis, rows);
    }
}

NADIR_KERNELS(denoise, {"wavelet-smooth", smooth}, {"wavelet-shrink", shrink});
