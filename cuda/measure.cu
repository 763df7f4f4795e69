#include "methods/statistics/measure-maths.h"
#include "pixels.cuh"
#include "raster/operations/pyramid-maths.h"

namespace
{
/* A thread walks down a column, and adds each run of one counter at once. */
constexpr int column_rows = 32;

template <typename Find> __global__ void count_kernel(NadirRect area, uint64_t *counters, Find find)
{
    NadirRect block =
        nadir_rect_cell(area, threads_across * threads_down, column_rows, (int)blockIdx.x);
    int x = block.x + (int)threadIdx.x;
    int counter = -1;
    unsigned sum = 0;
    for (int y = block.y; x < nadir_rect_right(block) && y < nadir_rect_bottom(block); y++) {
        unsigned weight = 1;
        int next = find(x, y, weight);
        if (next != counter && counter >= 0)
            nadir_count(&counters[counter], sum);
        sum = (next == counter ? sum : 0) + weight;
        counter = next;
    }
    if (counter >= 0)
        nadir_count(&counters[counter], sum);
}

template <typename Find> void count(const NadirTask *task, Find find)
{
    constexpr int threads = threads_across * threads_down;
    nadir_launch(count_kernel<Find>, dim3(nadir_rect_count_cells(task->area, threads, column_rows)),
                 dim3(threads), task->area, task->counters, find);
}

struct FindRank {
    NadirRanking ranking;
    NadirPlane values, inside;

    __device__ int operator()(int x, int y, unsigned &) const
    {
        bool counts = inside.data == nullptr ||
                      *static_cast<const uint8_t *>(nadir_plane_at(&inside, x, y)) != 0;
        return counts ? nadir_rank_counter(&ranking, nadir_load_value(values, x, y)) : -1;
    }
};

struct FindClass {
    NadirPlane codes, areas;

    __device__ int operator()(int x, int y, unsigned &weight) const
    {
        weight = (unsigned)*static_cast<const float *>(nadir_plane_at(&areas, x, y));
        return *static_cast<const uint8_t *>(nadir_plane_at(&codes, x, y));
    }
};

__device__ void add_value(NadirSums &sums, float value)
{
    if (sums.count == 0) {
        sums.origin = value;
        sums.minimum = value;
        sums.maximum = value;
    }
    sums.count++;
    double distance = (double)value - sums.origin;
    sums.sum += distance;
    sums.squares += distance * distance;
    sums.minimum = value < sums.minimum ? value : sums.minimum;
    sums.maximum = value > sums.maximum ? value : sums.maximum;
}

/* One block of threads measures one input over one block of pixels. */
__global__ void moments_kernel(const NadirPlane *inputs, int input_count, int block_size,
                               char *partials)
{
    constexpr int thread_count = threads_across * threads_down;
    __shared__ NadirMoments moments[thread_count];
    const NadirPlane region = inputs[0];
    const NadirPlane band = inputs[blockIdx.y];
    NadirRect block = nadir_rect_cell(region.area, block_size, block_size, (int)blockIdx.x);

    NadirSums sums = {};
    for (int y = block.y + (int)threadIdx.y; y < nadir_rect_bottom(block); y += threads_down) {
        for (int x = block.x + (int)threadIdx.x * quad_size; x < nadir_rect_right(block);
             x += threads_across * quad_size) {
            Quad<float> inside = nadir_load_quad(region, x, y);
            Quad<float> values = nadir_load_quad(band, x, y);
            for (int i = 0; i < quad_size; i++)
                if (x + i < nadir_rect_right(block) && inside.at[i] != 0 &&
                    nadir_is_measurable(values.at[i]))
                    add_value(sums, values.at[i]);
        }
    }

    int thread = (int)(threadIdx.y * threads_across + threadIdx.x);
    moments[thread] = nadir_sums_moments(sums);
    for (int half = thread_count / 2; half > 0; half /= 2) {
        __syncthreads();
        if (thread < half)
            moments[thread] = nadir_moments_merge(moments[thread], moments[thread + half]);
    }
    if (thread != 0)
        return;
    auto *list = reinterpret_cast<NadirMomentsList *>(
        partials + blockIdx.x * nadir_moments_list_size(input_count));
    nadir_moments_of(list)[blockIdx.y] = moments[0];
    if (blockIdx.y == 0)
        list->input_count = input_count;
}

template <typename Word>
__global__ void keep_kernel(NadirPlane input, NadirPlane kept, NadirPlane output, Word missing)
{
    int x, y;
    if (!nadir_thread_pixel(output.area, quad_size, x, y))
        return;
    Quad<Word> samples;
    if (nadir_is_whole_quad<Word>(input, x, y))
        samples = *static_cast<const Quad<Word> *>(nadir_plane_at(&input, x, y));
    else
        for (int i = 0; i < quad_size; i++)
            samples.at[i] = *static_cast<const Word *>(nadir_sample_address(input, x + i, y));
    Quad<float> keeps = nadir_load_quad(kept, x, y);
    for (int i = 0; i < quad_size; i++)
        samples.at[i] = keeps.at[i] != 0 ? samples.at[i] : missing;
    nadir_store_quad(output, x, y, samples);
}

void count_ranks(const NadirTask *task)
{
    count(task, FindRank{nadir_settings<NadirRanking>(task), task->inputs[0],
                         task->input_count > 1 ? task->inputs[1] : NadirPlane{}});
}

void weigh_classes(const NadirTask *task)
{
    count(task, FindClass{task->inputs[0], task->inputs[1]});
}

void moments(const NadirTask *task)
{
    int side = task->block_size;
    int count = task->input_count;
    const auto *inputs = nadir_to_device(task, task->inputs, count);
    nadir_launch(moments_kernel, dim3(nadir_rect_count_cells(task->area, side, side), count),
                 nadir_block_threads(), inputs, count, side, static_cast<char *>(task->partials));
}

template <typename Word> void keep_words(const NadirTask *task)
{
    if (nadir_sample_size(task->outputs->encoding.type) == sizeof(Word))
        nadir_launch(keep_kernel<Word>, nadir_blocks_for(task->area, quad_size),
                     nadir_block_threads(), task->inputs[0], task->inputs[1], task->outputs[0],
                     (Word)nadir_missing_bits(task->outputs->encoding));
}

void keep_where(const NadirTask *task)
{
    keep_words<uint8_t>(task);
    keep_words<uint16_t>(task);
    keep_words<uint32_t>(task);
    keep_words<uint64_t>(task);
}
} // namespace

NADIR_KERNELS(measure, {"count-ranks", count_ranks}, {"weigh-classes", weigh_classes},
              {"region-moments", moments}, {"keep-where", keep_where});
