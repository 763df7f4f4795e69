/* Seeded numbers that are the same on every machine: Steele, Lea and Flood's SplitMix64. */
#pragma once

#include <glib.h>

static inline guint64 nadir_random_next(guint64 *state)
{
    guint64 z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

/* From 0 up to before 1. */
static inline double nadir_random_share(guint64 *state)
{
    return (double)(nadir_random_next(state) >> 11) * 0x1p-53;
}

static inline int nadir_random_below(guint64 *state, int end)
{
    return (int)(nadir_random_share(state) * end);
}

/* The state of one of a seed's streams. */
static inline guint64 nadir_random_stream(guint64 seed, guint64 stream)
{
    guint64 state = nadir_random_next(&seed) + stream;
    return nadir_random_next(&state);
}

#define NADIR_SEED_PARAMETER                                                                       \
    "seed", N_("Random seed"), N_("The same number gives the same result"),                        \
        .type = NADIR_PARAMETER_INTEGER, .default_value = "1", .range = {0, 1e9}
