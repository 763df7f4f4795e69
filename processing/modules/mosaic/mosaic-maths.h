/* How the scenes of a mosaic are blended, and what is measured to balance them. */
#pragma once

#include "raster/resample/warp-maths.h"

/* In the order of the choices of --blend. */
typedef enum {
    NADIR_BLEND_FEATHER,
    NADIR_BLEND_MEAN,
    NADIR_BLEND_FIRST,
} NadirBlendMethod;

enum {
    NADIR_MAX_FEATHER = 255
};

/* A feathered pixel weighs its distance, along rows plus along columns and at most `feather`, from
 * the nearest place where its scene has no data and another has. So weights fall towards seams,
 * whatever their shape, and not towards the mosaic's own outline.
 *
 * In a node's settings this is followed by the place of each input on the output. */
typedef struct {
    NadirBlendMethod method;
    int feather; /* 0 unless the method feathers */
    int count;
} NadirBlending;

/* The result of a balance analysis has one for each scene. */
typedef struct {
    float gain, offset;
} NadirBalance;

/* Over the pixels that are valid in both scenes. */
typedef struct {
    double count, sums[2], squares[2];
} NadirOverlapSums;

NADIR_INLINE const NadirRect *nadir_blend_places(const NadirBlending *blending)
{
    return (const NadirRect *)(blending + 1);
}

NADIR_INLINE bool nadir_rects_touch(NadirRect a, NadirRect b)
{
    return !nadir_rect_is_empty(nadir_rect_intersect(a, b));
}

/* How far beyond `area` the inputs are read: not at all where weights cannot matter. */
NADIR_INLINE int nadir_blend_reach(const NadirBlending *blending, NadirRect area)
{
    int scenes = 0;
    for (int i = 0; i < blending->count && scenes < 2; i++)
        scenes += nadir_rects_touch(nadir_blend_places(blending)[i], area);
    return scenes > 1 ? blending->feather : 0;
}

NADIR_INLINE NadirBalance nadir_balance_of(const void *analysis, int scene)
{
    NadirBalance unchanged = {1, 0};
    return analysis != NULL ? ((const NadirBalance *)analysis)[scene] : unchanged;
}

NADIR_INLINE uint8_t nadir_seam_seed(float value, uint8_t is_covered, int feather)
{
    return (uint8_t)(nadir_is_missing(value) & (is_covered != 0) ? 0 : feather);
}

/* The distance from a seam, given that of a pixel `step` away. */
NADIR_INLINE uint8_t nadir_seam_nearer(uint8_t own, uint8_t other, uint8_t step)
{
    uint8_t room = (uint8_t)(UINT8_MAX - step);
    uint8_t through = (uint8_t)((other < room ? other : room) + step);
    return through < own ? through : own;
}

/* Adds a value to a running mean, which is exactly the value if it stays the only one. */
NADIR_INLINE void nadir_blend_add(NadirBlendMethod method, float value, float weight, float *mean,
                                  float *total)
{
    bool is_valid = !nadir_is_missing(value);
    bool counts = is_valid & ((method != NADIR_BLEND_FIRST) | (*total == 0));
    float sum = *total + weight;
    float blended = *total == 0 ? value : *mean + (value - *mean) * (weight / sum);
    *mean = counts ? blended : *mean;
    *total = counts ? sum : *total;
}

NADIR_INLINE void nadir_overlap_add(NadirOverlapSums *sums, float first, float second)
{
    if (!(fabsf(first) < INFINITY && fabsf(second) < INFINITY))
        return;
    sums->count += 1;
    sums->sums[0] += first;
    sums->sums[1] += second;
    sums->squares[0] += (double)first * first;
    sums->squares[1] += (double)second * second;
}

NADIR_INLINE void nadir_overlap_merge(NadirOverlapSums *total, const NadirOverlapSums *part)
{
    total->count += part->count;
    for (int i = 0; i < 2; i++) {
        total->sums[i] += part->sums[i];
        total->squares[i] += part->squares[i];
    }
}
