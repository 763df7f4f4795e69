/* The reduction that sums the pure pixels of each endmember. Its inputs are a cube's bands, each
 * spectrum's abundance, and the energy. */
#pragma once

#include "methods/spectra/cube-maths.h"

#define NADIR_PURE_SHARE 0.85F

typedef struct {
    int band_count, count;
} NadirPurifySettings;

/* A partial has one for each spectrum, each followed by the sums of its pure pixels' bands. */
typedef struct {
    double pure_count;
    float largest_share;
    int x, y, unused; /* of the first pixel that has it */
} NadirPurity;

NADIR_INLINE size_t nadir_purity_size(NadirPurifySettings job)
{
    return sizeof(NadirPurity) + sizeof(double) * job.band_count;
}

NADIR_INLINE NadirPurity *nadir_purity_at(NadirPurifySettings job, void *partials, size_t index)
{
    return (NadirPurity *)((char *)partials + index * nadir_purity_size(job));
}

NADIR_INLINE double *nadir_purity_sums(const NadirPurity *purity)
{
    return (double *)(purity + 1);
}

/* Keeps the pixel if it is the purest so far. */
NADIR_INLINE void nadir_purity_update(NadirPurity *purity, float share, int x, int y)
{
    if (share > purity->largest_share) {
        purity->largest_share = share;
        purity->x = x;
        purity->y = y;
    }
}
