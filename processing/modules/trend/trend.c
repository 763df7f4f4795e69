/* How fast each pixel changes through a series. */
#include "methods/time/compositing-maths.h"
#include "methods/time/series.h"
#include "modules/trend/trend-maths.h"

enum {
    MOST_PAIRED_DATES = 300
};

static const NadirParameter parameters[] = {
    {"method", N_("Method"),
     N_("Least squares, or the median of the slopes between all dates, which a missed cloud does "
        "not sway"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "ols",
     .choices =
         (const NadirChoice[]){{"ols", N_("Least squares")}, {"theil-sen", N_("Theil–Sen")}, {0}}},
    {0},
};

static void build_band(const NadirBuild *build, const NadirSeries *series, int band,
                       NadirBand *bands, NadirSignal *signals)
{
    static const NadirOperation fitting = {"trend"}, counting = {"composite"};
    static const char *const parts[] = {"slope", "p", "count"};
    const int count = series->used_count;
    const NadirImage *like = series->used[0]->image;
    const NadirSignal *inputs = nadir_series_band(series, build->arena, band);
    size_t size = sizeof(NadirTrending) + count * sizeof(float);
    g_autofree NadirTrending *job = g_malloc0(size);
    job->method = nadir_build_choice(build, "method");
    for (int i = 0; i < count; i++)
        ((float *)(job + 1))[i] =
            (float)((series->used[i]->days - series->used[count / 2]->days) / 365.25);
    for (; job->gives_significance < 2; job->gives_significance++)
        signals[job->gives_significance] =
            nadir_build_node(build, (NadirNode){&fitting, inputs, count, .settings = job,
                                                .settings_size = size, .encoding = NADIR_VALUES});
    NadirCompositing tally = {NADIR_COMPOSITE_COUNT, count};
    signals[2] =
        nadir_build_node(build, (NadirNode){&counting, inputs, count, NADIR_SETTINGS(tally),
                                            .encoding = NADIR_VALUES});
    for (int i = 0; i < 3; i++)
        bands[i] = nadir_band_derived(
            like->band_count > 1
                ? nadir_arena_printf(build->arena, "%s_%s", like->bands[band].name, parts[i])
                : parts[i],
            NADIR_QUANTITY_UNKNOWN);
    bands->unit = "1/year";
    bands->stands_alone = TRUE;
}

static const NadirImage *build_trend(NadirBuild *build, const NadirImage *input, GError **error)
{
    const NadirSeries *series = nadir_build_series(build, TRUE, error);
    if (series == NULL)
        return NULL;
    if (nadir_build_text(build, "date") != NULL)
        return series->used[0]->image;
    if (nadir_build_choice(build, "method") == NADIR_TREND_THEIL_SEN &&
        series->used_count > MOST_PAIRED_DATES) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE, _("Theil–Sen takes at most %d dates."),
                    MOST_PAIRED_DATES);
        return NULL;
    }
    if (series->used[0]->days == series->used[series->used_count - 1]->days) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE, _("A trend needs two different dates."));
        return NULL;
    }
    const NadirImage *like = series->used[0]->image;
    NadirImage *output = nadir_image_new(build->arena, like, 3 * like->band_count);
    output->acquisition = nadir_acquisition_unknown();
    for (ptrdiff_t band = 0; band < like->band_count; band++)
        build_band(build, series, (int)band, output->bands + 3 * band, output->signals + 3 * band);
    return output;
}

const NadirModule nadir_module_trend = {
    .name = "trend",
    .title = N_("Trend"),
    .help = N_("Gives each band's slope per year through all the scenes given, the chance of such "
               "a slope without a trend, and the number of dates."),
    .parameters = (const NadirParameter *const[]){parameters, nadir_series_parameters, NULL},
    .examples = (const char *const[]){"--method ols", "--method theil-sen", NULL},
    .effect = NADIR_EFFECT_JOINS,
    .family = "series",
    .build = build_trend,
    .report = nadir_report_series,
    .takes_scenes = TRUE,
    .takes_series = TRUE,
};
