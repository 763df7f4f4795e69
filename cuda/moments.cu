/* A GeForce multiplies doubles 32 to 64 times more slowly than floats, and a covariance needs more
 * digits than floats have. So within a block of pixels each plane is scaled to whole numbers, whose
 * products are summed exactly. Only values under a sixteenth of the plane's largest lose any bits,
 * and the sums are still those of some spectra, so no false variance appears. */
#include "methods/spectra/moments-maths.h"
#include "pixels.cuh"

namespace
{
/* A block of threads sums one tile of the matrix over one block of pixels, a batch at a time. Each
 * thread has four entries. */
constexpr int tile_side = 32;
constexpr int half = tile_side / 2;
constexpr int thread_count = half * half;
constexpr int batch = 64;
constexpr int value_bits = 28; /* a batch of products fits in 63 bits */
constexpr double steps_per_product = 4;

/* The odd length keeps a column out of one bank. */
using Tile = int[tile_side][batch + 1];

struct Inputs {
    const NadirPlane *planes;
    int side; /* the last plane is the energy, and stands for ones */
    NadirRect area;
    int block_size;
    bool takes_differences;
    unsigned *largest; /* the bits of each plane's largest size, block by block */
    int first_block;   /* of this launch */

    __device__ int block_index() const
    {
        return first_block + (int)blockIdx.x;
    }

    __device__ NadirRect block() const
    {
        return nadir_rect_cell(area, block_size, block_size, block_index());
    }

    /* The neighbours to the lower right, from aligned quads. NaN beyond the band. */
    __device__ Quad<float> load_neighbours(int plane, int x, int y) const
    {
        const NadirPlane &source = planes[plane];
        const Quad<float> below = nadir_load_quad(source, x, y + 1);
        const Quad<float> next = nadir_load_quad(source, x + quad_size, y + 1);
        Quad<float> values = {{below.at[1], below.at[2], below.at[3], next.at[0]}};
        for (int i = 0; i < quad_size; i++)
            if (x + i + 1 >= source.grid_width || y + 1 >= source.grid_height)
                values.at[i] = NAN;
        return values;
    }

    __device__ Quad<float> load_energies(int x, int y) const
    {
        Quad<float> energies = nadir_load_quad(planes[side - 1], x, y);
        if (takes_differences) {
            const Quad<float> neighbours = load_neighbours(side - 1, x, y);
            for (int i = 0; i < quad_size; i++)
                energies.at[i] = nadir_pair_energy(energies.at[i], neighbours.at[i]);
        }
        return energies;
    }

    /* Zeros for the pixels that do not count. */
    __device__ Quad<float> load(int plane, const Quad<float> &energies, int x, int y) const
    {
        Quad<float> values = {{1, 1, 1, 1}};
        if (plane < side - 1)
            values = nadir_load_quad(planes[plane], x, y);
        if (plane < side - 1 && takes_differences) {
            const Quad<float> neighbours = load_neighbours(plane, x, y);
            for (int i = 0; i < quad_size; i++)
                values.at[i] -= neighbours.at[i];
        }
        for (int i = 0; i < quad_size; i++)
            if (!nadir_is_usable(energies.at[i]) || x + i >= nadir_rect_right(area))
                values.at[i] = 0;
        return values;
    }

    /* The power of two that a plane's values are multiplied by. */
    __device__ int scale(int plane) const
    {
        /* As frexp gives it, from the float's biased exponent. */
        int exponent =
            (int)(largest[block_index() * side + nadir_min(plane, side - 1)] >> 23) - 126;
        return nadir_min(value_bits - exponent, 127);
    }
};

__global__ void largest_kernel(Inputs inputs)
{
    const NadirRect block = inputs.block();
    const int plane = (int)blockIdx.y;
    float largest = 0;
    for (int y = block.y + (int)threadIdx.y; y < nadir_rect_bottom(block); y += threads_down) {
        for (int x = block.x + (int)threadIdx.x * quad_size; x < nadir_rect_right(block);
             x += threads_across * quad_size) {
            Quad<float> energies = inputs.load_energies(x, y);
            for (float value : inputs.load(plane, energies, x, y).at)
                largest = fmaxf(largest, fabsf(value));
        }
    }
    for (int distance = threads_across / 2; distance > 0; distance /= 2)
        largest = fmaxf(largest, __shfl_down_sync(~0U, largest, distance));
    if (threadIdx.x == 0)
        atomicMax(&inputs.largest[inputs.block_index() * inputs.side + plane],
                  nadir_float_to_bits(largest));
}

__device__ void load_tile(const Inputs &inputs, int first_plane, NadirRect run, Tile &tile)
{
    constexpr int quads = batch / quad_size;
    int column = (int)threadIdx.x % quads * quad_size;
    if (column >= run.width)
        return;
    Quad<float> energies = inputs.load_energies(run.x + column, run.y);
    for (int row = (int)threadIdx.x / quads; row < tile_side; row += thread_count / quads) {
        Quad<float> values = inputs.load(first_plane + row, energies, run.x + column, run.y);
        float factor = nadir_float_from_bits((127U + inputs.scale(first_plane + row)) << 23);
        for (int i = 0; i < quad_size; i++)
            tile[row][column + i] = (int)rintf(values.at[i] * factor);
    }
}

/* More digits than one word holds. */
struct Total {
    int64_t high, low;

    __device__ void add(int64_t sum)
    {
        high += sum >> 32;
        low += sum & 0xffffffff;
    }

    __device__ double scaled(int exponent) const
    {
        uint64_t bits = (uint64_t)(1023 + exponent) << 52;
        double factor;
        memcpy(&factor, &bits, sizeof factor);
        return ((double)high * 4294967296.0 + (double)low) * factor;
    }
};

__global__ void moments_kernel(Inputs inputs, NadirMomentSettings settings, double *partials)
{
    const NadirMomentShape shape = settings.shape;
    __shared__ Tile down, across;
    int top = shape.first_row + (int)blockIdx.y * tile_side;
    int left = (int)blockIdx.z * tile_side;
    if (left >= top + tile_side)
        return;

    int row = (int)threadIdx.x / half;
    int column = (int)threadIdx.x % half;
    bool has_work = top + row < shape.side && left + column < shape.side;
    Total totals[2][2] = {};
    NadirRect block = inputs.block();
    for (int index = 0; index < nadir_rect_count_cells(block, batch, 1); index++) {
        NadirRect run = nadir_rect_cell(block, batch, 1, index);
        load_tile(inputs, top, run, down);
        load_tile(inputs, left, run, across);
        __syncthreads();
        int64_t sums[2][2] = {};
        for (int pixel = 0; has_work && pixel < run.width; pixel++)
            for (int i = 0; i < 2; i++)
                for (int j = 0; j < 2; j++)
                    sums[i][j] +=
                        (int64_t)down[row + i * half][pixel] * across[column + j * half][pixel];
        for (int i = 0; i < 4; i++)
            totals[i / 2][i % 2].add(sums[i / 2][i % 2]);
        __syncthreads();
    }

    partials += inputs.block_index() * nadir_moment_partial_count(settings);
    if (inputs.takes_differences)
        partials += nadir_moment_count(shape);
    for (int i = 0; i < 2; i++) {
        for (int j = 0; j < 2; j++) {
            int y = top + row + i * half;
            int x = left + column + j * half;
            if (y < shape.side && x <= y)
                partials[nadir_moment_index(shape, y, x)] =
                    totals[i][j].scaled(-inputs.scale(y) - inputs.scale(x));
        }
    }
}

void sum_matrix(const NadirTask *task, bool takes_differences)
{
    const NadirMomentSettings settings = nadir_settings<NadirMomentSettings>(task);
    const NadirMomentShape shape = settings.shape;
    int block_count = nadir_rect_count_cells(task->area, task->block_size, task->block_size);
    size_t largest_count = (size_t)block_count * shape.side;
    Inputs inputs = {nadir_to_device(task, task->inputs, shape.side),
                     shape.side,
                     task->area,
                     task->block_size,
                     takes_differences,
                     nadir_scratch<unsigned>(task, largest_count)};
    nadir_clear(inputs.largest, largest_count);
    nadir_launch(largest_kernel, dim3(block_count, shape.side), nadir_block_threads(), inputs);

    const int tile_rows = nadir_divide_up(shape.side - shape.first_row, tile_side);
    const int tile_columns = nadir_divide_up(shape.side, tile_side);
    const double block_steps = steps_per_product * tile_rows * tile_columns * tile_side *
                               tile_side * task->block_size * task->block_size;
    const int at_once = (int)fmax(NADIR_LAUNCH_STEPS / block_steps, 1);
    for (; inputs.first_block < block_count; inputs.first_block += at_once) {
        dim3 blocks(nadir_min(at_once, block_count - inputs.first_block), tile_rows, tile_columns);
        nadir_launch(moments_kernel, blocks, dim3(thread_count), inputs, settings,
                     static_cast<double *>(task->partials));
    }
}

void moments(const NadirTask *task)
{
    sum_matrix(task, false);
    if (nadir_settings<NadirMomentSettings>(task).has_differences)
        sum_matrix(task, true);
}
} // namespace

NADIR_KERNELS(moments, {"moments", moments});
