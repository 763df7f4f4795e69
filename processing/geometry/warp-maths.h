/* Where a warp finds each pixel, and the interpolation there. */
#pragma once

#include "core/plane.h"
#include "geometry/affine.h"

/* In the order of the choices of --resample. */
typedef enum {
    NADIR_RESAMPLE_NEAREST,
    NADIR_RESAMPLE_BILINEAR,
    NADIR_RESAMPLE_CUBIC,
    NADIR_RESAMPLE_LANCZOS,
} NadirResampling;

enum {
    NADIR_MOST_TAPS = 6,
    NADIR_WARP_MARGIN = NADIR_MOST_TAPS / 2 + 1, /* source pixels around a footprint */
    NADIR_MOST_KNOTS = 64,
};

/* An offset that changes from line to line: linear between even knots, and level beyond them. */
typedef struct {
    int knot_count; /* 0 for no offset, or at least 2 */
    int along_x;    /* else along y */
    double first, step;
    float dx[NADIR_MOST_KNOTS], dy[NADIR_MOST_KNOTS];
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
    int unused;
} NadirWarping;

/* The knot before a line, and the share of the way from it to the next. */
NADIR_INLINE int nadir_drift_knot(const NadirDrift *drift, double line, double *share)
{
    double place = fmin(fmax((line - drift->first) / drift->step, 0.0), drift->knot_count - 1.0);
    int knot = nadir_min((int)place, drift->knot_count - 2);
    *share = place - knot;
    return knot;
}

NADIR_INLINE NadirPosition nadir_drift_at(const NadirDrift *drift, double x, double y)
{
    NadirPosition offset = {0, 0};
    if (drift->knot_count > 0) {
        double share;
        int knot = nadir_drift_knot(drift, drift->along_x ? x : y, &share);
        offset.x = drift->dx[knot] + share * (drift->dx[knot + 1] - drift->dx[knot]);
        offset.y = drift->dy[knot] + share * (drift->dy[knot + 1] - drift->dy[knot]);
    }
    return offset;
}

/* The warp from the node's own pixels to those of its input. */
NADIR_INLINE NadirWarp nadir_warp_of(const NadirWarping *warping, const void *analysis)
{
    NadirWarp warp;
    memset(&warp, 0, sizeof warp);
    warp.map = warping->map;
    if (analysis != NULL)
        warp = ((const NadirWarp *)analysis)[warping->index];

    double size = 1 << warping->level, centre = (size - 1) / 2;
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
NADIR_INLINE NadirResampling nadir_warp_method(const NadirWarp *warp, NadirResampling method)
{
    const NadirAffine *map = &warp->map;
    bool is_copy = warp->drift.knot_count == 0 && nadir_affine_is_shift(map) &&
                   map->x[0] == floor(map->x[0]) && map->y[0] == floor(map->y[0]);
    return is_copy ? NADIR_RESAMPLE_NEAREST : method;
}

/* The source pixels under an area, with those that interpolation reads, cut to a source of the
 * given size. Empty if the area lies beside the source. */
NADIR_INLINE NadirRect nadir_warp_footprint(const NadirWarp *warp, NadirRect area, int width,
                                            int height)
{
    const NadirDrift *drift = &warp->drift;
    NadirPosition low = {(double)area.x, (double)area.y};
    NadirPosition high = {nadir_rect_right(area) - 1.0, nadir_rect_bottom(area) - 1.0};
    if (drift->knot_count > 0) {
        double share;
        int first = nadir_drift_knot(drift, drift->along_x ? low.x : low.y, &share);
        int last = nadir_drift_knot(drift, drift->along_x ? high.x : high.y, &share) + 1;
        NadirPosition least = {INFINITY, INFINITY}, most = {-INFINITY, -INFINITY};
        for (int i = first; i <= last; i++) {
            least.x = fmin(least.x, (double)drift->dx[i]);
            least.y = fmin(least.y, (double)drift->dy[i]);
            most.x = fmax(most.x, (double)drift->dx[i]);
            most.y = fmax(most.y, (double)drift->dy[i]);
        }
        low.x += least.x;
        low.y += least.y;
        high.x += most.x;
        high.y += most.y;
    }
    nadir_affine_enclose(&warp->map, &low, &high);
    NadirRect source = {0, 0, width, height};
    NadirRect under = nadir_rect_between(
        nadir_whole_pixel(floor(low.x)), nadir_whole_pixel(floor(low.y)),
        nadir_whole_pixel(floor(high.x)) + 2, nadir_whole_pixel(floor(high.y)) + 2);
    under = nadir_rect_intersect(under, source);
    return nadir_rect_is_empty(under)
               ? under
               : nadir_rect_intersect(nadir_rect_grow(under, NADIR_WARP_MARGIN), source);
}

/* A footprint with the mirrored pixels that interpolation reads beyond the source's edges. */
NADIR_INLINE NadirRect nadir_warp_unfold(NadirRect footprint, int width, int height)
{
    const int beyond = NADIR_MOST_TAPS / 2;
    int right = nadir_rect_right(footprint), bottom = nadir_rect_bottom(footprint);
    return nadir_rect_between(
        footprint.x == 0 ? -beyond : footprint.x, footprint.y == 0 ? -beyond : footprint.y,
        right == width ? right + beyond : right, bottom == height ? bottom + beyond : bottom);
}

/* The pixel at or before a position, with the fraction beyond it. Positions well outside any
 * raster all give pixels outside it. */
NADIR_INLINE int nadir_split_position(double position, float *fraction)
{
    const double bias = 16, limit = 1e8;
    const float nearly_one = 0.99999994F;
    double raised = position + bias;
    raised = raised > 0 ? raised : 0;
    raised = raised < limit ? raised : limit;
    int whole = (int)raised;
    float rest = (float)(raised - whole);
    *fraction = rest < nearly_one ? rest : nearly_one;
    return whole - (int)bias;
}

NADIR_INLINE int nadir_nearest(float fraction)
{
    return fraction >= 0.5F;
}

NADIR_INLINE bool nadir_falls_within(int pixel, float fraction, int size)
{
    return (unsigned)(pixel + nadir_nearest(fraction)) < (unsigned)size;
}

NADIR_INLINE int nadir_tap_count(NadirResampling method)
{
    return method == NADIR_RESAMPLE_NEAREST ? 2 : 2 * (int)method;
}

/* sin(πu)/(πu) for |u| ≤ 1: two factors of Euler's product, and the series of the others. Unlike
 * sinf it vectorises, and gives the same bits on every back end. */
NADIR_INLINE float nadir_sinc(float u)
{
    float s = u * u;
    float rest = 1 + s * (-0.39493407F + s * (0.06807472F + s * (-0.0069248F + s * 0.00045087F)));
    return (1 - s) * (1 - 0.25F * s) * rest;
}

NADIR_INLINE void nadir_tap_weights(NadirResampling method, float f, float *weights)
{
    if (method == NADIR_RESAMPLE_LANCZOS) {
        /* sin(π(f − k)) differs between the taps only in sign, so it cancels in the quotient. */
        float sum = 0;
        NADIR_UNROLL
        for (int i = 0; i < 6; i++) {
            float distance = f - (float)(i - 2);
            float ratio = i == 2 ? 1 : (i % 2 == 0 ? f : -f) / distance;
            weights[i] = ratio * nadir_sinc(distance * (1.0F / 3));
            sum += weights[i];
        }
        float scale = 1 / sum;
        NADIR_UNROLL
        for (int i = 0; i < 6; i++)
            weights[i] *= scale;
    } else if (method == NADIR_RESAMPLE_CUBIC) {
        /* Keys' cubic convolution with a = −0.5, as in GDAL. */
        weights[0] = f * (-0.5F + f * (1 - 0.5F * f));
        weights[1] = 1 + f * f * (1.5F * f - 2.5F);
        weights[2] = f * (0.5F + f * (2 - 1.5F * f));
        weights[3] = f * f * (0.5F * f - 0.5F);
    } else {
        weights[0] = 1 - f;
        weights[1] = f;
    }
}

/* The value at a fraction beyond `pixel`, among rows that are `pitch` floats apart. */
NADIR_INLINE float nadir_interpolate(NadirResampling method, const float *pixel, ptrdiff_t pitch,
                                     float fx, float fy)
{
    if (method == NADIR_RESAMPLE_NEAREST) {
        float above = nadir_nearest(fx) ? pixel[1] : pixel[0];
        float below = nadir_nearest(fx) ? pixel[pitch + 1] : pixel[pitch];
        return nadir_nearest(fy) ? below : above;
    }
    const int taps = nadir_tap_count(method);
    const float *corner = pixel - (taps / 2 - 1) * (pitch + 1);
    float across[NADIR_MOST_TAPS], down[NADIR_MOST_TAPS], value = 0;
    nadir_tap_weights(method, fx, across);
    nadir_tap_weights(method, fy, down);
    NADIR_UNROLL
    for (int j = 0; j < taps; j++) {
        float row = across[0] * corner[j * pitch];
        NADIR_UNROLL
        for (int i = 1; i < taps; i++)
            row += across[i] * corner[j * pitch + i];
        value += down[j] * row;
    }
    return value;
}

/* For where nadir_interpolate finds no data: the nearest pixel stands in for the missing ones, so
 * that gaps move with the picture and do not grow. */
NADIR_INLINE float nadir_interpolate_by_gaps(NadirResampling method, const float *pixel,
                                             ptrdiff_t pitch, float fx, float fy)
{
    float nearest = nadir_interpolate(NADIR_RESAMPLE_NEAREST, pixel, pitch, fx, fy);
    if (!(fabsf(nearest) < INFINITY))
        return nearest;
    const int taps = nadir_tap_count(method), before = taps / 2 - 1;
    float filled[NADIR_MOST_TAPS * NADIR_MOST_TAPS];
    NADIR_UNROLL
    for (int j = 0; j < taps; j++) {
        NADIR_UNROLL
        for (int i = 0; i < taps; i++) {
            float value = pixel[(j - before) * pitch + i - before];
            filled[j * taps + i] = fabsf(value) < INFINITY ? value : nearest;
        }
    }
    return nadir_interpolate(method, &filled[before * taps + before], taps, fx, fy);
}

NADIR_INLINE uint8_t nadir_class_of(float value)
{
    return value >= 0 && value < NADIR_NO_CLASS ? (uint8_t)value : (uint8_t)NADIR_NO_CLASS;
}

/* Stores into a plane of values or of classes. */
NADIR_INLINE void nadir_plane_store(const NadirPlane *plane, int x, int y, float value)
{
    if (plane->encoding.type == NADIR_FLOAT32)
        *(float *)nadir_plane_at(plane, x, y) = value;
    else
        *(uint8_t *)nadir_plane_at(plane, x, y) = nadir_class_of(value);
}

NADIR_INLINE void nadir_plane_store_row(const NadirPlane *plane, int x, int y, int count,
                                        const float *values)
{
    void *row = nadir_plane_at(plane, x, y);
    if (plane->encoding.type == NADIR_FLOAT32) {
        memcpy(row, values, count * sizeof(float));
        return;
    }
    for (int i = 0; i < count; i++)
        ((uint8_t *)row)[i] = nadir_class_of(values[i]);
}
