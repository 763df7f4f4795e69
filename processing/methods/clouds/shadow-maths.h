/* The per-pixel part of the search for shadows. */
#pragma once

#include "methods/clouds/keys-maths.h"

enum {
    NADIR_BINS_PER_REFLECTANCE = 8000,
    NADIR_GROUND_KEYS = 2 * NADIR_BINS,
};

NADIR_INLINE bool nadir_is_open_ground(float code)
{
    return (code == NADIR_CLEAR) | (code == NADIR_AMBIGUOUS);
}

/* The squares of a chessboard give the bins of the near infrared and, after those, of SWIR 1.
 * What is as dark as water does not count. `square` is x + y. */
NADIR_INLINE uint16_t nadir_ground_key(int square, float code, float nir, float swir)
{
    bool is_odd = (square & 1) != 0;
    int bin = nadir_nearest_bin(nadir_select_float(is_odd, swir, nir) * NADIR_BINS_PER_REFLECTANCE,
                                NADIR_TOP_BIN);
    bool counts = nadir_is_open_ground(code) & (nir >= 0.05F) & !nadir_is_missing(swir);
    return (uint16_t)(counts ? bin + (square & 1) * NADIR_BINS : NADIR_NO_KEY);
}

/* A pixel's level of light is a byte. Up to NADIR_BRIGHTEST it compares open ground with the
 * scene's usual one, which has NADIR_USUAL_LIGHT. */
enum {
    NADIR_USUAL_LIGHT = 200,
    NADIR_BRIGHTEST = 250,
    NADIR_LIGHT_CLOUD = 254,
    NADIR_LIGHT_NO_DATA,
};

/* Levels for each unit of reflectance. */
typedef struct {
    float nir, swir;
} NadirGroundLight;

NADIR_INLINE int nadir_light_level(NadirGroundLight usual, float code, float nir, float swir)
{
    float a = nir * usual.nir;
    float b = swir * usual.swir;
    float light = a > b ? a : b;
    int level = nadir_nearest_bin(light - 0.5F, NADIR_BRIGHTEST);
    level = nadir_is_missing(code + nir + swir) ? NADIR_LIGHT_NO_DATA : level;
    return nadir_is_cloud(code) ? NADIR_LIGHT_CLOUD : level;
}

/* Where shadows may lie. A bit for each pixel follows it, the leftmost lowest. */
typedef struct {
    int pitch;       /* words in a row */
    float direction; /* in which they fall, in degrees clockwise from up; NaN if none was found */
} NadirFootprints;

NADIR_INLINE const uint64_t *nadir_footprints_row(const NadirFootprints *footprints, int y)
{
    return (const uint64_t *)(footprints + 1) + (ptrdiff_t)y * footprints->pitch;
}

NADIR_INLINE uint8_t nadir_shade(uint8_t code, bool is_dark, bool is_in_footprint)
{
    return (is_dark & is_in_footprint) ? (uint8_t)NADIR_SHADOW : code;
}
