/* The 64-bit hash behind cache keys and simulated noise. Not stable across releases. */
#pragma once

#include "base/portable.h"

/* The finaliser of Steele, Lea and Flood's SplitMix64. */
NADIR_INLINE uint64_t nadir_hash(uint64_t seed, uint64_t value)
{
    uint64_t hash = (seed ^ value) + 0x9e3779b97f4a7c15U + (seed << 7);
    hash = (hash ^ (hash >> 30)) * 0xbf58476d1ce4e5b9U;
    hash = (hash ^ (hash >> 27)) * 0x94d049bb133111ebU;
    return hash ^ (hash >> 31);
}

NADIR_INLINE uint64_t nadir_hash_bytes(uint64_t seed, const void *bytes, size_t size)
{
    uint64_t hash = nadir_hash(seed, size);
    for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
        uint64_t word = 0;
        size_t remaining = size - done;
        memcpy(&word, (const char *)bytes + done,
               remaining < sizeof word ? remaining : sizeof word);
        hash = nadir_hash(hash, word);
    }
    return hash;
}
