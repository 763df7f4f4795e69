/* The per-pixel part of the ACCA of Irish, Barker, Goward and Arvidson 2006. Numbers in comments
 * are the paper's decisions. */
#pragma once

#include "methods/clouds/keys-maths.h"

/* The kinds that pass two may need again are followed by the bins of their temperature. */
enum {
    NADIR_ACCA_AMBIGUOUS = 0,
    NADIR_ACCA_DESERT = NADIR_BINS, /* ambiguous by 10 */
    NADIR_ACCA_WARM = 2 * NADIR_BINS,
    NADIR_ACCA_COLD = 3 * NADIR_BINS,
    NADIR_ACCA_CLEAR = 4 * NADIR_BINS,
    NADIR_ACCA_SNOW,
    NADIR_ACCA_KEYS,
};

typedef struct {
    float red, dark_red, lowest_ndsi, ndsi, snow_ndsi, kelvin, composite, dark_swir;
    float nir_red, nir_green, nir_swir, cold_composite;
} NadirAccaPassOneThresholds;

/* The first decision that ends the pass stands, so they are applied from the last to the first. */
NADIR_INLINE uint16_t nadir_acca_key(const NadirAccaPassOneThresholds *thresholds,
                                     NadirLandPixel pixel)
{
    float ndsi = nadir_normalised_difference(pixel.green, pixel.swir);
    float composite = nadir_acca_composite(pixel);
    bool passes_ndsi = (ndsi > thresholds->lowest_ndsi) & (ndsi < thresholds->ndsi);
    int if_dark = pixel.red < thresholds->dark_red ? NADIR_ACCA_CLEAR : NADIR_ACCA_AMBIGUOUS;
    int if_ndsi_fails = ndsi > thresholds->snow_ndsi ? NADIR_ACCA_SNOW : NADIR_ACCA_CLEAR;
    int if_composite_fails =
        pixel.swir < thresholds->dark_swir ? NADIR_ACCA_CLEAR : NADIR_ACCA_AMBIGUOUS;

    int key = composite < thresholds->cold_composite ? NADIR_ACCA_COLD : NADIR_ACCA_WARM; /* 11 */
    key = pixel.nir / pixel.swir > thresholds->nir_swir ? key : NADIR_ACCA_DESERT;        /* 10 */
    key = pixel.nir / pixel.green < thresholds->nir_green ? key : NADIR_ACCA_AMBIGUOUS;   /* 9 */
    key = pixel.nir / pixel.red < thresholds->nir_red ? key : NADIR_ACCA_AMBIGUOUS;       /* 8 */
    key = composite < thresholds->composite ? key : if_composite_fails;                   /* 6, 7 */
    key = pixel.kelvin < thresholds->kelvin ? key : NADIR_ACCA_CLEAR;                     /* 5 */
    key = passes_ndsi ? key : if_ndsi_fails;                                              /* 3, 4 */
    key = pixel.red > thresholds->red ? key : if_dark;                                    /* 1, 2 */
    int bin = nadir_kelvin_bin(pixel.kelvin);
    key += key < NADIR_ACCA_CLEAR ? bin : 0;
    return (uint16_t)(nadir_land_pixel_is_missing(pixel) ? NADIR_NO_KEY : key);
}

/* What the scene as a whole makes of the pixels of pass one. All zero leaves them as they are. */
typedef struct {
    int warm_is_ambiguous, cold_is_ambiguous; /* of the clouds of pass one */
    int cloud_end, cold_end; /* ambiguous pixels in the bins below are cloud, and cold cloud */
} NadirAccaDecision;

/* From a task's analysis, which pass one alone does not have. */
NADIR_INLINE NadirAccaDecision nadir_acca_decision(const void *analysis)
{
    NadirAccaDecision none = {0, 0, 0, 0};
    return analysis != NULL ? *(const NadirAccaDecision *)analysis : none;
}

NADIR_INLINE uint8_t nadir_acca_code(NadirAccaDecision decision, int key)
{
    int bin = key & (NADIR_BINS - 1);
    int kind = key - bin;
    int code = bin < decision.cloud_end ? NADIR_WARM_CLOUD : NADIR_AMBIGUOUS;
    code = bin < decision.cold_end ? NADIR_COLD_CLOUD : code;
    code = (kind == NADIR_ACCA_WARM) & !decision.warm_is_ambiguous ? NADIR_WARM_CLOUD : code;
    code = (kind == NADIR_ACCA_COLD) & !decision.cold_is_ambiguous ? NADIR_COLD_CLOUD : code;
    code = key == NADIR_ACCA_CLEAR ? NADIR_CLEAR : code;
    code = key == NADIR_ACCA_SNOW ? NADIR_SNOW : code;
    return (uint8_t)(key == NADIR_NO_KEY ? NADIR_NO_CLASS : code);
}

/* Decision 26 fills holes: a pixel becomes cloud if its window holds `needed` clouds. */
NADIR_INLINE uint8_t nadir_acca_fill(uint8_t needed, const uint8_t window[9])
{
    uint8_t clouds = 0;
    NADIR_UNROLL
    for (int i = 0; i < 9; i++)
        clouds += nadir_is_cloud_code(window[i]);
    return nadir_cloud_over(window[4], clouds >= needed);
}
