/* Blurs the probabilities of classes, and reads a pixel's result from the two highest. */
#pragma once

#include "methods/learning/model-maths.h"

enum {
    NADIR_MAX_SMOOTHING = 10,       /* the Gaussian's deviation, in pixels */
    NADIR_SMOOTHING_DEVIATIONS = 3, /* at which it is cut off */
    NADIR_MAX_SMOOTHING_RADIUS = NADIR_SMOOTHING_DEVIATIONS * NADIR_MAX_SMOOTHING,
    NADIR_UNCERTAIN_CODE = 0,
};

/* In the order of the choices of --output. */
typedef enum {
    NADIR_SHOW_CLASSES,
    NADIR_SHOW_CONFIDENCE,
    NADIR_SHOW_UNCERTAINTY,
    NADIR_SHOW_FLAGGED,
} NadirClassOutput;

typedef struct {
    int output;
    float margin; /* of the best class over the second, under which a pixel is flagged */
    int radius;
    float weights[NADIR_MAX_SMOOTHING_RADIUS + 1]; /* from the centre out */
    uint8_t codes[256];                            /* of each input */
} NadirSmoothingSettings;

NADIR_INLINE bool nadir_output_has_classes(int output)
{
    return output == NADIR_SHOW_CLASSES || output == NADIR_SHOW_FLAGGED;
}

/* A pixel without data adds nothing to its neighbours. */
NADIR_INLINE float nadir_level_or_zero(uint8_t level)
{
    return level == NADIR_NO_CLASS ? 0.0F : (float)level;
}

/* Along one axis, on which values lie `stride` floats apart. */
NADIR_INLINE NadirVector nadir_blur_levels(const NadirSmoothingSettings *settings,
                                           const float *centre, ptrdiff_t stride)
{
    NadirVector sum = nadir_vector_load(centre) * settings->weights[0];
    for (int i = 1; i <= settings->radius; i++)
        sum += (nadir_vector_load(centre - i * stride) + nadir_vector_load(centre + i * stride)) *
               settings->weights[i];
    return sum;
}

/* The costs of the ranking are the negated levels of the classes so far. */
typedef struct {
    NadirClassRanking ranking;
    NadirVector total;
} NadirSmoothedClasses;

NADIR_INLINE NadirSmoothedClasses nadir_smoothed_begin(void)
{
    NadirSmoothedClasses classes = {nadir_ranking_begin(), nadir_vector_of(0)};
    return classes;
}

NADIR_INLINE void nadir_smoothed_add(NadirSmoothedClasses *classes, int index, NadirVector level)
{
    nadir_ranking_add(&classes->ranking, index, -level);
    classes->total += level;
}

/* The confidence or the uncertainty; or the index of the class, which is −1 for a flagged pixel. */
NADIR_INLINE NadirVector nadir_smoothed_result(const NadirSmoothingSettings *settings,
                                               const NadirSmoothedClasses *classes)
{
    const NadirClassRanking *ranking = &classes->ranking;
    if (settings->output == NADIR_SHOW_CLASSES)
        return ranking->winner;
    if (settings->output == NADIR_SHOW_CONFIDENCE)
        return -ranking->best_cost / classes->total;
    const NadirVector margin = (ranking->second_cost - ranking->best_cost) / classes->total;
    if (settings->output == NADIR_SHOW_UNCERTAINTY)
        return 1.0F - margin;
    return nadir_vector_select(margin < settings->margin, nadir_vector_of(-1), ranking->winner);
}

NADIR_INLINE uint8_t nadir_smoothed_code(const NadirSmoothingSettings *settings, float result)
{
    return result < 0 ? (uint8_t)NADIR_UNCERTAIN_CODE : settings->codes[(int)result];
}
