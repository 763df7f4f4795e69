/* Informative fragments, after Popov, Soifer, Tarakanov and Fursov: a fragment whose lines are all
 * alike in some direction can slide along it, and so gives no sharp peak of correlation. */
#pragma once

#include "methods/registration/square-maths.h"

enum {
    NADIR_CANDIDATES = 9, /* three by three, around the grid point */
    NADIR_GRAM_COLUMNS = 8,
};

/* Sample `k` of line `line`, in one of four directions. Diagonals wrap around, so that there are
 * as many of them as rows, and they are as long. */
NADIR_INLINE int nadir_line_offset(int direction, int line, int k, int side, int pitch)
{
    if (direction == 0)
        return line * pitch + k;
    int diagonal = direction == 2 ? k : side - k;
    int column = line + (direction == 1 ? 0 : diagonal);
    return k * pitch + (column < side ? column : column - side);
}

/* Puts the lines, minus the mean and scaled to length 1, into the columns of `lines`. */
NADIR_GROUP_INLINE void nadir_lines_gather(const float *corner, int pitch,
                                           NadirWindowMoments moments, int direction,
                                           NadirSquare lines)
{
    const float scale = 1 / moments.deviation;
    for (int k = 0; k < lines.side; k++) {
        NADIR_EACH_ITEM(line, lines.side)
        {
            lines.values[k * lines.pitch + line] =
                corner[nadir_line_offset(direction, line, k, lines.side, pitch)];
        }
    }
    NADIR_EACH_COLUMN(x, lines.side)
    {
        NadirVector squares = nadir_vector_of(1e-20F);
        for (int k = 0; k < lines.side; k++) {
            float *samples = &lines.values[k * lines.pitch + x];
            NadirVector value = (nadir_vector_load(samples) - moments.mean) * scale;
            value = nadir_vector_keep(nadir_vector_is_finite(value), value);
            nadir_vector_store(samples, value);
            squares += value * value;
        }
        NadirVector inverse_length = 1.0F / nadir_vector_sqrt(squares);
        for (int k = 0; k < lines.side; k++) {
            float *samples = &lines.values[k * lines.pitch + x];
            nadir_vector_store(samples, nadir_vector_load(samples) * inverse_length);
        }
    }
    nadir_group_barrier();
}

/* Φ = N² / (N + Σ r²), over the cosines r between different lines: from 1 to N. */
NADIR_GROUP_INLINE float nadir_lines_variety(NadirSquare lines, float *sums)
{
    const int side = lines.side;
    NADIR_EACH_COLUMN(x, side)
    {
        NadirVector similarity = nadir_vector_of(1);
        for (int first = 0; first < side; first += NADIR_GRAM_COLUMNS) {
            NadirVector cosines[NADIR_GRAM_COLUMNS];
            NADIR_UNROLL
            for (int i = 0; i < NADIR_GRAM_COLUMNS; i++)
                cosines[i] = nadir_vector_of(0);
            for (int k = 0; k < side; k++) {
                const float *samples = &lines.values[(ptrdiff_t)k * lines.pitch];
                NadirVector own = nadir_vector_load(samples + x);
                NADIR_UNROLL
                for (int i = 0; i < NADIR_GRAM_COLUMNS; i++)
                    cosines[i] += own * samples[first + i];
            }
            NADIR_UNROLL
            for (int i = 0; i < NADIR_GRAM_COLUMNS; i++)
                if (first + i < side)
                    similarity += nadir_vector_keep(nadir_vector_columns(x) != (float)(first + i),
                                                    cosines[i] * cosines[i]);
        }
        nadir_sums_put(sums, side, x, &similarity, 1);
    }
    nadir_sums_total(sums, side, 1);
    return (float)(side * side) / sums[0];
}

/* The lowest Φ of the four directions, or some value up to `to_beat`. Missing pixels would make
 * lines look unlike, so they count against the fragment. */
NADIR_GROUP_INLINE float nadir_fragment_score(const NadirMatchWorkspace *work, const float *corner,
                                              NadirWindowMoments moments, float to_beat)
{
    const float share = moments.count / (float)(work->fragment.side * work->fragment.side);
    float lowest = INFINITY;
    for (int direction = 0; direction < 4 && lowest > to_beat; direction++) {
        nadir_lines_gather(corner, work->search.pitch, moments, direction, work->fragment);
        lowest = fminf(lowest, share * share * nadir_lines_variety(work->fragment, work->sums));
    }
    return lowest;
}

NADIR_INLINE const float *nadir_candidate_corner(const NadirTieGrid *grid, NadirSquare around,
                                                 int candidate)
{
    return nadir_square_at(around, grid->reach + (candidate % 3 - 1) * grid->max_offset,
                           grid->reach + (candidate / 3 - 1) * grid->max_offset);
}

/* Moves the corner (x, y) to the best fragment near it. Noise scores well, so fragments below the
 * floor, or with less than half the contrast of the strongest, are passed over. */
NADIR_GROUP_INLINE bool nadir_choose_fragment(const NadirTieGrid *grid,
                                              const NadirMatchWorkspace *work,
                                              const NadirPlane *reference, int *x, int *y)
{
    nadir_square_load(work->search, reference, *x - grid->reach, *y - grid->reach);
    NadirWindowMoments moments[NADIR_CANDIDATES];
    float floor = grid->floor;
    for (int i = 0; i < NADIR_CANDIDATES; i++) {
        moments[i] =
            nadir_square_moments(nadir_candidate_corner(grid, work->search, i), work->search.pitch,
                                 grid->window, nadir_min_valid_pixels(grid), work->sums);
        floor = fmaxf(floor, moments[i].deviation / 2);
    }

    int best = -1;
    float best_score = 0;
    for (int i = 0; i < NADIR_CANDIDATES; i++) {
        if (moments[i].deviation == 0 || moments[i].deviation < floor)
            continue;
        float score = nadir_fragment_score(work, nadir_candidate_corner(grid, work->search, i),
                                           moments[i], best_score);
        if (score > best_score) {
            best_score = score;
            best = i;
        }
    }
    if (best < 0)
        return false;
    *x += (best % 3 - 1) * grid->max_offset;
    *y += (best / 3 - 1) * grid->max_offset;
    return true;
}
