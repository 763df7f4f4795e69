/* The matching of one tie point by a team. The file that includes this one has declared
 *
 *     NadirPeak nadir_find_peak(const NadirWork *work, bool either_sign);
 *
 * which gives the first offset with the highest nadir_peak_score, taking no data as 0. */
#pragma once

#include "geometry/fragment-maths.h"
#include "geometry/summit-maths.h"

/* A correlation that needs no second opinion. */
#define NADIR_CONVINCING 0.9F

/* What a pass correlates, in the order in which they are tried. */
typedef enum {
    NADIR_PASS_INTENSITY,
    NADIR_PASS_GRADIENT,
    NADIR_PASS_TEXTURE,
} NadirPass;

/* Loads and standardises the windows of the fragment whose corner is (x, y). */
NADIR_TEAM_INLINE bool nadir_prepare_pass(const NadirTieGrid *grid, NadirWork *work,
                                          const NadirPlane *reference, const NadirPlane *other,
                                          int x, int y, NadirPass pass)
{
    nadir_patch_load(work->fragment, reference, x, y);
    nadir_patch_load(work->search, other, x - grid->reach, y - grid->reach);
    for (int filters = 0; filters <= (pass != NADIR_PASS_INTENSITY); filters++) {
        if (filters) {
            work->fragment = nadir_patch_filter(work->fragment, pass == NADIR_PASS_TEXTURE);
            work->search = nadir_patch_filter(work->search, pass == NADIR_PASS_TEXTURE);
        }
        if (!nadir_patch_standardise(work->fragment, nadir_least_pixels(grid), work->sums) ||
            !nadir_patch_standardise(work->search, nadir_least_pixels(grid), work->sums))
            return false;
    }
    return true;
}

NADIR_TEAM_INLINE NadirTiePoint nadir_correlate(const NadirTieGrid *grid, const NadirWork *work,
                                                NadirPass pass)
{
    const bool either_sign = grid->method == NADIR_MATCH_AUTO && pass != NADIR_PASS_GRADIENT;
    NadirTiePoint point = nadir_climb_summit(grid, work, nadir_find_peak(work, either_sign));
    if (!either_sign && point.kind == NADIR_TIE_INVERTED)
        point.kind = NADIR_TIE_UNRESOLVED;
    if (pass == NADIR_PASS_GRADIENT && point.kind == NADIR_TIE_INTENSITY)
        point.kind = NADIR_TIE_GRADIENT;
    point.correlation = either_sign ? fabsf(point.correlation) : fmaxf(point.correlation, 0.0F);
    return point;
}

/* Any resolved point comes before one that is not. */
NADIR_INLINE float nadir_tie_merit(NadirTiePoint point)
{
    if (point.kind == NADIR_TIE_NONE)
        return -1;
    return point.kind == NADIR_TIE_UNRESOLVED ? point.correlation : 1 + point.correlation;
}

/* Bands of different colours put a shore or a shadow up to a pixel apart, but share their finest
 * texture. That correlates weakly, so it only corrects a peak that it agrees with. Two peaks that
 * agree are surer than either, so their shortfalls from 1 are multiplied. */
NADIR_INLINE NadirTiePoint nadir_correct_by_texture(const NadirTieGrid *grid, NadirTiePoint point,
                                                    NadirTiePoint texture)
{
    const float least_correlation = 5.0F / (float)grid->window, most_correction = 2;
    if (nadir_tie_merit(texture) < 1 + least_correlation || nadir_tie_merit(point) < 1 ||
        fmaxf(fabsf(texture.dx - point.dx), fabsf(texture.dy - point.dy)) > most_correction)
        return point;
    texture.correlation =
        fminf(1 - (1 - point.correlation) * (1 - texture.correlation), NADIR_CONVINCING);
    texture.kind = point.kind;
    return texture;
}

/* `auto` goes on to the next pass until the match is convincing. */
NADIR_TEAM_INLINE NadirTiePoint nadir_match_fragment(const NadirTieGrid *grid,
                                                     const NadirWork *work,
                                                     const NadirPlane *reference,
                                                     const NadirPlane *other, int x, int y)
{
    const int first = grid->method == NADIR_MATCH_GRADIENT;
    const int last = grid->method == NADIR_MATCH_AUTO ? NADIR_PASS_TEXTURE : first;
    NadirTiePoint best = {0, 0, 0, 0, 0, NADIR_TIE_NONE};
    for (int pass = first; pass <= last && nadir_tie_merit(best) < 1 + NADIR_CONVINCING; pass++) {
        NadirWork own = *work;
        if (!nadir_prepare_pass(grid, &own, reference, other, x, y, (NadirPass)pass))
            break;
        NadirTiePoint point = nadir_correlate(grid, &own, (NadirPass)pass);
        if (pass == NADIR_PASS_TEXTURE)
            best = nadir_correct_by_texture(grid, best, point);
        else if (nadir_tie_merit(point) > nadir_tie_merit(best))
            best = point;
    }
    return best;
}

/* Point `index` of the reduction's blocks in `area`: block by block, and along rows in each. */
NADIR_TEAM_INLINE NadirTiePoint nadir_match_point(const NadirTieGrid *grid, const NadirWork *work,
                                                  const NadirPlane *reference,
                                                  const NadirPlane *other, NadirRect area,
                                                  int index)
{
    const int side = grid->block_side, pixels = side * grid->spacing;
    NadirRect block = nadir_rect_cell(area, pixels, pixels, index / (side * side));
    int column = (block.x - grid->cells.x) / grid->spacing + index % side;
    int row = (block.y - grid->cells.y) / grid->spacing + index / side % side;
    int x = grid->first_x + column * grid->spacing, y = grid->first_y + row * grid->spacing;

    NadirTiePoint point = {0, 0, 0, 0, 0, NADIR_TIE_NONE};
    if (column >= grid->columns || row >= grid->rows ||
        (grid->leeway > 0 && !nadir_choose_fragment(grid, work, reference, &x, &y)))
        return point;
    point = nadir_match_fragment(grid, work, reference, other, x, y);
    point.x += x;
    point.y += y;
    return point;
}
