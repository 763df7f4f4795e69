/* The per-pixel part of giving classes other codes. */
#pragma once

#include "engine/sample.h"

typedef struct {
    float from, to;
} NadirCodePair;

/* What becomes of a value that no pair lists. */
typedef enum {
    NADIR_UNLISTED_KEPT,
    NADIR_UNLISTED_DROPPED,
    NADIR_UNLISTED_MARKED, /* 1 if it is data but no code of a byte, and else 0 */
} NadirUnlistedCodes;

/* In a node's settings the pairs follow it, with `from` rising. */
typedef struct {
    int count;
    NadirUnlistedCodes unlisted;
} NadirCodeMap;

NADIR_INLINE const NadirCodePair *nadir_code_pairs(const NadirCodeMap *map)
{
    return (const NadirCodePair *)(map + 1);
}

/* A value as a class, or no class unless it is a whole number from 0 to 254. */
NADIR_INLINE uint8_t nadir_code_of(float value)
{
    bool is_code = (value >= 0) & (value < NADIR_NO_CLASS) & (value == floorf(value));
    return (uint8_t)(int)(is_code ? value : (float)NADIR_NO_CLASS);
}

NADIR_INLINE float nadir_map_code(NadirCodeMap map, const NadirCodePair *pairs, float value)
{
    int low = 0;
    int high = map.count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (pairs[middle].from < value)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < map.count && pairs[low].from == value)
        return pairs[low].to;
    if (map.unlisted == NADIR_UNLISTED_MARKED)
        return (float)(!nadir_is_missing(value) & (nadir_code_of(value) == NADIR_NO_CLASS));
    return map.unlisted == NADIR_UNLISTED_KEPT ? value : NAN;
}
