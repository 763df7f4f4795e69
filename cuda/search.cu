#include "bands.cuh"
#include "methods/spectra/search-maths.h"

#include <type_traits>

namespace
{
constexpr int block_threads = 256;
constexpr int row_group = 4;

/* What the kernels of one round share. Each square block of the area has a candidate. */
struct Round {
    NadirSearch search; /* placed in device memory */
    const NadirPlane *inputs;
    NadirPlane energies;
    NadirRect area;
    int block_size;
    char *candidates;

    int found;
    double *residuals; /* optional: OSP's for each quad of the area, kept from round to round */
    int applied;       /* the rows that they have seen */

    __device__ NadirCandidate *candidate(int block) const
    {
        return reinterpret_cast<NadirCandidate *>(candidates +
                                                  block * nadir_candidate_size(&search));
    }

    __device__ NadirRect block(int index) const
    {
        return nadir_rect_cell(area, block_size, block_size, index);
    }
};

/* The score is the energy itself. */
struct Energy {
};

template <typename Bands> struct Probe {
    Bands bands;

    __device__ Quad<float> operator()(const Round &round, int x, int y) const
    {
        Quad<float> sums = {};
        nadir_each_band(bands, round.search.dimension, x, y,
                        [&](int band, const Quad<float> &values) {
                            for (int i = 0; i < quad_size; i++)
                                sums.at[i] += round.search.weights[band] * values.at[i];
                        });
        for (int i = 0; i < quad_size; i++)
            sums.at[i] = fabsf(sums.at[i]);
        return sums;
    }
};

/* For OSP the residuals, and for N-FINDR the factors by which the simplex would grow. */
template <typename Bands, int group> struct Exact {
    Bands bands;

    __device__ Quad<float> operator()(const Round &round, int x, int y) const
    {
        const NadirSearch &search = round.search;
        bool is_osp = search.method == NADIR_SEARCH_OSP;
        size_t quad = (size_t)(y - round.area.y) * nadir_divide_up(round.area.width, quad_size) +
                      (x - round.area.x) / quad_size;
        double exact[quad_size] = {};
        for (int i = 0; round.applied > 0 && i < quad_size; i++)
            exact[i] = round.residuals[quad * quad_size + i];

        for (int first = round.applied; first < round.found; first += group) {
            const double *rows = nadir_search_row(&search, first);
            ExactProducts<group> sums = nadir_exact_products<group>(
                bands, search.dimension, x, y, rows, search.row_length, round.found - first);
            for (int i = 0; is_osp && first == 0 && i < quad_size; i++)
                exact[i] = sums.squares[i];
            NADIR_UNROLL
            for (int row = 0; row < group; row++) {
                for (int i = 0; first + row < round.found && i < quad_size; i++) {
                    double dot = sums.dots[row][i];
                    if (is_osp)
                        exact[i] -= dot * dot;
                    else
                        exact[i] = fmax(
                            exact[i], fabs(dot + rows[row * search.row_length + search.dimension]));
                }
            }
        }

        Quad<float> scores;
        for (int i = 0; i < quad_size; i++) {
            scores.at[i] = (float)exact[i];
            if (round.residuals != nullptr)
                round.residuals[quad * quad_size + i] = exact[i];
        }
        return scores;
    }
};

/* A warp's pixels lie in one row of one block. */
template <typename Score> NADIR_BAND_KERNEL score_kernel(Round round, NadirRect part, Score score)
{
    int x;
    int y;
    int block = 0;
    unsigned long long best = 0;
    if (nadir_thread_pixel(part, quad_size, x, y) && !round.search.progress->has_stopped) {
        block = (y - round.area.y) / round.block_size *
                    nadir_divide_up(round.area.width, round.block_size) +
                (x - round.area.x) / round.block_size;
        const auto *stored = static_cast<const float *>(nadir_plane_at(&round.energies, x, y));
        Quad<float> energies;
        for (int i = 0; i < quad_size; i++)
            energies.at[i] = x + i < nadir_rect_right(round.area) ? stored[i] : NAN;
        Quad<float> scores = energies;
        if constexpr (!std::is_same_v<Score, Energy>)
            scores = score(round, x, y);
        for (int i = 0; i < quad_size; i++) {
            uint64_t rank = nadir_rank(scores.at[i], round.block(block), x + i, y);
            if (nadir_is_usable(energies.at[i]) && rank > best)
                best = rank;
        }
    }
    for (int distance = threads_across / 2; distance > 0; distance /= 2) {
        unsigned long long other = __shfl_down_sync(~0U, best, distance);
        best = other > best ? other : best;
    }
    if (threadIdx.x == 0 && best != 0)
        atomicMax(reinterpret_cast<unsigned long long *>(&round.candidate(block)->rank), best);
}

__device__ void fetch_spectrum(const Round &round, int block)
{
    NadirCandidate *candidate = round.candidate(block);
    if (candidate->rank == 0)
        return;
    NadirPixel pixel = nadir_rank_pixel(candidate->rank, round.block(block));
    if (threadIdx.x == 0)
        candidate->pixel = pixel;
    for (int i = (int)threadIdx.x; i < round.search.input_count; i += block_threads) {
        const NadirPlane &plane = round.inputs[i];
        nadir_candidate_spectrum(candidate)[i] = nadir_transfer_apply(
            plane.transfer.kind, plane.transfer, nadir_load_stored(plane, pixel.x, pixel.y));
    }
}

__global__ void fetch_kernel(Round round)
{
    fetch_spectrum(round, (int)blockIdx.x);
}

/* Once the search has stopped no pixel is scored, so it stays as it is. */
__global__ void advance_kernel(Round round)
{
    fetch_spectrum(round, 0);
    __syncthreads();
    nadir_search_advance(&round.search, round.candidate(0), {(int)threadIdx.x, block_threads});
    __syncthreads();
    if (threadIdx.x == 0)
        round.candidate(0)->rank = 0;
}

template <typename Score> void launch_score(const Round &round, Score score, double steps)
{
    nadir_launch_in_parts(round.area, steps, [&](NadirRect part) {
        nadir_launch(score_kernel<Score>, nadir_blocks_for(part, quad_size), nadir_block_threads(),
                     round, part, score);
    });
}

template <typename Bands> void score_pixels(const Round &round, Bands bands)
{
    const int row_count = round.found - round.applied;
    const double row_steps = 2.0 * round.search.dimension;
    const double exact_steps = (row_count + 1) * row_steps * nadir_steps_per_double;
    if (round.found == 0)
        launch_score(round, Energy{}, 1);
    else if (round.search.method == NADIR_SEARCH_GS)
        launch_score(round, Probe<Bands>{bands}, row_steps);
    else if (row_count == 1)
        launch_score(round, Exact<Bands, 1>{bands}, exact_steps);
    else
        launch_score(round, Exact<Bands, row_group>{bands}, exact_steps);
}

/* Copies the search to `memory`. */
Round start_round(const NadirTask *task, char *memory, char *candidates, int block_size)
{
    const NadirSearch &search = nadir_settings<NadirSearch>(task);
    Round round = {search,
                   nadir_to_device(task, task->inputs, search.input_count),
                   task->inputs[search.input_count],
                   task->area,
                   block_size,
                   candidates,
                   search.progress->found};
    nadir_copy(memory, reinterpret_cast<const char *>(search.progress), nadir_search_size(&search));
    nadir_search_place(&round.search, memory);
    return round;
}

/* One round on a strip, as a reduction. */
void search_round(const NadirTask *task)
{
    const NadirSearch &search = nadir_settings<NadirSearch>(task);
    char *memory = nadir_scratch<char>(task, nadir_search_size(&search));
    if (memory == nullptr)
        return;
    int side = task->block_size;
    Round round = start_round(task, memory, static_cast<char *>(task->partials), side);
    nadir_with_bands(task, search.first_scored, search.dimension, [&](auto bands) {
        score_pixels(round, bands);
        nadir_launch(fetch_kernel, dim3(nadir_rect_count_cells(task->area, side, side)),
                     dim3(block_threads), round);
    });
}

/* Many rounds on the whole scene, queued without waiting for any. The partial is the new state. */
void search_rounds(const NadirTask *task)
{
    const NadirSearch &search = nadir_settings<NadirSearch>(task);
    NadirRect area = task->area;
    char *candidate = nadir_scratch<char>(task, nadir_candidate_size(&search));
    nadir_clear(candidate, nadir_candidate_size(&search));
    Round round = start_round(task, static_cast<char *>(task->partials), candidate,
                              nadir_max(area.width, area.height));
    if (search.method == NADIR_SEARCH_OSP)
        round.residuals =
            nadir_scratch<double>(task, (size_t)(area.width + quad_size) * area.height);

    nadir_with_bands(task, search.first_scored, search.dimension, [&](auto bands) {
        for (int i = 0; i < search.round_count; i++) {
            score_pixels(round, bands);
            nadir_launch(advance_kernel, dim3(1), dim3(block_threads), round);
            round.applied = round.residuals != nullptr ? round.found : 0;
            round.found += search.method != NADIR_SEARCH_NFINDR;
        }
    });
}
} // namespace

NADIR_KERNELS(search, {"search-round", search_round}, {"search-rounds", search_rounds});
