/* The statistics of wavelet details from which thresholds are chosen. */
#pragma once

#include "modules/denoise/denoise-maths.h"

enum {
    NADIR_SURVEY_LEVELS = 3,
    NADIR_SURVEY_BINS = 8192,
};

/* The last inputs of a survey are its levels, the coarsest first: for each the samples that it was
 * split from, and then its details. Its blocks lie on the coarsest level. */
typedef struct {
    int levels;
    /* Coefficient k counts if the 2 × 2 samples from 2k + this on, where its wavelet peaks, are
     * data. */
    int peak_offset;

    /* Bins of the size of the finest level's diagonal details, which follow the bits of a float. */
    int has_histogram;
    uint32_t first_bits;
    int bin_shift;
} NadirSurvey;

/* A partial ends before `histogram` unless the survey has one. */
typedef struct {
    double counts[NADIR_SURVEY_LEVELS]; /* the finest level first */
    double squares[NADIR_SURVEY_LEVELS][NADIR_DETAILS];
    uint32_t histogram[NADIR_SURVEY_BINS];
} NadirSurveyBlock;

NADIR_INLINE size_t nadir_survey_partial_size(const NadirSurvey *survey)
{
    return survey->has_histogram ? sizeof(NadirSurveyBlock) : offsetof(NadirSurveyBlock, histogram);
}

/* The samples and details of a level, counted from the finest. */
static inline const NadirPlane *nadir_survey_inputs(const NadirTask *task, int level)
{
    return &task->inputs[task->input_count - (level + 1) * NADIR_SUBBANDS];
}

/* `peak` is the sum of those four samples. */
NADIR_INLINE float nadir_survey_take(float detail, float peak)
{
    return !nadir_is_gap(peak) & !nadir_is_gap(detail) ? detail : 0.0F;
}

/* The coefficients of a level of that size which belong to a block of the one `steps` coarser. */
NADIR_INLINE NadirRect nadir_survey_area(NadirRect block, int steps, int width, int height)
{
    return nadir_rect_between(block.x << steps, block.y << steps,
                              nadir_min(nadir_rect_right(block) << steps, width),
                              nadir_min(nadir_rect_bottom(block) << steps, height));
}

/* NADIR_SURVEY_BINS for a detail that is in no bin. One that is zero but for rounding comes from a
 * saturated or filled area, and says nothing about noise. */
NADIR_INLINE uint32_t nadir_survey_bin(const NadirSurvey *survey, float detail, float peak)
{
    uint32_t bin = (nadir_float_to_bits(fabsf(detail)) - survey->first_bits) >> survey->bin_shift;
    bool is_noise = fabsf(detail) > 2 * FLT_EPSILON * fabsf(peak);
    return is_noise & (bin < NADIR_SURVEY_BINS) ? bin : (uint32_t)NADIR_SURVEY_BINS;
}
