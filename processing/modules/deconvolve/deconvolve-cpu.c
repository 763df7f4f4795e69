#include "filters/patch.h"
#include "modules/deconvolve/deconvolve-maths.h"

/* A block of sums fills the registers: 32 of them with AVX-512, and otherwise 16. */
enum {
    ROWS = NADIR_PATCH_ROWS,
    VECTORS = NADIR_LANES == 16 ? 4 : 3,
};

typedef struct {
    const float *weights;
    ptrdiff_t rows, columns, pitch;
} Kernel;

/* Adds one row of samples to the block's rows `first` to `last`, each of which sees it through
 * another row of the kernel. */
NADIR_INLINE void add_row(Kernel kernel, const float *corner, ptrdiff_t row, int first, int last,
                          int vectors, NadirVector sums[ROWS][VECTORS])
{
    const float *samples = corner + row * kernel.pitch;
    for (ptrdiff_t column = 0; column < kernel.columns; column++) {
        NadirVector values[VECTORS];
        NADIR_UNROLL
        for (ptrdiff_t v = 0; v < vectors; v++)
            values[v] = nadir_vector_load(samples + column + v * NADIR_LANES);
        NADIR_UNROLL
        for (int r = first; r <= last; r++) {
            NadirVector weight =
                nadir_vector_of(kernel.weights[(row - r) * kernel.columns + column]);
            NADIR_UNROLL
            for (int v = 0; v < vectors; v++)
                sums[r][v] = nadir_vector_fma(values[v], weight, sums[r][v]);
        }
    }
}

NADIR_INLINE void convolve_block(const NadirTask *task, Kernel kernel, const float *origin, int x,
                                 int y, int vectors)
{
    const float *corner = origin + y * kernel.pitch + x;
    NadirVector sums[ROWS][VECTORS] = {0};
    NADIR_UNROLL
    for (int row = 0; row < ROWS - 1; row++)
        add_row(kernel, corner, row, 0, row, vectors, sums);
    for (ptrdiff_t row = ROWS - 1; row < kernel.rows; row++)
        add_row(kernel, corner, row, 0, ROWS - 1, vectors, sums);
    NADIR_UNROLL
    for (int first = 1; first < ROWS; first++)
        add_row(kernel, corner, kernel.rows + first - 1, first, ROWS - 1, vectors, sums);

    NadirRect area = task->area;
    char *output = nadir_plane_at(task->outputs, area.x + x, area.y + y);
    ptrdiff_t pitch = task->outputs->pitch;
    NADIR_UNROLL
    for (int r = 0; r < ROWS; r++) {
        NADIR_UNROLL
        for (ptrdiff_t v = 0; v < vectors; v++)
            if (y + r < area.height)
                nadir_vector_store((float *)(output + r * pitch) + v * NADIR_LANES, sums[r][v]);
    }
}

static void convolve_patch(const NadirTask *task, const NadirPatch *patch)
{
    const NadirConvolution *convolution = task->settings;
    Kernel kernel = {nadir_convolution_weights(convolution), convolution->rows,
                     convolution->columns, patch->pitch};
    int radius = task->area.x - patch->area.x, width = nadir_whole_vectors(task->area.width);
    const float *origin =
        patch->values + (radius - kernel.rows / 2) * patch->pitch + radius - kernel.columns / 2;

    for (int y = 0; y < task->area.height; y += ROWS) {
        int x = 0;
        for (; x + VECTORS * NADIR_LANES <= width; x += VECTORS * NADIR_LANES)
            convolve_block(task, kernel, origin, x, y, VECTORS);
        for (; x + 2 * NADIR_LANES <= width; x += 2 * NADIR_LANES)
            convolve_block(task, kernel, origin, x, y, 2);
        if (x < width)
            convolve_block(task, kernel, origin, x, y, 1);
    }
}

static void convolve(const NadirTask *task)
{
    nadir_patch_filter(task, nadir_convolution_reach(task->settings), convolve_patch);
}

NADIR_KERNELS(deconvolve, {"convolve", convolve});
