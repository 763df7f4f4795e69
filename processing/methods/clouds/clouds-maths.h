/* The per-pixel cloud tests. Conditions are joined with & and |, which vectorise. */
#pragma once

#include "engine/sample.h"

enum {
    NADIR_CLEAR,
    NADIR_AMBIGUOUS,
    NADIR_WARM_CLOUD,
    NADIR_COLD_CLOUD,
    NADIR_SNOW,
    NADIR_SHADOW,
};

/* In place of a code for the pixels past a band's edges. */
enum {
    NADIR_MIRRORED = -1
};

/* Four reflectances and a temperature, in the order of a node's inputs. */
typedef struct {
    float green, red, nir, swir, kelvin;
} NadirLandPixel;

enum {
    NADIR_LAND_BANDS = 5
};

NADIR_INLINE NadirLandPixel nadir_land_pixel(const float *const *rows, int i)
{
    NadirLandPixel pixel = {rows[0][i], rows[1][i], rows[2][i], rows[3][i], rows[4][i]};
    return pixel;
}

/* Just under the minimum that a Level-2 product can hold. A dead thermal band reads lower, and
 * would else pass for the coldest of clouds. */
#define NADIR_LOWEST_KELVIN 148.0F

NADIR_INLINE bool nadir_land_pixel_is_missing(NadirLandPixel pixel)
{
    return nadir_is_missing(pixel.green + pixel.swir) | nadir_is_missing(pixel.red + pixel.nir) |
           !(pixel.kelvin > NADIR_LOWEST_KELVIN);
}

/* A select without a branch, for a result that is compared later. With ?: gcc moves that comparison
 * into the two branches, and can then no longer vectorise the loop. */
NADIR_INLINE float nadir_select_float(bool condition, float yes, float no)
{
    uint32_t mask = -(uint32_t)condition;
    return nadir_float_from_bits((nadir_float_to_bits(yes) & mask) |
                                 (nadir_float_to_bits(no) & ~mask));
}

NADIR_INLINE float nadir_normalised_difference(float a, float b)
{
    return (a - b) / (a + b);
}

typedef struct {
    float red, ndsi, kelvin, composite, nir_red, nir_green, nir_swir, cold_composite;
} NadirAccaThresholds;

NADIR_INLINE bool nadir_acca_is_clear(const NadirAccaThresholds *thresholds, NadirLandPixel pixel)
{
    return (pixel.red < thresholds->red) | (pixel.kelvin > thresholds->kelvin) |
           (nadir_normalised_difference(pixel.green, pixel.swir) > thresholds->ndsi);
}

NADIR_INLINE float nadir_acca_composite(NadirLandPixel pixel)
{
    return (1 - pixel.swir) * pixel.kelvin;
}

/* Whether a / b is above the threshold, without the division, which would set a kernel's pace. */
NADIR_INLINE bool nadir_ratio_exceeds(float a, float b, float threshold)
{
    return (a > threshold * b) != (b < 0);
}

NADIR_INLINE bool nadir_acca_is_ambiguous(const NadirAccaThresholds *thresholds,
                                          NadirLandPixel pixel)
{
    bool over_red = nadir_ratio_exceeds(pixel.nir, pixel.red, thresholds->nir_red);
    bool over_green = nadir_ratio_exceeds(pixel.nir, pixel.green, thresholds->nir_green);
    bool under_swir = nadir_ratio_exceeds(-pixel.nir, pixel.swir, -thresholds->nir_swir);
    return (nadir_acca_composite(pixel) > thresholds->composite) | over_red | over_green |
           under_swir;
}

/* The first pass of Irish's ACCA of 2000. */
NADIR_INLINE uint8_t nadir_acca_2000(const NadirAccaThresholds *thresholds, NadirLandPixel pixel)
{
    int code = nadir_acca_composite(pixel) > thresholds->cold_composite ? NADIR_WARM_CLOUD
                                                                        : NADIR_COLD_CLOUD;
    code = nadir_acca_is_ambiguous(thresholds, pixel) ? NADIR_AMBIGUOUS : code;
    code = nadir_acca_is_clear(thresholds, pixel) ? NADIR_CLEAR : code;
    return (uint8_t)(nadir_land_pixel_is_missing(pixel) ? NADIR_NO_CLASS : code);
}

typedef struct {
    float solar, threshold;
    int below;
} NadirBandTest;

/* Takes one more band into a code that starts as NADIR_WARM_CLOUD. */
NADIR_INLINE uint8_t nadir_cloud_threshold(NadirBandTest test, float value, uint8_t code)
{
    float ratio = value / test.solar;
    bool passes = test.below ? ratio <= test.threshold : ratio >= test.threshold;
    int next = passes | (code == NADIR_NO_CLASS) ? code : (int)NADIR_CLEAR;
    return (uint8_t)(nadir_is_missing(value) ? NADIR_NO_CLASS : next);
}

NADIR_INLINE bool nadir_is_cloud(float code)
{
    return (code == NADIR_WARM_CLOUD) | (code == NADIR_COLD_CLOUD);
}

/* Adds new clouds to an existing mask. Unless that is known to use these codes, its 1, like any
 * value outside the table, means cloud. Where it has no data, the new code stands. */
NADIR_INLINE uint8_t nadir_clouds_merge(bool uses_codes, float found, float existing)
{
    float first_code = uses_codes ? NADIR_AMBIGUOUS : NADIR_WARM_CLOUD;
    bool in_table = (existing == 0) | ((existing >= first_code) & (existing <= NADIR_SHADOW));
    float code = nadir_select_float(in_table, existing, NADIR_WARM_CLOUD);
    bool replace = nadir_is_missing(existing) | (code == NADIR_CLEAR) |
                   (nadir_is_cloud(found) & !nadir_is_cloud(code));
    code = replace ? found : code;
    return (uint8_t)(int)(nadir_is_missing(found) ? (float)NADIR_NO_CLASS : code);
}

NADIR_INLINE bool nadir_is_cloud_code(uint8_t code)
{
    /* The codes of warm and cold cloud differ only in the lowest bit. */
    return (code | 1) == NADIR_COLD_CLOUD;
}

/* Cloud that spreads leaves other cloud, and no data, as they are. */
NADIR_INLINE uint8_t nadir_cloud_over(uint8_t code, bool is_covered)
{
    bool changes = is_covered & !nadir_is_cloud_code(code) & (code != NADIR_NO_CLASS);
    return changes ? (uint8_t)NADIR_WARM_CLOUD : code;
}

/* A test holds for a quality word whose bits under the mask are the value. */
typedef struct {
    int mask, value;
} NadirQualityTest;

typedef struct {
    NadirQualityTest cloud[4], shadow, snow, fill[2]; /* any of a list will do */
} NadirQualityBits;

/* Landsat's words from before the collections always have a cloud confidence in their top bits. */
typedef struct {
    NadirQualityBits usual, from_16384;
} NadirQualityLayout;

NADIR_INLINE bool nadir_quality_holds(NadirQualityTest test, int word)
{
    return (word & test.mask) == test.value;
}

NADIR_INLINE int nadir_quality_bits_code(const NadirQualityBits *bits, int word)
{
    int code = nadir_quality_holds(bits->snow, word) ? NADIR_SNOW : NADIR_CLEAR;
    code = nadir_quality_holds(bits->shadow, word) ? NADIR_SHADOW : code;
    NADIR_UNROLL
    for (int i = 0; i < 4; i++)
        code = nadir_quality_holds(bits->cloud[i], word) ? NADIR_WARM_CLOUD : code;
    code = nadir_quality_holds(bits->fill[0], word) ? NADIR_NO_CLASS : code;
    return nadir_quality_holds(bits->fill[1], word) ? NADIR_NO_CLASS : code;
}

NADIR_INLINE uint8_t nadir_quality_code(const NadirQualityLayout *layout, float value)
{
    bool is_word = (value >= 0) & (value < 65536);
    int word = (int)(is_word ? value : 0);
    int usual = nadir_quality_bits_code(&layout->usual, word);
    int high = nadir_quality_bits_code(&layout->from_16384, word);
    int code = word < 16384 ? usual : high;
    return (uint8_t)(is_word ? code : NADIR_NO_CLASS);
}
