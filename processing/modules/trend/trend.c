/* How fast each pixel changes through a series. */
#include "methods/time/compositing.h"
#include "methods/time/series.h"
#include "modules/trend/trend-maths.h"

enum {
    MAX_THEIL_SEN_DATES = 300
};

enum {
    SLOPE,
    P_VALUE,
    DATE_COUNT,
    OUTPUTS_PER_BAND
};

static const NadirParameter parameters[] = {
    {"method", N_("Method"),
     N_("Least squares, or the median of the slopes between all dates, which is robust to outliers "
        "such as missed clouds"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "ols",
     .choices =
         (const NadirChoice[]){{"ols", N_("Least squares")}, {"theil-sen", N_("Theil–Sen")}, {0}}},
    {0},
};

typedef struct {
    NadirTrendSettings job;
    float years[]; /* of each date, from the middle one */
} Settings;

static NadirSignal build_fit(const NadirBuild *build, const NadirSeries *series,
                             const NadirSignal *inputs, gboolean gives_p_value)
{
    static const NadirOperation operation = {.name = "trend"};
    const double days_per_year = 365.25;
    const int count = series->used_count;
    const size_t size = sizeof(Settings) + count * sizeof(float);
    g_autofree Settings *settings = g_malloc0(size);
    settings->job.method = nadir_build_choice(build, "method");
    settings->job.gives_p_value = gives_p_value;
    for (int i = 0; i < count; i++)
        settings->years[i] =
            (float)((series->used[i]->days - series->used[count / 2]->days) / days_per_year);
    NadirNode node = {.operation = &operation,
                      .inputs = inputs,
                      .input_count = count,
                      .settings = settings,
                      .settings_size = size,
                      .encoding = NADIR_VALUES};
    return nadir_build_node(build, node);
}

static const char *unit_per_year(NadirArena *arena, const NadirBand *band)
{
    if (*band->unit == '\0' || band->quantity == NADIR_QUANTITY_REFLECTANCE)
        return "1/year";
    return nadir_arena_printf(arena, "%s/year", band->unit);
}

static void build_band(const NadirBuild *build, const NadirSeries *series, int band,
                       NadirBand *bands, NadirSignal *signals)
{
    static const char *const parts[OUTPUTS_PER_BAND] = {"slope", "p", "count"};
    const NadirImage *like = series->used[0]->image;
    const NadirSignal *inputs = nadir_series_band(series, build->arena, band);
    signals[SLOPE] = build_fit(build, series, inputs, FALSE);
    signals[P_VALUE] = build_fit(build, series, inputs, TRUE);
    signals[DATE_COUNT] =
        nadir_build_reduction(build, NADIR_COMPOSITE_COUNT, inputs, series->used_count);
    for (int i = 0; i < OUTPUTS_PER_BAND; i++)
        bands[i] = nadir_band_derived(
            like->band_count > 1
                ? nadir_arena_printf(build->arena, "%s_%s", like->bands[band].name, parts[i])
                : parts[i],
            NADIR_QUANTITY_UNKNOWN);
    bands[SLOPE].unit = unit_per_year(build->arena, &like->bands[band]);
    bands[SLOPE].is_standalone = TRUE;
}

static const NadirImage *build_trend(NadirBuild *build, const NadirImage *input, GError **error)
{
    const NadirSeries *series = nadir_build_series(build, TRUE, error);
    if (series == NULL)
        return NULL;
    if (nadir_build_text(build, "date") != NULL)
        return series->used[0]->image;
    if (nadir_build_choice(build, "method") == NADIR_TREND_THEIL_SEN &&
        series->used_count > MAX_THEIL_SEN_DATES) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE, _("Theil–Sen takes at most %d dates."),
                    MAX_THEIL_SEN_DATES);
        return NULL;
    }
    if (series->used_count < 2) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE, _("A trend needs two different dates."));
        return NULL;
    }
    const NadirImage *like = series->used[0]->image;
    if (nadir_image_legend(like) != NULL)
        nadir_build_note(
            build, _("These are codes of classes, whose slope depends on how they are numbered."));
    NadirImage *output = nadir_image_new(build->arena, like, OUTPUTS_PER_BAND * like->band_count);
    output->acquisition = nadir_acquisition_unknown();
    for (ptrdiff_t band = 0; band < like->band_count; band++)
        build_band(build, series, (int)band, output->bands + OUTPUTS_PER_BAND * band,
                   output->signals + OUTPUTS_PER_BAND * band);
    return output;
}

const NadirModule nadir_module_trend = {
    .name = "trend",
    .title = N_("Trend"),
    .help = N_("Gives each band's slope per year through all the scenes given, its p-value, and "
               "the number of dates."),
    .parameters = (const NadirParameter *const[]){parameters, nadir_series_parameters, NULL},
    .examples = (const char *const[]){"--method ols", "--method theil-sen", NULL},
    .effect = NADIR_EFFECT_JOINS,
    .family = "series",
    .build = build_trend,
    .report = nadir_report_series,
    .takes_scenes = TRUE,
    .takes_series = TRUE,
};
