/* Each band becomes base + gain × pan, where base and gain are found on the coarse grid and then
 * upsampled. So only one kernel works at the fine resolution. */
#pragma once

#include "base/rect.h"
#include "methods/statistics/regression-maths.h"

enum {
    NADIR_MAX_PAN_RATIO = 8,
    NADIR_MAX_PSF_TAPS = 36, /* fine pixels under a coarse one, with its blur */
};

/* How the two grids lie on each other, along x and y. */
typedef struct {
    int ratio;
    float corners[2]; /* of the coarse grid, in fine pixels from the fine grid's */
} NadirNesting;

/* The point spread function: what coarse pixel n sees of the fine ones from first + n × ratio on.
 */
typedef struct {
    int ratio, count, first[2];
    float weights[2][NADIR_MAX_PSF_TAPS];
    float blur; /* the deviation of a Gaussian beyond the pixel's square, in coarse pixels */
} NadirPsf;

/* The cubic by which fine pixel n × ratio + phase takes the four coarse ones from first + n on. */
typedef struct {
    int ratio, first[2][NADIR_MAX_PAN_RATIO];
    float weights[2][NADIR_MAX_PAN_RATIO][4];
} NadirUpsampling;

/* What stands out from its 3 × 3 mean. Beside a gap that is nothing. */
NADIR_INLINE float nadir_high_pass(const void *settings, const float *const *centres,
                                   ptrdiff_t pitch, int x, int y)
{
    const float *at = centres[0];
    float sum = 0;
    NADIR_UNROLL
    for (int row = -1; row <= 1; row++)
        sum += at[row * pitch - 1] + at[row * pitch] + at[row * pitch + 1];
    float detail = at[0] - sum * (1.0F / 9);
    return fabsf(detail) < INFINITY ? detail : 0;
}

/* A tenth of the scene's own sums for a window, which draws a flat window towards its gain. */
typedef struct {
    float xx, xy;
} NadirGainPrior;

NADIR_INLINE NadirGainPrior nadir_gain_prior(const NadirRegression *scene)
{
    NadirGainPrior prior = {(float)fmax(2.5 * scene->xx, 1e-30), (float)(2.5 * scene->xy)};
    return prior;
}

/* The regression of the band's details on the reduced pan's, over 5 × 5 pixels. */
NADIR_INLINE float nadir_local_gain(const void *settings, const float *const *centres,
                                    ptrdiff_t pitch, int x, int y)
{
    NadirGainPrior sums = *(const NadirGainPrior *)settings;
    NADIR_UNROLL
    for (int row = -2; row <= 2; row++) {
        float xx = 0;
        float xy = 0;
        NADIR_UNROLL
        for (int column = -2; column <= 2; column++) {
            float pan = centres[0][row * pitch + column];
            xx += pan * pan;
            xy += pan * centres[1][row * pitch + column];
        }
        sums.xx += xx;
        sums.xy += xy;
    }
    return sums.xy / sums.xx;
}

/* The weight of each neighbour along an axis, when a band is upsampled and reduced again. */
NADIR_INLINE float nadir_psf_leak(const NadirPsf *psf)
{
    return 0.5F * (1.0F / 12 + psf->blur * psf->blur);
}

/* From the band, the reduced pan and the gain. The result would reduce to a blurred band, so what
 * that lacks is added beforehand: a step of back-projection, made long since there is only one. */
NADIR_INLINE float nadir_sharpening_base(const void *settings, const float *const *centres,
                                         ptrdiff_t pitch, int x, int y)
{
    const float leak = *(const float *)settings;
    const float band = centres[0][0];
    const float pan = centres[1][0];
    float residual = 0;
    NADIR_UNROLL
    for (int i = 0; i < 9; i++) {
        const ptrdiff_t at = (i / 3 - 1) * pitch + i % 3 - 1;
        float weight = (i / 3 == 1 ? 1 - 2 * leak : leak) * (i % 3 == 1 ? 1 - 2 * leak : leak);
        float difference = band - centres[0][at] + centres[2][at] * (centres[1][at] - pan);
        residual += weight * (nadir_is_missing(difference) ? 0 : difference);
    }
    return band - centres[2][0] * pan + 2 * residual;
}

NADIR_INLINE float nadir_weigh_four(const float weights[4], float a, float b, float c, float d)
{
    return (weights[0] * a + weights[1] * b) + (weights[2] * c + weights[3] * d);
}

/* Which of the four pixels under a cubic is the nearest. */
NADIR_INLINE int nadir_nearest_of_four(const float weights[4])
{
    return weights[2] > weights[1] ? 2 : 1;
}

/* From the 4 × 4 bases and gains around a fine pixel. The nearest pair stands in where a base is
 * missing, so that gaps do not grow. */
NADIR_INLINE float nadir_sharpen(const float across[4], const float down[4], float values[2][4][4],
                                 float pan)
{
    const int row = nadir_nearest_of_four(down);
    const int column = nadir_nearest_of_four(across);
    const float nearest[2] = {values[0][row][column], values[1][row][column]};
    float upsampled[2];
    for (int part = 1; part >= 0; part--) {
        float columns[4];
        for (int i = 0; i < 4; i++) {
            for (int j = 0; j < 4; j++)
                values[part][j][i] =
                    nadir_is_missing(values[0][j][i]) ? nearest[part] : values[part][j][i];
            columns[i] = nadir_weigh_four(down, values[part][0][i], values[part][1][i],
                                          values[part][2][i], values[part][3][i]);
        }
        upsampled[part] = nadir_weigh_four(across, columns[0], columns[1], columns[2], columns[3]);
    }
    return upsampled[0] + upsampled[1] * pan;
}

/* The coarse pixels that an area of fine ones reads. */
NADIR_INLINE NadirRect nadir_upsampling_source(const NadirUpsampling *upsampling, NadirRect area)
{
    const int ratio = upsampling->ratio;
    const int right = nadir_rect_right(area) - 1;
    const int bottom = nadir_rect_bottom(area) - 1;
    return nadir_rect_between(area.x / ratio + upsampling->first[0][0],
                              area.y / ratio + upsampling->first[1][0],
                              right / ratio + upsampling->first[0][ratio - 1] + 4,
                              bottom / ratio + upsampling->first[1][ratio - 1] + 4);
}

/* The fine pixels that an area of coarse ones reads. */
NADIR_INLINE NadirRect nadir_psf_source(const NadirPsf *psf, NadirRect area)
{
    NadirRect source = {psf->first[0] + area.x * psf->ratio, psf->first[1] + area.y * psf->ratio,
                        (area.width - 1) * psf->ratio + psf->count,
                        (area.height - 1) * psf->ratio + psf->count};
    return source;
}

/* A node that reduces has the widest PSF as its settings, unless it is the only one. */
NADIR_INLINE const NadirPsf *nadir_psf_of(const void *settings, const void *analysis)
{
    return (const NadirPsf *)(analysis != NULL ? analysis : settings);
}
