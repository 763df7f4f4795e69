/* The state of a search for targets, and its step from one round to the next. A round scores every
 * usable pixel and hands the best to nadir_search_advance. The host takes that step alone, and a
 * GPU with one block of threads, through the same code and with the same rounding. */
#pragma once

#include "base/rect.h"
#include "methods/spectra/cube-maths.h"

#ifdef __cplusplus
#define NADIR_SEARCH_INLINE static __device__ inline
#define NADIR_GROUP_BARRIER() __syncthreads()
#else
#define NADIR_SEARCH_INLINE NADIR_INLINE
#define NADIR_GROUP_BARRIER() ((void)0)
#endif

/* In the order of the choices. */
typedef enum {
    NADIR_SEARCH_GS,
    NADIR_SEARCH_OSP,
    NADIR_SEARCH_NFINDR,
} NadirSearchMethod;

enum {
    NADIR_SEGMENT = 64 /* pixels of a row that share one bound on their residuals */
};

typedef struct {
    int found;
    int has_stopped;
    double first_squares; /* of the first target */
} NadirSearchProgress;

/* The inputs are the bands, for N-FINDR its principal components, and last the energy. */
typedef struct {
    NadirSearchMethod method;
    int capacity;
    int input_count;             /* without the energy; the length of each target's spectrum */
    int first_scored, dimension; /* the inputs from which scores are made */
    int row_length;
    float count_step; /* what one count of a cube of whole numbers is worth, or 0 */

    /* One block of memory, laid out by nadir_search_place. */
    NadirSearchProgress *progress;
    double *rows;  /* an orthonormal basis; for N-FINDR, the inverse of the simplex's matrix */
    double *probe; /* f: the ones, minus their projections on the basis */
    double *work;
    NadirPixel *pixels;
    float *weights; /* the probe, rounded */
    float *spectra;

    int round_count; /* for a kernel that runs several */
    float *bounds;   /* optional, for OSP on the CPU: no residual of a segment is above its bound */
} NadirSearch;

/* A round's partial, followed by the pixel's value in every input. */
typedef struct {
    uint64_t rank; /* 0 if there is no usable pixel */
    NadirPixel pixel;
} NadirCandidate;

NADIR_INLINE float *nadir_candidate_spectrum(const NadirCandidate *candidate)
{
    return (float *)(candidate + 1);
}

NADIR_INLINE size_t nadir_search_size(const NadirSearch *search)
{
    size_t doubles = (size_t)(search->capacity + 1) * search->row_length + search->capacity;
    size_t floats = (size_t)(search->capacity + 1) * search->input_count;
    return sizeof(NadirSearchProgress) + sizeof(double) * doubles +
           sizeof(NadirPixel) * search->capacity + sizeof(float) * floats;
}

NADIR_INLINE void nadir_search_place(NadirSearch *search, void *memory)
{
    search->progress = (NadirSearchProgress *)memory;
    search->rows = (double *)(search->progress + 1);
    search->probe = search->rows + (ptrdiff_t)search->capacity * search->row_length;
    search->work = search->probe + search->row_length;
    search->pixels = (NadirPixel *)(search->work + search->capacity);
    search->weights = (float *)(search->pixels + search->capacity);
    search->spectra = search->weights + search->input_count;
}

NADIR_INLINE double *nadir_search_row(const NadirSearch *search, int row)
{
    return search->rows + (ptrdiff_t)row * search->row_length;
}

NADIR_INLINE float *nadir_search_spectrum(const NadirSearch *search, int target)
{
    return search->spectra + (ptrdiff_t)target * search->input_count;
}

NADIR_INLINE size_t nadir_candidate_size(const NadirSearch *search)
{
    return sizeof(NadirCandidate) + sizeof(uint64_t) * nadir_divide_up(search->input_count, 2);
}

/* Orders pixels by score, and equal ones by their index in a block, lowest first. */
NADIR_INLINE uint64_t nadir_rank(float score, NadirRect block, int x, int y)
{
    uint32_t index = (uint32_t)(y - block.y) * block.width + (x - block.x);
    return (uint64_t)nadir_float_to_bits(score > 0 ? score : 0) << 32 | ~index;
}

NADIR_INLINE float nadir_rank_score(uint64_t rank)
{
    return nadir_float_from_bits((uint32_t)(rank >> 32));
}

NADIR_INLINE NadirPixel nadir_rank_pixel(uint64_t rank, NadirRect block)
{
    uint32_t index = ~(uint32_t)rank;
    NadirPixel pixel = {block.x + (int)(index % block.width), block.y + (int)(index / block.width)};
    return pixel;
}

/* The threads that take the step together. */
typedef struct {
    int thread, size;
} NadirThreadGroup;

NADIR_INLINE double nadir_dot(const double *a, const double *b, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Whether a residual is more than the rounding of floats, or of a cube's whole numbers. */
NADIR_INLINE bool nadir_is_independent(const NadirSearch *search, double squares, int found)
{
    double first = found > 0 ? search->progress->first_squares : squares;
    double rounding = 0.5 * search->count_step * search->count_step * (search->dimension - found);
    return found < search->dimension && squares > 1e-11 * first &&
           (squares > rounding || squares > 1e-5 * first);
}

/* Gram–Schmidt, done twice, which keeps the basis orthogonal to the last digit. Gives the place of
 * the new target, or -1 if it adds no direction. */
NADIR_SEARCH_INLINE int nadir_search_extend(const NadirSearch *search, const float *spectrum,
                                            NadirThreadGroup group)
{
    int found = search->progress->found;
    int size = search->dimension;
    double *direction = nadir_search_row(search, found);
    for (int band = group.thread; band < size; band += group.size)
        direction[band] = spectrum[band];
    NADIR_GROUP_BARRIER();
    for (int pass = 0; pass < 2; pass++) {
        for (int row = group.thread; row < found; row += group.size)
            search->work[row] = nadir_dot(nadir_search_row(search, row), direction, size);
        NADIR_GROUP_BARRIER();
        for (int band = group.thread; band < size; band += group.size) {
            double value = direction[band];
            for (int row = 0; row < found; row++)
                value -= search->work[row] * nadir_search_row(search, row)[band];
            direction[band] = value;
        }
        NADIR_GROUP_BARRIER();
    }

    double squares = 0;
    double along = 0;
    double probe_squares = 0;
    for (int band = 0; band < size; band++) {
        squares += direction[band] * direction[band];
        along += search->probe[band] * direction[band];
        probe_squares += search->probe[band] * search->probe[band];
    }
    bool is_new = nadir_is_independent(search, squares, found) &&
                  (search->method != NADIR_SEARCH_GS || probe_squares > 1e-13 * size);
    NADIR_GROUP_BARRIER();
    if (!is_new)
        return -1;

    for (int band = group.thread; band < size; band += group.size) {
        search->probe[band] -= along / squares * direction[band];
        search->weights[band] = (float)search->probe[band];
        direction[band] /= sqrt(squares);
    }
    if (group.thread == 0) {
        search->progress->found = found + 1;
        if (found == 0)
            search->progress->first_squares = squares;
    }
    return found;
}

/* A row of the inverse gives the factor by which the simplex grows if the pixel takes that vertex's
 * place. Gives the vertex that was replaced, or -1 if the simplex is the largest. */
NADIR_SEARCH_INLINE int nadir_search_swap(const NadirSearch *search, const float *spectrum,
                                          NadirThreadGroup group)
{
    int count = search->capacity;
    for (int vertex = group.thread; vertex < count; vertex += group.size) {
        const double *row = nadir_search_row(search, vertex);
        double factor = 0;
        for (int i = 0; i < search->dimension; i++)
            factor += row[i] * spectrum[search->first_scored + i];
        search->work[vertex] = factor + row[search->dimension];
    }
    NADIR_GROUP_BARRIER();

    int best = 0;
    for (int vertex = 1; vertex < count; vertex++)
        if (fabs(search->work[vertex]) > fabs(search->work[best]))
            best = vertex;
    if (!(fabs(search->work[best]) > 1 + 1e-6))
        return -1;

    for (int column = group.thread; column < count; column += group.size) {
        double pivot = nadir_search_row(search, best)[column] / search->work[best];
        for (int vertex = 0; vertex < count; vertex++)
            nadir_search_row(search, vertex)[column] -= search->work[vertex] * pivot;
        nadir_search_row(search, best)[column] = pivot;
    }
    return best;
}

NADIR_SEARCH_INLINE void nadir_search_advance(const NadirSearch *search,
                                              const NadirCandidate *candidate,
                                              NadirThreadGroup group)
{
    const float *spectrum = nadir_candidate_spectrum(candidate);
    int place = -1;
    if (candidate->rank != 0) {
        if (search->method == NADIR_SEARCH_NFINDR)
            place = nadir_search_swap(search, spectrum, group);
        else
            place = nadir_search_extend(search, spectrum, group);
    }
    for (int i = group.thread; place >= 0 && i < search->input_count; i += group.size)
        nadir_search_spectrum(search, place)[i] = spectrum[i];
    if (group.thread == 0 && place >= 0)
        search->pixels[place] = candidate->pixel;
    if (group.thread == 0)
        search->progress->has_stopped = place < 0;
}
