/* The matching of one tie point by a thread group, in steps. Between nadir_prepare_pass and
 * nadir_finish_pass the back end finds the first offset with the highest nadir_peak_score, taking
 * no data as 0. For nadir_match_point, the file that includes this one has declared that as
 *
 *     NadirPeak nadir_find_peak(const NadirMatchWorkspace *work, bool either_sign); */
#pragma once

#include "methods/registration/fragment-maths.h"
#include "methods/registration/subpixel-maths.h"

/* A correlation after which no further pass is tried. */
#define NADIR_GOOD_CORRELATION 0.9F

/* What a pass correlates, in the order in which they are tried. */
typedef enum {
    NADIR_PASS_INTENSITY,
    NADIR_PASS_GRADIENT,
    NADIR_PASS_TEXTURE,
} NadirPass;

/* Loads and standardises the windows of the fragment whose corner is (x, y). */
NADIR_GROUP_INLINE bool nadir_prepare_pass(const NadirTieGrid *grid, NadirMatchWorkspace *work,
                                           const NadirPlane *reference, const NadirPlane *other,
                                           int x, int y, NadirPass pass)
{
    nadir_square_load(work->fragment, reference, x, y);
    nadir_square_load(work->search, other, x - grid->reach, y - grid->reach);
    for (int filters = 0; filters <= (pass != NADIR_PASS_INTENSITY); filters++) {
        if (filters) {
            work->fragment = nadir_square_filter(work->fragment, pass == NADIR_PASS_TEXTURE);
            work->search = nadir_square_filter(work->search, pass == NADIR_PASS_TEXTURE);
        }
        if (!nadir_square_standardise(work->fragment, nadir_min_valid_pixels(grid), work->sums) ||
            !nadir_square_standardise(work->search, nadir_min_valid_pixels(grid), work->sums))
            return false;
    }
    return true;
}

NADIR_INLINE bool nadir_takes_either_sign(const NadirTieGrid *grid, NadirPass pass)
{
    return grid->method == NADIR_MATCH_AUTO && pass != NADIR_PASS_GRADIENT;
}

NADIR_GROUP_INLINE NadirTiePoint nadir_refine_peak(const NadirTieGrid *grid,
                                                   const NadirMatchWorkspace *work, NadirPass pass,
                                                   NadirPeak peak)
{
    const bool either_sign = nadir_takes_either_sign(grid, pass);
    NadirTiePoint point = nadir_subpixel_peak(grid, work, peak);
    if (!either_sign && point.kind == NADIR_TIE_INVERTED)
        point.kind = NADIR_TIE_UNRESOLVED;
    if (pass == NADIR_PASS_GRADIENT && point.kind == NADIR_TIE_INTENSITY)
        point.kind = NADIR_TIE_GRADIENT;
    point.correlation = either_sign ? fabsf(point.correlation) : fmaxf(point.correlation, 0.0F);
    return point;
}

/* A score by which to compare matches. Any resolved point comes before one that is not. */
NADIR_INLINE float nadir_tie_score(NadirTiePoint point)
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
    const float min_correlation = 5.0F / (float)grid->window;
    const float max_correction = 2;
    if (nadir_tie_score(texture) < 1 + min_correlation || nadir_tie_score(point) < 1 ||
        fmaxf(fabsf(texture.dx - point.dx), fabsf(texture.dy - point.dy)) > max_correction)
        return point;
    texture.correlation =
        fminf(1 - (1 - point.correlation) * (1 - texture.correlation), NADIR_GOOD_CORRELATION);
    texture.kind = point.kind;
    return texture;
}

/* Gives the best match so far, from the fragment's corner. */
NADIR_GROUP_INLINE NadirTiePoint nadir_finish_pass(const NadirTieGrid *grid,
                                                   const NadirMatchWorkspace *work, NadirPass pass,
                                                   NadirPeak peak, NadirTiePoint best)
{
    NadirTiePoint point = nadir_refine_peak(grid, work, pass, peak);
    if (pass == NADIR_PASS_TEXTURE)
        return nadir_correct_by_texture(grid, best, point);
    return nadir_tie_score(point) > nadir_tie_score(best) ? point : best;
}

NADIR_INLINE int nadir_first_pass(const NadirTieGrid *grid)
{
    return grid->method == NADIR_MATCH_GRADIENT ? NADIR_PASS_GRADIENT : NADIR_PASS_INTENSITY;
}

/* `auto` goes on to the next pass until the match is convincing. */
NADIR_INLINE bool nadir_needs_pass(const NadirTieGrid *grid, int pass, NadirTiePoint best)
{
    int last = grid->method == NADIR_MATCH_AUTO ? NADIR_PASS_TEXTURE : nadir_first_pass(grid);
    return pass <= last && nadir_tie_score(best) < 1 + NADIR_GOOD_CORRELATION;
}

/* Finds the corner of the fragment of point `index` of the reduction's blocks in `area`: block by
 * block, and along rows in each. False if there is no such point, or no good fragment. */
NADIR_GROUP_INLINE bool nadir_locate_fragment(const NadirTieGrid *grid,
                                              const NadirMatchWorkspace *work,
                                              const NadirPlane *reference, NadirRect area,
                                              int index, int *x, int *y)
{
    const int side = grid->block_side;
    const int pixels = side * grid->spacing;
    NadirRect block = nadir_rect_cell(area, pixels, pixels, index / (side * side));
    int column = (block.x - grid->cells.x) / grid->spacing + index % side;
    int row = (block.y - grid->cells.y) / grid->spacing + index / side % side;
    *x = grid->first_x + column * grid->spacing;
    *y = grid->first_y + row * grid->spacing;
    return column < grid->columns && row < grid->rows &&
           (grid->max_offset == 0 || nadir_choose_fragment(grid, work, reference, x, y));
}

NADIR_GROUP_INLINE NadirTiePoint nadir_match_point(const NadirTieGrid *grid,
                                                   const NadirMatchWorkspace *work,
                                                   const NadirPlane *reference,
                                                   const NadirPlane *other, NadirRect area,
                                                   int index)
{
    NadirTiePoint best = {0, 0, 0, 0, 0, NADIR_TIE_NONE};
    int x, y;
    if (!nadir_locate_fragment(grid, work, reference, area, index, &x, &y))
        return best;
    for (int number = nadir_first_pass(grid); nadir_needs_pass(grid, number, best); number++) {
        const NadirPass pass = (NadirPass)number;
        NadirMatchWorkspace pass_work = *work;
        if (!nadir_prepare_pass(grid, &pass_work, reference, other, x, y, pass))
            break;
        NadirPeak peak = nadir_find_peak(&pass_work, nadir_takes_either_sign(grid, pass));
        best = nadir_finish_pass(grid, &pass_work, pass, peak, best);
    }
    best.x += x;
    best.y += y;
    return best;
}
