/* Neighbouring pixels share half of their products, as in Winograd's algorithms. With E and O the
 * even and odd columns of the samples, and a and b those of the kernel,
 *
 *     even pixels = (a + b) ∗ O + a ∗ (E − O)
 *     odd pixels  = (a + b) ∗ O + b ∗ (next E − O)
 *
 * The kernel's last column has no partner, and is applied plainly. No pixel sees beyond its own
 * window, and pairs are anchored to the scene, so tiles do not change the rounding. */
#include "methods/filters/patch.h"
#include "modules/deconvolve/deconvolve-maths.h"

/* A block of sums fills the registers: 32 of them with AVX-512, and otherwise 16. */
enum {
    ROWS = NADIR_PATCH_ROWS,
    VECTORS = NADIR_LANES == 16 ? 4 : 3,
    BAND_ROWS = 8 * ROWS,
};

enum {
    EVEN,
    ODD,
    EVEN_LESS_ODD,
    NEXT_LESS_ODD,
    PHASES
};

/* One column of a kernel, and the samples under it. */
typedef struct {
    const float *weights, *samples;
} Column;

typedef struct {
    ptrdiff_t rows, pairs; /* of the kernel */
    float *phases;         /* each row of samples has them side by side */
    ptrdiff_t phase_pitch;
    Column *shared, *own[2];
    float *results; /* ROWS of them */
} Work;

typedef struct {
    NadirVector at[ROWS][VECTORS];
} Sums;

/* Adds one row of samples to the block's rows `first` to `last`, each of which sees it through
 * another row of the kernel. */
NADIR_INLINE void add_row(const float *samples, const float *weights, int first, int last,
                          int vectors, Sums *sums)
{
    __asm__ volatile("" ::: "memory"); /* or gcc keeps weights for later rows, and spills sums */
    NadirVector values[VECTORS];
    NADIR_UNROLL
    for (ptrdiff_t v = 0; v < vectors; v++)
        values[v] = nadir_vector_load_once(samples + v * NADIR_LANES);
    NADIR_UNROLL
    for (int r = first; r <= last; r++) {
        NadirVector weight = nadir_vector_of(weights[-r]);
        NADIR_UNROLL
        for (int v = 0; v < vectors; v++)
            sums->at[r][v] = nadir_vector_fma(values[v], weight, sums->at[r][v]);
    }
}

NADIR_INLINE void add_columns(const Work *work, const Column *columns, ptrdiff_t count,
                              ptrdiff_t offset, int vectors, Sums *sums)
{
    const ptrdiff_t pitch = PHASES * work->phase_pitch;
    for (ptrdiff_t i = 0; i < count; i++) {
        const float *samples = columns[i].samples + offset;
        const float *weights = columns[i].weights;
        const float *end = weights + work->rows;
        NADIR_UNROLL
        for (int last = 0; last < ROWS - 1; last++, samples += pitch)
            add_row(samples, weights++, 0, last, vectors, sums);
#pragma GCC unroll 1
        for (; weights < end; samples += pitch)
            add_row(samples, weights++, 0, ROWS - 1, vectors, sums);
        NADIR_UNROLL
        for (int first = 1; first < ROWS; first++, samples += pitch)
            add_row(samples, weights++, first, ROWS - 1, vectors, sums);
    }
}

/* Vector by vector, or gcc would clear them in memory. */
NADIR_INLINE void clear_sums(Sums *sums, int vectors)
{
    NADIR_UNROLL
    for (int i = 0; i < ROWS * vectors; i++)
        sums->at[i % ROWS][i / ROWS] = nadir_vector_of(0);
}

/* For pairs from `x` on, in the rows from `y` of the band. */
NADIR_INLINE void convolve_block(const Work *work, int x, int y, int vectors)
{
    const ptrdiff_t offset = (ptrdiff_t)y * PHASES * work->phase_pitch + x;
    Sums shared, halves[2];
    clear_sums(&shared, vectors);
    add_columns(work, work->shared, work->pairs, offset, vectors, &shared);
    NADIR_UNROLL
    for (int half = 0; half < 2; half++) {
        clear_sums(&halves[half], vectors);
        add_columns(work, work->own[half], work->pairs + 1, offset, vectors, &halves[half]);
    }
    NADIR_UNROLL
    for (ptrdiff_t r = 0; r < ROWS; r++) {
        NADIR_UNROLL
        for (ptrdiff_t v = 0; v < vectors; v++) {
            float *place = work->results + 2 * (r * work->phase_pitch + x + v * NADIR_LANES);
            NadirVector even = shared.at[r][v] + halves[0].at[r][v];
            NadirVector odd = shared.at[r][v] + halves[1].at[r][v];
            nadir_vector_store(place, nadir_vector_shuffle(even, odd, NADIR_LANE_ZIP_LOW));
            nadir_vector_store(place + NADIR_LANES,
                               nadir_vector_shuffle(even, odd, NADIR_LANE_ZIP_HIGH));
        }
    }
}

static void convolve_rows(const Work *work, int pairs, int y)
{
    int x = 0;
    int left = nadir_divide_up(pairs, NADIR_LANES);
    for (; left >= VECTORS && left != VECTORS + 1; left -= VECTORS, x += VECTORS * NADIR_LANES)
        convolve_block(work, x, y, VECTORS);
    for (; left > 0; left -= 2, x += 2 * NADIR_LANES)
        convolve_block(work, x, y, 2);
}

static void split_row(const float *samples, int pairs, float *phases, ptrdiff_t pitch)
{
    for (ptrdiff_t x = 0; x < pairs; x += NADIR_LANES) {
        NadirVectorPhases own = nadir_vector_unzip(
            nadir_vector_load(samples + 2 * x), nadir_vector_load(samples + 2 * x + NADIR_LANES));
        NadirVector next = nadir_vector_shuffle(
            own.even, nadir_vector_of(samples[2 * (x + NADIR_LANES)]), NADIR_LANE_FROM_SECOND);
        nadir_vector_store(phases + EVEN * pitch + x, own.even);
        nadir_vector_store(phases + ODD * pitch + x, own.odd);
        nadir_vector_store(phases + EVEN_LESS_ODD * pitch + x, own.even - own.odd);
        nadir_vector_store(phases + NEXT_LESS_ODD * pitch + x, next - own.odd);
    }
}

/* `weights` has room for the kernel's columns, and for the sums of its pairs. */
static void lay_columns(const NadirConvolution *kernel, float *weights, Work *work)
{
    const ptrdiff_t rows = work->rows;
    const ptrdiff_t pairs = work->pairs;
    const ptrdiff_t pitch = work->phase_pitch;
    float *sums = weights + kernel->columns * rows;
    for (ptrdiff_t x = 0; x < kernel->columns; x++)
        for (ptrdiff_t y = 0; y < rows; y++)
            weights[x * rows + y] = nadir_convolution_weights(kernel)[y * kernel->columns + x];
    for (ptrdiff_t i = 0; i < pairs; i++) {
        const float *a = weights + 2 * i * rows;
        const float *b = a + rows;
        for (ptrdiff_t y = 0; y < rows; y++)
            sums[i * rows + y] = a[y] + b[y];
        work->shared[i] = (Column){sums + i * rows, work->phases + ODD * pitch + i};
        work->own[0][i] = (Column){a, work->phases + EVEN_LESS_ODD * pitch + i};
        work->own[1][i] = (Column){b, work->phases + NEXT_LESS_ODD * pitch + i};
    }
    work->own[0][pairs] = (Column){weights + 2 * pairs * rows, work->phases + EVEN * pitch + pairs};
    work->own[1][pairs] = (Column){weights + 2 * pairs * rows, work->phases + ODD * pitch + pairs};
}

static bool start_work(const NadirTask *task, int pairs, Work *work)
{
    const NadirConvolution *kernel = task->settings;
    *work = (Work){.rows = kernel->rows, .pairs = kernel->columns / 2};
    work->phase_pitch = nadir_whole_vectors(pairs + kernel->columns / 2) + NADIR_LANES;
    size_t phase_floats = (BAND_ROWS + work->rows) * PHASES * work->phase_pitch;
    work->phases = task->scratch(task, sizeof(float) * phase_floats);
    work->results = task->scratch(task, sizeof(float) * ROWS * 2 * work->phase_pitch);
    work->shared = task->scratch(task, sizeof(Column) * 3 * (work->pairs + 1));
    float *weights = task->scratch(task, sizeof(float) * 2 * kernel->columns * kernel->rows);
    if (weights == NULL)
        return false;
    memset(work->phases, 0, sizeof(float) * phase_floats);
    work->own[0] = work->shared + work->pairs;
    work->own[1] = work->own[0] + work->pairs + 1;
    lay_columns(kernel, weights, work);
    return true;
}

static void convolve_patch(const NadirTask *task, const NadirPatch *patch)
{
    const NadirRect area = task->area;
    const int skipped = area.x % 2;
    const int pairs = nadir_divide_up(skipped + area.width, 2);
    Work work;
    if (!start_work(task, pairs, &work))
        return;
    const int radius = area.x - patch->area.x;
    const float *corner =
        patch->values + (radius - work.rows / 2) * patch->pitch + radius - work.pairs - skipped;

    for (int top = 0; top < area.height; top += BAND_ROWS) {
        int height = nadir_min(BAND_ROWS, area.height - top);
        for (ptrdiff_t y = 0; y < height + work.rows - 1; y++)
            split_row(corner + (top + y) * patch->pitch, pairs + (int)work.pairs,
                      work.phases + y * PHASES * work.phase_pitch, work.phase_pitch);
        for (int y = 0; y < height; y += ROWS) {
            convolve_rows(&work, pairs, y);
            for (int r = 0; r < nadir_min(ROWS, height - y); r++)
                memcpy(nadir_plane_at(task->outputs, area.x, area.y + top + y + r),
                       work.results + 2 * work.phase_pitch * r + skipped,
                       sizeof(float) * area.width);
        }
    }
}

static void convolve(const NadirTask *task)
{
    nadir_patch_filter(task, nadir_convolution_reach(task->settings), convolve_patch);
}

NADIR_KERNELS(deconvolve, {"convolve", convolve});
