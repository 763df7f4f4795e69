/* The per-pixel cloud tests. Conditions are joined with & and |, which vectorise. */
#pragma once

#include "core/sample.h"

enum {
    NADIR_CLEAR,
    NADIR_AMBIGUOUS,
    NADIR_WARM_CLOUD,
    NADIR_COLD_CLOUD,
    NADIR_SNOW,
    NADIR_SHADOW,
};

/* Four reflectances and a temperature, in the order of a node's inputs. */
typedef struct {
    float green, red, nir, swir, kelvin;
} NadirLandPixel;

enum {
    NADIR_LAND_BANDS = 5
};

NADIR_INLINE bool nadir_land_pixel_is_missing(NadirLandPixel pixel)
{
    return nadir_is_missing(pixel.green + pixel.red + pixel.nir + pixel.swir + pixel.kelvin);
}

NADIR_INLINE float nadir_normalised_difference(float a, float b)
{
    return (a - b) / (a + b);
}

typedef struct {
    float red, ndsi, kelvin, composite, nir_red, nir_green, nir_swir, cold_composite;
} NadirAccaLimits;

NADIR_INLINE bool nadir_acca_is_clear(const NadirAccaLimits *limits, NadirLandPixel pixel)
{
    return (pixel.red < limits->red) | (pixel.kelvin > limits->kelvin) |
           (nadir_normalised_difference(pixel.green, pixel.swir) > limits->ndsi);
}

NADIR_INLINE float nadir_acca_composite(NadirLandPixel pixel)
{
    return (1 - pixel.swir) * pixel.kelvin;
}

NADIR_INLINE bool nadir_acca_is_ambiguous(const NadirAccaLimits *limits, NadirLandPixel pixel)
{
    return (nadir_acca_composite(pixel) > limits->composite) |
           (pixel.nir / pixel.red > limits->nir_red) |
           (pixel.nir / pixel.green > limits->nir_green) |
           (pixel.nir / pixel.swir < limits->nir_swir);
}

/* The first pass of Irish's ACCA of 2000. */
NADIR_INLINE uint8_t nadir_acca_2000(const NadirAccaLimits *limits, NadirLandPixel pixel)
{
    int code =
        nadir_acca_composite(pixel) > limits->cold_composite ? NADIR_WARM_CLOUD : NADIR_COLD_CLOUD;
    code = nadir_acca_is_ambiguous(limits, pixel) ? NADIR_AMBIGUOUS : code;
    code = nadir_acca_is_clear(limits, pixel) ? NADIR_CLEAR : code;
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
    float code = in_table ? existing : (float)NADIR_WARM_CLOUD;
    bool replace = nadir_is_missing(existing) | (code == NADIR_CLEAR) |
                   (nadir_is_cloud(found) & !nadir_is_cloud(code));
    code = replace ? found : code;
    return (uint8_t)(int)(nadir_is_missing(found) ? (float)NADIR_NO_CLASS : code);
}
