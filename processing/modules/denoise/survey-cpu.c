#include "modules/denoise/survey-maths.h"
#include "operations/row.h"

enum {
    WIDEST = NADIR_SPAN / 2 /* no block has longer rows of coefficients */
};

/* Copies the details that count, and zeros for the others. Squares are summed by column. */
static void add_details(const float *restrict details, const float *restrict peaks, int count,
                        float *restrict taken, double *restrict squares)
{
    for (int i = 0; i < count; i++) {
        taken[i] = nadir_survey_take(details[i], peaks[i]);
        squares[i] += (double)taken[i] * taken[i];
    }
}

static void add_to_histogram(const NadirSurvey *survey, const float *details, const float *peaks,
                             int count, uint32_t *histogram)
{
    uint32_t bins[WIDEST];
    for (int i = 0; i < count; i++)
        bins[i] = nadir_survey_bin(survey, details[i], peaks[i]);
    for (int i = 0; i < count; i++)
        if (bins[i] < NADIR_SURVEY_BINS)
            histogram[bins[i]]++;
}

static void survey_level(const NadirTask *task, int level)
{
    const NadirSurvey survey = *(const NadirSurvey *)task->settings;
    NadirSurveyBlock *partial = task->partials;
    const NadirPlane *samples = nadir_survey_inputs(task, level);
    const NadirPlane *details = samples + 1;
    NadirRect area = nadir_survey_area(task->area, survey.levels - 1 - level, details->grid_width,
                                       details->grid_height);

    float buffers[2][NADIR_SPAN], peaks[WIDEST], taken[WIDEST], counts[WIDEST] = {0};
    double squares[NADIR_DETAILS][WIDEST] = {0};
    for (int y = area.y; area.width > 0 && y < nadir_rect_bottom(area); y++) {
        const float *rows[2];
        for (int i = 0; i < 2; i++)
            rows[i] = nadir_row_values(samples, 2 * area.x + survey.peak_offset,
                                       2 * y + survey.peak_offset + i, 2 * area.width, buffers[i]);
        for (ptrdiff_t x = 0; x < area.width; x++) {
            peaks[x] =
                (rows[0][2 * x] + rows[1][2 * x]) + (rows[0][2 * x + 1] + rows[1][2 * x + 1]);
            counts[x] += nadir_is_gap(peaks[x]) ? 0.0F : 1.0F;
        }
        for (int i = 0; i < NADIR_DETAILS; i++)
            add_details(nadir_plane_at(&details[i], area.x, y), peaks, area.width, taken,
                        squares[i]);
        if (level == 0 && survey.has_histogram)
            add_to_histogram(&survey, taken, peaks, area.width, partial->histogram);
    }
    for (int x = 0; x < area.width; x++) {
        partial->counts[level] += counts[x];
        for (int i = 0; i < NADIR_DETAILS; i++)
            partial->squares[level][i] += squares[i][x];
    }
}

static void survey(const NadirTask *task)
{
    for (int level = 0; level < ((const NadirSurvey *)task->settings)->levels; level++)
        survey_level(task, level);
}

NADIR_KERNELS(survey, {"wavelet-survey", survey});
