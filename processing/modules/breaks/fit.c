#include "modules/breaks/fit.h"

#include "base/number.h"
#include "modules/breaks/continuous-maths.h"
#include "modules/breaks/monitor-maths.h"

/* The 99th and the 99.999th percentile of χ², by the number of bands. */
static const float change_thresholds[NADIR_MAX_BREAK_BANDS] = {
    6.6349F, 9.2103F, 11.3449F, 13.2767F, 15.0863F, 16.8119F, 18.4753F, 20.0902F};
static const float outlier_thresholds[NADIR_MAX_BREAK_BANDS] = {19.51F, 23.03F, 25.90F, 28.47F,
                                                                30.86F, 33.11F, 35.26F, 37.33F};

double nadir_parse_decimal_year(const char *text)
{
    const double days = nadir_date_to_days(text);
    if (!isnan(days))
        return nadir_decimal_year(days);
    const double year = nadir_number_parse(text);
    return year >= 1 && year < 10000 ? year : NAN;
}

static double year_of(const NadirSeriesModel *model, int date)
{
    return nadir_decimal_year(model->dates[date]->days);
}

static int count_days(const NadirSeriesModel *model, int date_count)
{
    return (int)(model->dates[date_count - 1]->days - model->dates[0]->days);
}

static gboolean spans_a_year(const NadirSeriesModel *model, int date_count)
{
    return year_of(model, date_count - 1) - year_of(model, 0) > NADIR_ONE_YEAR;
}

/* Green to SWIR 2, since blue follows the haze. Without those roles, the bands that are sunlit. */
static int list_default_bands(const NadirImage *image, int *bands)
{
    int count = 0;
    for (NadirRole role = NADIR_ROLE_GREEN; role <= NADIR_ROLE_SWIR2; role++) {
        bands[count] = nadir_image_find_role(image, role, NULL);
        count += bands[count] >= 0;
    }
    if (count > 0)
        return count;
    for (int band = 0; band < image->band_count; band++)
        if (image->band_count == 1 || nadir_band_is_reflective(&image->bands[band]))
            bands[count++] = band;
    return count;
}

static gboolean choose_bands(const NadirBuild *build, NadirSeriesModel *model, GError **error)
{
    const NadirImage *image = model->dates[0]->image;
    const NadirValue *given = nadir_step_get(build->step, "bands");
    const int room = given != NULL ? given->count : image->band_count;
    int *bands = nadir_arena_alloc(build->arena, int, room + 1);
    model->bands = bands;
    model->band_count = given != NULL ? given->count : list_default_bands(image, bands);
    for (int i = 0; i < model->band_count; i++) {
        if (given != NULL)
            bands[i] = nadir_image_find_band(image, given->words[i], error);
        if (bands[i] < 0)
            return FALSE;
        if (image->bands[bands[i]].legend != NULL)
            return nadir_fail(error, NADIR_ERROR_SCENE,
                              _("Breaks are found in measured values, not in classes."));
    }
    return TRUE;
}

static const NadirNode *build_node(const NadirBuild *build, const NadirSeriesModel *model,
                                   NadirNode node)
{
    node.input_count = model->date_count * model->band_count;
    g_autofree NadirSignal *inputs = g_new(NadirSignal, node.input_count);
    for (int i = 0; i < node.input_count; i++) {
        const NadirImage *image = model->dates[i / model->band_count]->image;
        inputs[i] = image->signals[model->bands[i % model->band_count]];
    }
    node.inputs = inputs;
    node.encoding = NADIR_VALUES;
    return nadir_build_node(build, node).node;
}

static gboolean check_history(const NadirSeriesModel *model, int history_count, GError **error)
{
    if (history_count < NADIR_MONITOR_MIN_DATES)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("Monitoring needs at least %d dates before --start, and has %d."),
                          NADIR_MONITOR_MIN_DATES, history_count);
    if (!spans_a_year(model, history_count))
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("The dates before --start must span at least 365 days, and span %d."),
                          count_days(model, history_count));
    if (history_count == model->date_count)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("Monitoring needs at least 1 date from --start on. The last is %s."),
                          model->dates[history_count - 1]->date);
    return TRUE;
}

static gboolean build_monitor(const NadirBuild *build, const NadirSeriesModel *model,
                              NadirBreaksFit *fit, GError **error)
{
    static const NadirOperation operation = {.name = "breaks-monitor"};
    if (model->band_count != 1)
        return nadir_fail(error, NADIR_ERROR_USAGE,
                          _("Monitoring takes one band. Put an index before this step, or give "
                            "--bands."));
    const char *start_text = nadir_build_text(build, "start");
    if (start_text == NULL)
        return nadir_fail(error, NADIR_ERROR_USAGE,
                          _("Give --start, the day on which monitoring begins."));
    const double start = nadir_parse_decimal_year(start_text);
    int history_count = 0;
    while (history_count < model->date_count && year_of(model, history_count) < start)
        history_count++;
    if (!check_history(model, history_count, error))
        return FALSE;

    const size_t size = sizeof(NadirMonitorJob) + model->date_count * sizeof(NadirHarmonicDate);
    g_autofree NadirMonitorJob *job = g_malloc0(size);
    job->date_count = model->date_count;
    job->history_count = history_count;
    nadir_list_harmonic_dates(model->dates, model->date_count, year_of(model, history_count - 1),
                              job->dates);
    fit->filter.slot_count = 1;
    fit->filter.first_year = (float)floor(year_of(model, history_count));
    fit->node = build_node(build, model,
                           (NadirNode){.operation = &operation,
                                       .settings = job,
                                       .settings_size = size,
                                       .output_count = nadir_break_output_count(1)});
    return TRUE;
}

/* Vegetation is bright in the near infrared, and dark in the red and the short-wave infrared. Other
 * bands count only if there are none of those. */
static NadirEightFloats find_gain_weights(const NadirSeriesModel *model)
{
    NadirEightFloats weights = {0};
    for (int i = 0; i < model->band_count; i++) {
        const NadirRole role = model->dates[0]->image->bands[model->bands[i]].role;
        if (role == NADIR_ROLE_NIR)
            weights.at[i] = 1;
        if (role == NADIR_ROLE_RED || role == NADIR_ROLE_SWIR1 || role == NADIR_ROLE_SWIR2)
            weights.at[i] = -1;
    }
    if (model->band_count == 1 || nadir_eight_dot(weights, weights) == 0)
        NADIR_EACH_OF_EIGHT weights.at[i] = 1;
    return weights;
}

static gboolean check_continuous(const NadirSeriesModel *model, GError **error)
{
    const int min_dates = NADIR_SEGMENT_MIN_DATES + NADIR_CONFIRMING_DATES;
    if (model->date_count < min_dates)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("Breaks need at least %d dates: %d to fit a model, and %d to confirm a "
                            "change. There are %d."),
                          min_dates, NADIR_SEGMENT_MIN_DATES, NADIR_CONFIRMING_DATES,
                          model->date_count);
    if (!spans_a_year(model, model->date_count - NADIR_CONFIRMING_DATES))
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("Breaks need dates that span at least 365 days, and then %d more "
                            "dates. All these span %d days."),
                          NADIR_CONFIRMING_DATES, count_days(model, model->date_count));
    if (model->band_count < 1 || model->band_count > NADIR_MAX_BREAK_BANDS)
        return nadir_fail(error, NADIR_ERROR_USAGE,
                          _("Breaks are found in 1 to %d bands. Choose them with --bands."),
                          NADIR_MAX_BREAK_BANDS);
    return TRUE;
}

static gboolean build_continuous(const NadirBuild *build, const NadirSeriesModel *model,
                                 NadirBreaksFit *fit, GError **error)
{
    static const NadirOperation operation = {.name = "breaks-continuous"};
    if (!check_continuous(model, error))
        return FALSE;
    const size_t size = sizeof(NadirContinuousJob) + model->date_count * sizeof(NadirHarmonicDate);
    g_autofree NadirContinuousJob *job = g_malloc0(size);
    job->date_count = model->date_count;
    job->band_count = model->band_count;
    job->change_threshold = change_thresholds[model->band_count - 1];
    job->outlier_threshold = outlier_thresholds[model->band_count - 1];
    job->gain_weights = find_gain_weights(model);
    nadir_list_harmonic_dates(model->dates, model->date_count, year_of(model, 0), job->dates);

    /* A segment of a year or more comes before each break. */
    const double years = year_of(model, model->date_count - 1) - year_of(model, 0);
    job->slot_count = (int)CLAMP(years, 1, NADIR_MAX_BREAK_SLOTS);
    fit->filter.slot_count = job->slot_count;
    fit->filter.first_year = (float)floor(year_of(model, 0));
    fit->node = build_node(build, model,
                           (NadirNode){.operation = &operation,
                                       .settings = job,
                                       .settings_size = size,
                                       .output_count = nadir_break_output_count(job->slot_count)});
    return TRUE;
}

NadirBreaksFit *nadir_build_breaks_fit(const NadirBuild *build, NadirSeriesModel *model,
                                       GError **error)
{
    if (model->date_count == 0) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("No date is left within these limits."));
        return NULL;
    }
    if (!choose_bands(build, model, error))
        return NULL;
    NadirBreaksFit *fit = nadir_arena_alloc(build->arena, NadirBreaksFit, 1);
    fit->method = nadir_build_choice(build, "method");
    fit->last_year = (int)year_of(model, model->date_count - 1);
    fit->filter =
        (NadirBreakFilter){.direction = nadir_build_choice(build, "direction"),
                           .keeps_sign = model->band_count == 1,
                           .least_magnitude = (float)nadir_build_number(build, "least-magnitude")};
    const gboolean is_built = fit->method == NADIR_BREAKS_MONITOR
                                  ? build_monitor(build, model, fit, error)
                                  : build_continuous(build, model, fit, error);
    return is_built ? fit : NULL;
}
