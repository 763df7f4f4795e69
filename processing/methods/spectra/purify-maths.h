/* The inputs of the reduction are a cube's bands, each spectrum's abundance, and the energy. */
#pragma once

#include "methods/spectra/cube-maths.h"

#define NADIR_PURE_SHARE 0.85F

typedef struct {
    int band_count, count;
} NadirPurifying;

/* A partial has one for each spectrum, each followed by the sums of its pure pixels' bands. */
typedef struct {
    double pure_count;
    float largest_share;
    int x, y, unused; /* of the first pixel that has it */
} NadirPurity;

NADIR_INLINE size_t nadir_purity_size(NadirPurifying job)
{
    return sizeof(NadirPurity) + sizeof(double) * job.band_count;
}

NADIR_INLINE NadirPurity *nadir_purity_at(NadirPurifying job, void *partials, size_t index)
{
    return (NadirPurity *)((char *)partials + index * nadir_purity_size(job));
}

NADIR_INLINE void nadir_purity_offer(NadirPurity *purity, float share, int x, int y)
{
    if (share > purity->largest_share) {
        purity->largest_share = share;
        purity->x = x;
        purity->y = y;
    }
}
