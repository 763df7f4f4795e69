/* The yearly cycle of each pixel through a series. */
#include "base/hash.h"
#include "methods/time/harmonics.h"
#include "modules/season/season-maths.h"
#include "raster/class-map.h"
#include "raster/operations/pointwise.h"
#include "raster/operations/tally.h"

enum {
    MIN_SPAN_DAYS = 270
};

static const NadirParameter parameters[] = {
    {"harmonics", N_("Harmonics"),
     N_("One gives a sine wave. More follow a short season, or two in a year"),
     .type = NADIR_PARAMETER_INTEGER, .default_value = "2", .range = {1, NADIR_MAX_HARMONICS},
     .slider = {1, NADIR_MAX_HARMONICS}},
    {0},
};

static int count_terms(const NadirBuild *build)
{
    return 2 * (int)nadir_build_number(build, "harmonics") + 1;
}

static size_t size_of_job(int date_count)
{
    return sizeof(NadirSeasonJob) + (date_count + NADIR_DAYS_PER_YEAR) * sizeof(NadirHarmonicDate);
}

static const NadirSeasonJob *make_job(const NadirBuild *build, const NadirSeriesModel *model)
{
    NadirSeasonJob *job =
        nadir_arena_keep(build->arena, g_malloc0(size_of_job(model->date_count)), g_free);
    job->date_count = model->date_count;
    job->term_count = count_terms(build);
    nadir_list_harmonic_dates(model->dates, model->date_count, 0, job->dates);
    for (int day = 0; day < NADIR_DAYS_PER_YEAR; day++)
        job->dates[job->date_count + day] =
            nadir_harmonic_date((double)day / NADIR_DAYS_PER_YEAR, 0);
    for (int i = 0; i < job->date_count + NADIR_DAYS_PER_YEAR; i++)
        job->dates[i] = nadir_season_date(job->dates[i], job->term_count);
    return job;
}

static NadirSeriesFit plot_season(const NadirSeriesModel *model, const double *values,
                                  NadirArena *arena)
{
    const NadirSeasonJob *job = model->data;
    NadirCurve *curves = nadir_series_model_new_curves(model, arena);
    NadirVector *lanes = nadir_arena_alloc(arena, NadirVector, job->date_count);
    for (int band = 0; band < model->band_count; band++) {
        for (int date = 0; date < job->date_count; date++)
            nadir_vector_store((float *)(lanes + date),
                               nadir_vector_of((float)values[band * job->date_count + date]));
        NadirVector coefficients[NADIR_MAX_TERMS];
        nadir_fit_season(job, job->term_count, (float *)lanes, NADIR_LANES, coefficients);
        double *y = (double *)curves[band].y;
        for (int i = 0; i < curves->count; i++) {
            const int day = nadir_harmonic_date(nadir_decimal_year(curves->x[i]), 0).day_of_year;
            const float *terms = job->dates[job->date_count + day].terms;
            y[i] = nadir_harmonic_value(coefficients, job->term_count, terms)[0];
        }
    }
    return (NadirSeriesFit){.curves = curves};
}

static gboolean check_dates(const NadirBuild *build, const NadirSeriesModel *model, GError **error)
{
    if (model->date_count <= count_terms(build))
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("A season with these harmonics needs at least %d dates, and has %d."),
                          count_terms(build) + 1, model->date_count);
    const int span = (int)(model->dates[model->date_count - 1]->days - model->dates[0]->days);
    if (span < MIN_SPAN_DAYS)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("A season needs dates that span at least %d days. These span %d."),
                          MIN_SPAN_DAYS, span);
    if (nadir_image_legend(model->dates[0]->image) != NULL)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("Seasons are found in measured values, not in classes."));
    return TRUE;
}

static const NadirSeriesModel *build_model(const NadirBuild *build, const NadirSeries *series,
                                           GError **error)
{
    NadirSeriesModel *model = nadir_series_model_new(build->arena, series);
    if (!check_dates(build, model, error))
        return NULL;
    model->band_count = model->dates[0]->image->band_count;
    int *bands = nadir_arena_alloc(build->arena, int, model->band_count);
    for (int i = 0; i < model->band_count; i++)
        bands[i] = i;
    model->bands = bands;
    model->fit = plot_season;
    model->data = make_job(build, model);
    model->key = nadir_hash_bytes(0, model->data, size_of_job(model->date_count));
    return model;
}

static void build_band(const NadirBuild *build, const NadirSeries *series, int band,
                       NadirImage *output)
{
    static const NadirOperation operation = {.name = "season"};
    static const char *const parts[] = {"mean", "amplitude", "peak", "start", "end"};
    const NadirImage *like = series->used[0]->image;
    const NadirNode node = {.operation = &operation,
                            .inputs = nadir_series_band(series, build->arena, band),
                            .input_count = series->used_count,
                            .settings = series->model->data,
                            .settings_size = size_of_job(series->used_count),
                            .encoding = NADIR_VALUES,
                            .output_count = NADIR_SEASON_OUTPUTS};
    const NadirNode *fit = nadir_build_node(build, node).node;
    for (int i = 0; i < NADIR_SEASON_OUTPUTS; i++) {
        const int index = band * NADIR_SEASON_OUTPUTS + i;
        const char *name = parts[i];
        if (like->band_count > 1)
            name = nadir_arena_printf(build->arena, "%s_%s", like->bands[band].name, name);
        output->signals[index] = nadir_node_output(fit, i);
        output->bands[index] = nadir_band_derived(name, NADIR_QUANTITY_UNKNOWN);
        output->bands[index].unit = i < NADIR_SEASON_PEAK ? like->bands[band].unit : "day of year";
        output->bands[index].is_standalone = TRUE;
    }
}

static const NadirImage *build_season(NadirBuild *build, const NadirImage *input, GError **error)
{
    const NadirSeries *dates = nadir_build_series(build, TRUE, error);
    if (dates == NULL)
        return NULL;
    NadirSeries *series = nadir_arena_copy(build->arena, dates, sizeof *dates);
    build->detail = series;
    const NadirImage *like = series->used[0]->image;
    const gboolean shows_one_date = nadir_build_text(build, "date") != NULL;
    series->model = build_model(build, series, shows_one_date ? NULL : error);
    if (shows_one_date)
        return like;
    if (series->model == NULL)
        return NULL;
    NadirImage *output =
        nadir_image_new(build->arena, like, NADIR_SEASON_OUTPUTS * like->band_count);
    output->acquisition = nadir_acquisition_unknown();
    output->side_band_count = 0;
    for (int band = 0; band < like->band_count; band++)
        build_band(build, series, band, output);
    return output;
}

/* Counts the pixels in which the first band has no fit. */
static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    const NadirTransfer to_zero = {.kind = NADIR_TRANSFER_LINEAR};
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirSignal zeros = nadir_signal_transfer(arena, stage->output->signals[0], to_zero, 0);
    const NadirSignal classes =
        nadir_signal_map_codes(arena, zeros, (NadirCodeMapping){.encoding = NADIR_CLASSES});
    const NadirTally *tally = nadir_tally(run, classes, stage->area, error);
    if (tally == NULL)
        return FALSE;
    json_object_set_int_member(result, "too_few_dates", (gint64)tally->pixels[NADIR_NO_CLASS]);
    if (tally->pixels[0] == 0)
        nadir_stage_note(stage, _("No pixel has enough clear dates through the year."));
    return nadir_report_series(stage, run, result, error);
}

const NadirModule nadir_module_season = {
    .name = "season",
    .title = N_("Season"),
    .help =
        N_("Fits a yearly curve to each band. Gives its mean and amplitude, and the days of the "
           "year of its peak and of the start and end of the season."),
    .parameters = (const NadirParameter *const[]){parameters, nadir_series_parameters, NULL},
    .examples = (const char *const[]){"--harmonics 2", NULL},
    .effect = NADIR_EFFECT_JOINS,
    .family = "series",
    .build = build_season,
    .report = report,
    .takes_scenes = TRUE,
    .takes_series = TRUE,
};
