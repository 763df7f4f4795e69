/* Where a warp finds each pixel, and the interpolation there. */
#pragma once

#include "engine/plane.h"
#include "raster/operations/gaps-maths.h"
#include "raster/resample/affine.h"

/* In the order of the choices of --resample. */
typedef enum {
    NADIR_RESAMPLE_NEAREST,
    NADIR_RESAMPLE_BILINEAR,
    NADIR_RESAMPLE_CUBIC,
    NADIR_RESAMPLE_LANCZOS,
    NADIR_RESAMPLE_AVERAGE,
    NADIR_RESAMPLE_MODE,
} NadirResampling;

enum {
    NADIR_MAX_WARP_TAPS = 6,
    NADIR_WARP_MARGIN = NADIR_MAX_WARP_TAPS / 2 + 1, /* source pixels around a footprint */
    NADIR_MIRRORED_BORDER = NADIR_MAX_WARP_TAPS / 2, /* that interpolation reads past an edge */
    NADIR_MAX_KNOTS = 64,
    NADIR_WARP_SQUARE = 32,
};

/* An offset that changes from line to line: linear between even knots, and level beyond them. */
typedef struct {
    int knot_count; /* 0 for no offset, or at least 2 */
    int along_x;    /* else along y */
    double first, step;
    float dx[NADIR_MAX_KNOTS], dy[NADIR_MAX_KNOTS];
} NadirDrift;

/* From a pixel of the frame to its place in the source: the drift is added before the map. */
typedef struct {
    NadirAffine map;
    NadirDrift drift;
} NadirWarp;

typedef struct {
    NadirAffine map; /* used unless the node has an analysis, whose result starts with warps */
    int index;       /* among those warps */
    int level;       /* of the frame and the source; warps are always for level 0 */
    int x, y;        /* the node's corner in the frame */
    NadirResampling method;
    int has_offsets; /* inputs 1 and 2 are added to the map's x and y; any analysis is their range
                      */
    float widths[2]; /* source pixels that a pixel spans in x and y, if it averages them; else 0 */
} NadirWarping;

/* The knot before a line, and the fraction of the way from it to the next. */
NADIR_INLINE int nadir_drift_knot(const NadirDrift *drift, double line, double *fraction)
{
    double place = fmin(fmax((line - drift->first) / drift->step, 0.0), drift->knot_count - 1.0);
    int knot = nadir_min((int)place, drift->knot_count - 2);
    *fraction = place - knot;
    return knot;
}

NADIR_INLINE NadirPosition nadir_drift_at(const NadirDrift *drift, double x, double y)
{
    NadirPosition offset = {0, 0};
    if (drift->knot_count > 0) {
        double fraction;
        int knot = nadir_drift_knot(drift, drift->along_x ? x : y, &fraction);
        offset.x = drift->dx[knot] + fraction * (drift->dx[knot + 1] - drift->dx[knot]);
        offset.y = drift->dy[knot] + fraction * (drift->dy[knot + 1] - drift->dy[knot]);
    }
    return offset;
}

/* The warp from the node's own pixels to those of its input. */
NADIR_INLINE NadirWarp nadir_warp_of(const NadirWarping *warping, const void *analysis)
{
    NadirWarp warp;
    memset(&warp, 0, sizeof warp);
    warp.map = warping->map;
    if (analysis != NULL && !warping->has_offsets)
        warp = ((const NadirWarp *)analysis)[warping->index];

    double size = 1 << warping->level;
    double centre = (size - 1) / 2;
    NadirAffine enlarge = {{centre, size, 0}, {centre, 0, size}};
    NadirAffine to_frame = nadir_affine_chain(nadir_affine_shift(warping->x, warping->y), enlarge);
    warp.map =
        nadir_affine_chain(nadir_affine_chain(to_frame, warp.map), nadir_affine_invert(enlarge));

    NadirDrift *drift = &warp.drift;
    drift->first = (drift->first - (drift->along_x ? to_frame.x[0] : to_frame.y[0])) / size;
    drift->step /= size;
    for (int i = 0; i < drift->knot_count; i++) {
        drift->dx[i] /= (float)size;
        drift->dy[i] /= (float)size;
    }
    return warp;
}

/* A shift by whole pixels is a copy, whatever the method. */
NADIR_INLINE NadirResampling nadir_warp_method(const NadirWarp *warp, const NadirWarping *warping)
{
    const NadirAffine *map = &warp->map;
    bool is_copy = !warping->has_offsets && warp->drift.knot_count == 0 &&
                   nadir_affine_is_shift(map) && map->x[0] == floor(map->x[0]) &&
                   map->y[0] == floor(map->y[0]);
    return is_copy ? NADIR_RESAMPLE_NEAREST : warping->method;
}

/* The source pixels that are read for a box of positions, cut to a source of the given size. Empty
 * if the box lies beside the source. `reach` is that of an averaging warp. */
NADIR_INLINE NadirRect nadir_warp_box_footprint(NadirPosition low, NadirPosition high, int reach,
                                                int width, int height)
{
    NadirRect source = {0, 0, width, height};
    NadirRect touched = nadir_rect_between(
        nadir_whole_pixel(floor(low.x)) - reach, nadir_whole_pixel(floor(low.y)) - reach,
        nadir_whole_pixel(floor(high.x)) + 2 + reach, nadir_whole_pixel(floor(high.y)) + 2 + reach);
    touched = nadir_rect_intersect(touched, source);
    if (nadir_rect_is_empty(touched))
        return touched;
    return nadir_rect_intersect(nadir_rect_grow(touched, NADIR_WARP_MARGIN), source);
}

/* The same for the pixels of an area. */
NADIR_INLINE NadirRect nadir_warp_footprint(const NadirWarp *warp, NadirRect area, int reach,
                                            int width, int height)
{
    const NadirDrift *drift = &warp->drift;
    NadirPosition low = {(double)area.x, (double)area.y};
    NadirPosition high = {nadir_rect_right(area) - 1.0, nadir_rect_bottom(area) - 1.0};
    if (drift->knot_count > 0) {
        double fraction;
        int first = nadir_drift_knot(drift, drift->along_x ? low.x : low.y, &fraction);
        int last = nadir_drift_knot(drift, drift->along_x ? high.x : high.y, &fraction) + 1;
        NadirPosition min_drift = {INFINITY, INFINITY};
        NadirPosition max_drift = {-INFINITY, -INFINITY};
        for (int i = first; i <= last; i++) {
            min_drift.x = fmin(min_drift.x, (double)drift->dx[i]);
            min_drift.y = fmin(min_drift.y, (double)drift->dy[i]);
            max_drift.x = fmax(max_drift.x, (double)drift->dx[i]);
            max_drift.y = fmax(max_drift.y, (double)drift->dy[i]);
        }
        low.x += min_drift.x;
        low.y += min_drift.y;
        high.x += max_drift.x;
        high.y += max_drift.y;
    }
    nadir_affine_enclose(&warp->map, &low, &high);
    return nadir_warp_box_footprint(low, high, reach, width, height);
}

/* A footprint with `beyond` more pixels wherever it meets one of the source's edges. */
NADIR_INLINE NadirRect nadir_warp_add_border(NadirRect footprint, int beyond, int width, int height)
{
    int right = nadir_rect_right(footprint);
    int bottom = nadir_rect_bottom(footprint);
    int left = footprint.x == 0 ? -beyond : footprint.x;
    int top = footprint.y == 0 ? -beyond : footprint.y;
    return nadir_rect_between(left, top, right == width ? right + beyond : right,
                              bottom == height ? bottom + beyond : bottom);
}

/* Where the pixels of a square lie in the source. Only its corners are found in doubles. Within it,
 * floats are exact enough, since they count from a source pixel nearby. Squares are anchored to the
 * node's corner, so a pixel's place does not depend on who asks for it. */
typedef struct {
    int origin[2];                       /* that source pixel, as x and y */
    float corner[2], across[2], down[2]; /* from there, and for each pixel of the square */
    float drift[2][NADIR_WARP_SQUARE];   /* of each line */
} NadirWarpSquare;

NADIR_INLINE void nadir_warp_square_place(NadirWarpSquare *square, const NadirWarp *warp, int x,
                                          int y)
{
    NadirPosition at = nadir_affine_apply(&warp->map, x, y);
    const double corner[2] = {at.x, at.y};
    const double *terms[2] = {warp->map.x, warp->map.y};
    for (int axis = 0; axis < 2; axis++) {
        square->origin[axis] = nadir_whole_pixel(floor(corner[axis]));
        square->corner[axis] = (float)(corner[axis] - square->origin[axis]);
        square->across[axis] = (float)terms[axis][1];
        square->down[axis] = (float)terms[axis][2];
    }
}

NADIR_INLINE void nadir_warp_square_drift(NadirWarpSquare *square, const NadirWarp *warp, int x,
                                          int y, int line)
{
    NadirPosition drift = nadir_drift_at(&warp->drift, x + line, y + line);
    square->drift[0][line] = (float)(warp->map.x[1] * drift.x + warp->map.x[2] * drift.y);
    square->drift[1][line] = (float)(warp->map.y[1] * drift.x + warp->map.y[2] * drift.y);
}

/* A position along one axis of the source, from the square's origin. */
typedef struct {
    NadirVector pixel, fraction; /* the one at or before it, and the way beyond that */
    NadirMask is_inside;
} NadirAxisPosition;

/* For some columns of a row of the square. The source has `size` pixels along the axis. */
NADIR_INLINE NadirAxisPosition nadir_warp_square_find(const NadirWarpSquare *square, int axis,
                                                      NadirVector columns, int row,
                                                      NadirVector drift, int size)
{
    const float nearly_one = 0.99999994F;
    float start = square->corner[axis] + square->down[axis] * (float)row;
    NadirVector position = start + square->across[axis] * columns + drift;
    NadirVector pixel = nadir_vector_floor(position);
    NadirVector fraction = position - pixel;
    float first = (float)-square->origin[axis] - 0.5F;
    NadirAxisPosition place = {
        pixel, nadir_vector_select(fraction < nearly_one, fraction, nadir_vector_of(nearly_one)),
        (NadirMask)((position >= first) & (position < first + (float)size))};
    return place;
}

/* Along one axis. An interpolating method's number is its radius. */
NADIR_INLINE int nadir_tap_count(NadirResampling method)
{
    return method == NADIR_RESAMPLE_NEAREST ? 2 : 2 * (int)method;
}

/* sin(πu)/(πu) for |u| ≤ 1: two factors of Euler's product, and the series of the others. Unlike
 * sinf it vectorises, and gives the same bits on every back end. */
NADIR_INLINE NadirVector nadir_sinc(NadirVector u)
{
    NadirVector s = u * u;
    NadirVector rest =
        1.0F + s * (-0.39493407F + s * (0.06807472F + s * (-0.0069248F + s * 0.00045087F)));
    return (1.0F - s) * (1.0F - 0.25F * s) * rest;
}

typedef struct {
    NadirVector fraction, of[NADIR_MAX_WARP_TAPS];
} NadirTapWeights;

NADIR_INLINE NadirTapWeights nadir_tap_weights(NadirResampling method, NadirVector f)
{
    NadirTapWeights weights = {f, {1.0F - f, f}};
    if (method == NADIR_RESAMPLE_LANCZOS) {
        /* sin(π(f − k)) differs between the taps only in sign, so it cancels in the quotient. */
        NadirVector sum = nadir_vector_of(0);
        NADIR_UNROLL
        for (int i = 0; i < 6; i++) {
            NadirVector distance = f - (float)(i - 2);
            NadirVector ratio = i == 2 ? nadir_vector_of(1) : (i % 2 == 0 ? f : -f) / distance;
            weights.of[i] = ratio * nadir_sinc(distance * (1.0F / 3));
            sum += weights.of[i];
        }
        NadirVector scale = 1.0F / sum;
        NADIR_UNROLL
        for (int i = 0; i < 6; i++)
            weights.of[i] *= scale;
    } else if (method == NADIR_RESAMPLE_CUBIC) {
        /* Keys' cubic convolution with a = −0.5, as in GDAL. */
        NadirVector rest = 1.0F - f;
        NadirVector lobe = -0.5F * f * rest;
        weights.of[0] = lobe * rest;
        weights.of[3] = lobe * f;
        weights.of[1] = nadir_vector_fnma(nadir_vector_of(2), weights.of[0], rest) + weights.of[3];
        weights.of[2] = nadir_vector_fnma(nadir_vector_of(2), weights.of[3], f) + weights.of[0];
    }
    return weights;
}

NADIR_INLINE NadirVector nadir_nearest_value(const float *pixel, ptrdiff_t pitch, NadirVector fx,
                                             NadirVector fy)
{
    NadirVector above =
        nadir_vector_select(fx >= 0.5F, nadir_vector_load(pixel + 1), nadir_vector_load(pixel));
    NadirVector below = nadir_vector_select(fx >= 0.5F, nadir_vector_load(pixel + pitch + 1),
                                            nadir_vector_load(pixel + pitch));
    return nadir_vector_select(fy >= 0.5F, below, above);
}

/* With `nearest`, that stands in for the pixels without data. */
NADIR_INLINE NadirVector nadir_weigh_taps(int taps, const float *pixel, ptrdiff_t pitch,
                                          const NadirTapWeights *across,
                                          const NadirTapWeights *down, const NadirVector *nearest)
{
    const float *corner = pixel - (taps / 2 - 1) * (pitch + 1);
    NadirVector value = nadir_vector_of(0);
    NADIR_UNROLL
    for (int j = 0; j < taps; j++) {
        NadirVector row = nadir_vector_of(0);
        NADIR_UNROLL
        for (int i = 0; i < taps; i++) {
            NadirVector sample = nadir_vector_load(corner + j * pitch + i);
            if (nearest != NULL)
                sample = nadir_vector_select(nadir_find_gaps(sample), *nearest, sample);
            row = nadir_vector_fma(across->of[i], sample, row);
        }
        value = nadir_vector_fma(down->of[j], row, value);
    }
    return value;
}

/* The values at fractions beyond pixels that lie side by side, among rows that are `pitch` floats
 * apart. Beside a gap the nearest pixel stands in for the missing ones, so that gaps move with the
 * picture and do not grow. */
NADIR_INLINE NadirVector nadir_interpolate(NadirResampling method, const float *pixel,
                                           ptrdiff_t pitch, const NadirTapWeights *across,
                                           const NadirTapWeights *down)
{
    if (method == NADIR_RESAMPLE_NEAREST)
        return nadir_nearest_value(pixel, pitch, across->fraction, down->fraction);
    const int taps = nadir_tap_count(method);
    NadirVector value = nadir_weigh_taps(taps, pixel, pitch, across, down, NULL);
    if (!nadir_mask_any(nadir_find_gaps(value)))
        return value;
    NadirVector nearest = nadir_nearest_value(pixel, pitch, across->fraction, down->fraction);
    return nadir_vector_select(nadir_find_gaps(nearest), nearest,
                               nadir_weigh_taps(taps, pixel, pitch, across, down, &nearest));
}

/* Stores into a plane of floats, or of the 8-bit or 16-bit integers that the values were taken
 * from. */
NADIR_INLINE void nadir_plane_store_row(const NadirPlane *plane, int x, int y, int count,
                                        const float *values)
{
    void *row = nadir_plane_at(plane, x, y);
    const float fill = (float)plane->encoding.fill;
    if (plane->encoding.type == NADIR_FLOAT32)
        memcpy(row, values, count * sizeof(float));
    else if (plane->encoding.type == NADIR_UINT8)
        for (int i = 0; i < count; i++)
            ((uint8_t *)row)[i] = (uint8_t)(values[i] >= 0 && values[i] < 256 ? values[i] : fill);
    else
        for (int i = 0; i < count; i++)
            ((uint16_t *)row)[i] = (uint16_t)(int)(nadir_is_missing(values[i]) ? fill : values[i]);
}

NADIR_INLINE void nadir_plane_store(const NadirPlane *plane, int x, int y, float value)
{
    if (plane->encoding.type == NADIR_FLOAT32)
        *(float *)nadir_plane_at(plane, x, y) = value;
    else
        nadir_plane_store_row(plane, x, y, 1, &value);
}
