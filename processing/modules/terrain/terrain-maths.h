/* The terrain rules, and the smoothing of their classes. */
#pragma once

#include "methods/clouds/clouds-maths.h"

enum {
    NADIR_TERRAIN_CLOUD = 1,
    NADIR_TERRAIN_VEGETATION = 2, /* the first of four, from very sparse to dense */
    NADIR_TERRAIN_WATER = 6,
    NADIR_TERRAIN_SNOW = 7,
    NADIR_TERRAIN_SOIL = 8, /* the first of five, from very dry to slightly moist */
    NADIR_TERRAIN_SHADOW = 13,
};

/* In the order of the choices. */
enum {
    NADIR_SMOOTH_NONE,
    NADIR_SMOOTH_MEDIAN,
    NADIR_SMOOTH_MAJORITY,
};

typedef struct {
    NadirAccaThresholds acca; /* used unless the node has cloud codes as a sixth input */
    float snow_ndsi, snow_nir, snow_green, snow_kelvin;
    float water_nir, water_ndvi, dark_water_nir, dark_water_ndvi;
    float vegetation_ndvi[4]; /* where each class begins; they never fall */
    float soil_ndwi[4];       /* where each class ends; they never fall */
    float shadow_code;        /* the cloud code that becomes shadow, or one that never occurs */
    int smoothing;
} NadirTerrainThresholds;

/* The first rule that holds decides, so they are applied from the last to the first. */
NADIR_INLINE int nadir_terrain_surface(const NadirTerrainThresholds *thresholds,
                                       NadirLandPixel pixel)
{
    float ndvi = nadir_normalised_difference(pixel.nir, pixel.red);
    float ndwi = nadir_normalised_difference(pixel.nir, pixel.swir);
    float ndsi = nadir_normalised_difference(pixel.green, pixel.swir);

    int code = NADIR_TERRAIN_SOIL + 4;
    NADIR_UNROLL
    for (int i = 3; i >= 0; i--)
        code = ndwi < thresholds->soil_ndwi[i] ? NADIR_TERRAIN_SOIL + i : code;
    NADIR_UNROLL
    for (int i = 0; i < 4; i++)
        code = ndvi >= thresholds->vegetation_ndvi[i] ? NADIR_TERRAIN_VEGETATION + i : code;

    bool water = ((pixel.nir < thresholds->water_nir) & (ndvi < thresholds->water_ndvi)) |
                 ((pixel.nir < thresholds->dark_water_nir) & (ndvi < thresholds->dark_water_ndvi));
    bool snow = (ndsi > thresholds->snow_ndsi) & (pixel.nir > thresholds->snow_nir) &
                (pixel.green > thresholds->snow_green) & (pixel.kelvin < thresholds->snow_kelvin);
    code = water ? NADIR_TERRAIN_WATER : code;
    return snow ? NADIR_TERRAIN_SNOW : code;
}

NADIR_INLINE int nadir_terrain_with_acca(const NadirTerrainThresholds *thresholds,
                                         NadirLandPixel pixel)
{
    int code = nadir_terrain_surface(thresholds, pixel);
    bool clear = nadir_acca_is_clear(&thresholds->acca, pixel);
    bool ambiguous = nadir_acca_is_ambiguous(&thresholds->acca, pixel);
    code = clear | ambiguous ? code : NADIR_TERRAIN_CLOUD;
    return nadir_land_pixel_is_missing(pixel) ? NADIR_NO_CLASS : code;
}

NADIR_INLINE int nadir_terrain_with_clouds(const NadirTerrainThresholds *thresholds,
                                           NadirLandPixel pixel, float cloud_code)
{
    int code = nadir_terrain_surface(thresholds, pixel);
    code = cloud_code == thresholds->shadow_code ? NADIR_TERRAIN_SHADOW : code;
    code = nadir_is_cloud(cloud_code) ? NADIR_TERRAIN_CLOUD : code;
    bool is_missing = nadir_land_pixel_is_missing(pixel);
    return is_missing | nadir_is_missing(cloud_code) ? NADIR_NO_CLASS : code;
}

/* The commonest class of a 3 × 3 window, or its centre in a tie. No data does not vote.
 *
 * Each sample counts its equals from itself on, so only the first of a class holds the class's
 * whole count, and two samples reach the highest count only if two classes do. The last
 * sample would have one vote at most, which never beats the centre. */
NADIR_INLINE uint8_t nadir_majority(const uint8_t window[9])
{
    uint8_t votes[8];
    uint8_t max_votes = 0;
    NADIR_UNROLL
    for (int i = 0; i < 8; i++) {
        /* Subtracting a mask of 255 adds one, and is a single vector instruction. */
        uint8_t equals = 1;
        NADIR_UNROLL
        for (int j = i + 1; j < 9; j++)
            equals -= (uint8_t)(window[i] == window[j] ? 255 : 0);
        votes[i] = equals & (window[i] == NADIR_NO_CLASS ? 0 : 255);
        max_votes = votes[i] > max_votes ? votes[i] : max_votes;
    }

    uint8_t winner = 0;
    uint8_t winners = 0;
    NADIR_UNROLL
    for (int i = 0; i < 8; i++) {
        uint8_t wins = votes[i] == max_votes ? 255 : 0;
        winner |= window[i] & wins;
        winners -= wins;
    }
    return (winners == 1) & (window[4] != NADIR_NO_CLASS) ? winner : window[4];
}

NADIR_INLINE uint8_t nadir_min_byte(uint8_t a, uint8_t b)
{
    return a < b ? a : b;
}

NADIR_INLINE uint8_t nadir_max_byte(uint8_t a, uint8_t b)
{
    return a > b ? a : b;
}

NADIR_INLINE uint8_t nadir_median_of_three(uint8_t a, uint8_t b, uint8_t c)
{
    return nadir_max_byte(nadir_min_byte(a, b), nadir_min_byte(nadir_max_byte(a, b), c));
}

/* The median of a 3 × 3 window, in which the centre stands in for neighbours without data. */
NADIR_INLINE uint8_t nadir_median(const uint8_t window[9])
{
    uint8_t highest_low = 0;
    uint8_t lowest_high = 255;
    uint8_t middles[3];
    NADIR_UNROLL
    for (int row = 0; row < 3; row++) {
        uint8_t v[3];
        NADIR_UNROLL
        for (int i = 0; i < 3; i++)
            v[i] = window[3 * row + i] == NADIR_NO_CLASS ? window[4] : window[3 * row + i];
        highest_low = nadir_max_byte(highest_low, nadir_min_byte(nadir_min_byte(v[0], v[1]), v[2]));
        lowest_high = nadir_min_byte(lowest_high, nadir_max_byte(nadir_max_byte(v[0], v[1]), v[2]));
        middles[row] = nadir_median_of_three(v[0], v[1], v[2]);
    }
    uint8_t median = nadir_median_of_three(
        highest_low, nadir_median_of_three(middles[0], middles[1], middles[2]), lowest_high);
    return window[4] == NADIR_NO_CLASS ? window[4] : median;
}
