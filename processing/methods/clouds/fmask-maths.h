/* The per-pixel part of Zhu and Woodcock's Fmask 3.3. */
#pragma once

#include "methods/clouds/keys-maths.h"

/* In the order of a node's inputs. */
typedef struct {
    float blue, green, red, nir, swir1, swir2, kelvin, cirrus;
} NadirFmaskPixel;

enum {
    NADIR_FMASK_BANDS = 8
};

typedef struct {
    float swir2, kelvin, ndsi, ndvi, whiteness, haze, nir_swir, cirrus;
    float snow_ndsi, snow_kelvin, snow_nir, snow_green;
    float water_ndvi, water_nir, dark_water_ndvi, dark_water_nir;
    float cold_margin;   /* kelvin under the clear land's temperature from which all is cloud */
    float saturation[3]; /* of blue, green and red */

    /* 1, or 0 where another band only stands in for one that is absent. */
    float cirrus_weight, kelvin_weight;
} NadirFmaskThresholds;

typedef struct {
    float kelvin;      /* NaN if there is none */
    float haze_kelvin; /* what stands in for it then: hazier is colder, by 1 K for 0.01 */
    float cirrus;      /* the term K */
    float variability; /* max(|NDSI|, |NDVI|, whiteness) */
    bool is_missing, is_potential, is_water, is_snow;
} NadirFmaskTests;

NADIR_INLINE float nadir_fmask_index(float a, float b)
{
    float index = nadir_normalised_difference(a, b);
    return nadir_select_float(a + b != 0, index, 0.01F);
}

NADIR_INLINE float nadir_larger(float a, float b)
{
    return a > b ? a : b;
}

/* Without `uses_kelvin`, or without a temperature, the thermal conditions hold. */
NADIR_INLINE NadirFmaskTests nadir_fmask_test(const NadirFmaskThresholds *thresholds,
                                              NadirFmaskPixel pixel, bool uses_kelvin)
{
    NadirFmaskTests tests;
    float kelvin = pixel.kelvin * thresholds->kelvin_weight;
    float cirrus = pixel.cirrus * thresholds->cirrus_weight;
    tests.kelvin = nadir_select_float(uses_kelvin & (kelvin > NADIR_LOWEST_KELVIN), kelvin, NAN);
    tests.cirrus = cirrus * 25; /* Fmask divides by 0.04. */
    tests.is_missing = nadir_is_missing(pixel.blue + pixel.green + pixel.red + pixel.nir +
                                        pixel.swir1 + pixel.swir2 + cirrus);

    bool green_saturated = pixel.green >= thresholds->saturation[1];
    bool red_saturated = pixel.red >= thresholds->saturation[2];
    bool saturated = (pixel.blue >= thresholds->saturation[0]) | green_saturated | red_saturated;
    float ndvi = nadir_fmask_index(pixel.nir, pixel.red);
    float ndsi = nadir_fmask_index(pixel.green, pixel.swir1);
    float mean = (pixel.blue + pixel.green + pixel.red) * (1.0F / 3);
    float whiteness =
        (fabsf(pixel.blue - mean) + fabsf(pixel.green - mean) + fabsf(pixel.red - mean)) / mean;
    whiteness = nadir_select_float(saturated, 0, whiteness);

    bool basic = (pixel.swir2 > thresholds->swir2) & !(tests.kelvin >= thresholds->kelvin) &
                 (ndsi < thresholds->ndsi) & (ndvi < thresholds->ndvi);
    /* The haze-optimised transform (HOT). */
    float haze = pixel.blue - 0.5F * pixel.red;
    bool hazy = (haze > thresholds->haze) | saturated;
    tests.haze_kelvin = 300 - 100 * haze;
    tests.is_potential = (basic & (whiteness < thresholds->whiteness) & hazy &
                          (pixel.nir / pixel.swir1 > thresholds->nir_swir)) |
                         (cirrus > thresholds->cirrus);
    tests.is_snow = (ndsi > thresholds->snow_ndsi) & !(tests.kelvin >= thresholds->snow_kelvin) &
                    (pixel.nir > thresholds->snow_nir) & (pixel.green > thresholds->snow_green);
    tests.is_water = ((ndvi < thresholds->water_ndvi) & (pixel.nir < thresholds->water_nir)) |
                     ((ndvi > 0) & (ndvi < thresholds->dark_water_ndvi) &
                      (pixel.nir < thresholds->dark_water_nir));

    ndsi = green_saturated & (ndsi < 0) ? 0 : ndsi;
    ndvi = red_saturated & (ndvi > 0) ? 0 : ndvi;
    tests.variability = nadir_larger(nadir_larger(fabsf(ndsi), fabsf(ndvi)), whiteness);
    return tests;
}

/* The keys of the first pass. Clear land and water are followed by the bins of their temperature.
 * Of the pixels that have none, land is followed by those of its haze. */
enum {
    NADIR_PASS_ONE_LAND = 0,
    NADIR_PASS_ONE_WATER = NADIR_BINS,
    NADIR_PASS_ONE_POTENTIAL = 2 * NADIR_BINS - 1,
    NADIR_NO_THERMAL_LAND = 2 * NADIR_BINS,
    NADIR_NO_THERMAL_WATER = 3 * NADIR_BINS,
    NADIR_NO_THERMAL_POTENTIAL,
    NADIR_PASS_ONE_KEYS,
};

NADIR_INLINE int nadir_fmask_pass_one_key(const NadirFmaskThresholds *thresholds,
                                          NadirFmaskPixel pixel)
{
    NadirFmaskTests tests = nadir_fmask_test(thresholds, pixel, true);
    bool lacks_kelvin = nadir_is_missing(tests.kelvin);
    int bin = nadir_kelvin_bin(nadir_select_float(lacks_kelvin, tests.haze_kelvin, tests.kelvin));
    int thermal_key = bin + (tests.is_water ? NADIR_PASS_ONE_WATER : NADIR_PASS_ONE_LAND);
    int haze_key = tests.is_water ? NADIR_NO_THERMAL_WATER : NADIR_NO_THERMAL_LAND + bin;
    thermal_key = tests.is_potential ? NADIR_PASS_ONE_POTENTIAL : thermal_key;
    haze_key = tests.is_potential ? NADIR_NO_THERMAL_POTENTIAL : haze_key;
    int key = lacks_kelvin ? haze_key : thermal_key;
    return tests.is_missing ? NADIR_NO_KEY : key;
}

/* What the first pass found. */
typedef struct {
    int has_kelvin, is_overcast, lacks_land, lacks_water;
    float land_low, land_high, water; /* kelvin */
} NadirFmaskStatistics;

/* The keys of the second pass: a surface, the bin of the cloud probability, and perhaps
 * NADIR_FMASK_POTENTIAL. NADIR_TOP_BIN is cloud whatever the threshold. */
enum {
    NADIR_FMASK_LAND = 0,
    NADIR_FMASK_SNOW = NADIR_BINS,
    NADIR_FMASK_WATER = 2 * NADIR_BINS,
    NADIR_FMASK_SHADOW = 3 * NADIR_BINS,
    NADIR_FMASK_POTENTIAL = 4 * NADIR_BINS,
    NADIR_BINS_PER_PROBABILITY = 1600, /* from −1 on */
};

NADIR_INLINE int nadir_fmask_key(const NadirFmaskThresholds *thresholds,
                                 NadirFmaskStatistics statistics, NadirFmaskPixel pixel)
{
    bool has_kelvin = statistics.has_kelvin != 0;
    bool is_overcast = statistics.is_overcast != 0;
    NadirFmaskTests tests = nadir_fmask_test(thresholds, pixel, has_kelvin);
    float temperature = nadir_select_float(has_kelvin, tests.kelvin, tests.haze_kelvin);
    float over_land = (statistics.land_high + 4 - temperature) *
                      (1 / (statistics.land_high - statistics.land_low + 8));
    float over_water = nadir_select_float(has_kelvin, (statistics.water - tests.kelvin) * 0.25F, 1);
    float coldness = nadir_larger(tests.is_water ? over_water : over_land, 0);
    float brightness = nadir_clamp(pixel.swir1 * (1 / 0.11F), 0, 1);
    float probability =
        coldness * (tests.is_water ? brightness : 1 - tests.variability) + tests.cirrus;

    int bin = nadir_nearest_bin((probability + 1) * NADIR_BINS_PER_PROBABILITY, NADIR_TOP_BIN - 1);
    bool too_cold = tests.kelvin < statistics.land_low - thresholds->cold_margin;
    bin = (is_overcast & tests.is_potential) | (!is_overcast & too_cold) ? NADIR_TOP_BIN : bin;
    int surface = tests.is_snow ? NADIR_FMASK_SNOW : NADIR_FMASK_LAND;
    surface = tests.is_water ? NADIR_FMASK_WATER : surface;
    surface = is_overcast ? NADIR_FMASK_SHADOW : surface;
    int key = surface + bin + (tests.is_potential ? NADIR_FMASK_POTENTIAL : 0);
    bool is_missing = tests.is_missing | (has_kelvin & nadir_is_missing(tests.kelvin));
    return is_missing ? NADIR_NO_KEY : key;
}

/* Bins of probability. */
typedef struct {
    int land, water;
    int clear_land; /* which the threshold does not raise */
    int has_kelvin;
} NadirFmaskLevels;

typedef struct {
    float threshold;
    int is_coarse; /* a single pixel is a large enough cloud */
} NadirFmaskSettings;

NADIR_INLINE NadirFmaskLevels nadir_fmask_raise(NadirFmaskLevels clear, float threshold)
{
    int rise = (int)roundf(threshold * NADIR_BINS_PER_PROBABILITY);
    NadirFmaskLevels raised = {clear.land + rise, clear.water + rise, clear.clear_land,
                               clear.has_kelvin};
    return raised;
}

/* Flags beside a pixel's code, until small clouds have been dropped. */
enum {
    NADIR_FMASK_CODE = 7,
    NADIR_FMASK_CANDIDATE = 8,
    NADIR_FMASK_CORE = 16, /* a candidate with two more beside it */
    NADIR_FMASK_MISSING = 32,
    NADIR_FMASK_FAINT = 64, /* potential cloud over land, more probable than clear land */
};

NADIR_INLINE uint8_t nadir_fmask_candidate(NadirFmaskLevels levels, int key)
{
    int bin = key & (NADIR_BINS - 1);
    int surface = key & NADIR_FMASK_SHADOW;
    int level = (int)nadir_select_float(surface == NADIR_FMASK_WATER, (float)levels.water,
                                        (float)levels.land);
    bool is_cloud = ((key >= NADIR_FMASK_POTENTIAL) & (bin > level)) | (bin == NADIR_TOP_BIN);
    int code = surface == NADIR_FMASK_SNOW ? NADIR_SNOW : NADIR_CLEAR;
    code = surface == NADIR_FMASK_SHADOW ? NADIR_SHADOW : code;
    code += is_cloud ? NADIR_FMASK_CANDIDATE : 0;
    bool is_faint =
        (key >= NADIR_FMASK_POTENTIAL) & (surface != NADIR_FMASK_WATER) & (bin > levels.clear_land);
    code += is_faint ? NADIR_FMASK_FAINT : 0;
    return (uint8_t)(key == NADIR_NO_KEY ? NADIR_FMASK_MISSING : code);
}

/* A cloud has three pixels or more exactly if it has a core, and then each of its pixels is a core
 * or touches one. So two windows do the work of labelling objects. */
NADIR_INLINE uint8_t nadir_fmask_mark_core(const uint8_t window[9])
{
    uint8_t sum = 0;
    NADIR_UNROLL
    for (int i = 0; i < 9; i++)
        sum += window[i] & NADIR_FMASK_CANDIDATE;
    bool is_core = ((window[4] & NADIR_FMASK_CANDIDATE) != 0) & (sum >= 3 * NADIR_FMASK_CANDIDATE);
    return is_core ? window[4] | NADIR_FMASK_CORE : window[4];
}

/* Replaces nadir_fmask_mark_core without a temperature, where the haze of single pixels is noisy at
 * thin edges. A pixel is cloud if its window has four candidates, or three if it is at least faint
 * itself. */
NADIR_INLINE uint8_t nadir_fmask_round_edges(const uint8_t window[9])
{
    const uint8_t centre = window[4];
    const uint8_t both = NADIR_FMASK_CANDIDATE | NADIR_FMASK_CORE;
    uint8_t sum =
        (centre & (NADIR_FMASK_CANDIDATE | NADIR_FMASK_FAINT)) != 0 ? NADIR_FMASK_CANDIDATE : 0;
    NADIR_UNROLL
    for (int i = 0; i < 9; i++)
        sum += window[i] & NADIR_FMASK_CANDIDATE;
    bool is_cloud = (sum >= 4 * NADIR_FMASK_CANDIDATE) & (centre != NADIR_FMASK_MISSING);
    return is_cloud ? centre | both : centre & ~both;
}

/* A candidate stays if its window holds the flag `needed`. */
NADIR_INLINE uint8_t nadir_fmask_drop_small(uint8_t needed, const uint8_t window[9])
{
    uint8_t flags = 0;
    NADIR_UNROLL
    for (int i = 0; i < 9; i++)
        flags |= window[i];
    bool is_cloud = ((window[4] & NADIR_FMASK_CANDIDATE) != 0) & ((flags & needed) != 0);
    uint8_t code = is_cloud ? NADIR_WARM_CLOUD : window[4] & NADIR_FMASK_CODE;
    return window[4] == NADIR_FMASK_MISSING ? (uint8_t)NADIR_NO_CLASS : code;
}
