/* One picture from many dates, over those in which each pixel has data. */
#include "methods/time/compositing-maths.h"
#include "methods/time/series.h"

enum {
    ONLY_VALUES,
    ONLY_COUNT,
    ONLY_DATE,
    EVERYTHING
};

static const NadirParameter parameters[] = {
    {"method", N_("Method"),
     N_("The medoid, the greenest and the latest take all bands of a pixel from one date"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "median",
     .choices = (const NadirChoice[]){{"median", N_("Median")},
                                      {"mean", N_("Mean")},
                                      {"minimum", N_("Minimum")},
                                      {"maximum", N_("Maximum")},
                                      {"medoid", N_("Medoid")},
                                      {"greenest", N_("Greenest")},
                                      {"latest", N_("Latest")},
                                      {"count", N_("Number of dates")},
                                      {0}}},
    {"output", N_("Show"),
     N_("The values, how many dates have data, or the date that was taken, in days from 1970"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "values",
     .choices = (const NadirChoice[]){{"values", N_("Values")},
                                      {"count", N_("Number of dates")},
                                      {"date", N_("Date")},
                                      {"all", N_("All of these")},
                                      {0}}},
    {0},
};

static NadirSignal combine(const NadirBuild *build, const NadirSeries *series, NadirCompositing job,
                           const NadirSignal *inputs, int count)
{
    static const NadirOperation operation = {"composite"};
    job.date_count = series->used_count;
    size_t size =
        sizeof job + (job.method == NADIR_COMPOSITE_DAY ? job.date_count * sizeof(float) : 0);
    g_autofree NadirCompositing *settings = g_malloc(size);
    *settings = job;
    for (int i = 0; job.method == NADIR_COMPOSITE_DAY && i < job.date_count; i++)
        ((float *)(settings + 1))[i] = (float)series->used[i]->days;
    return nadir_build_node(build, (NadirNode){&operation, inputs, count, .settings = settings,
                                               .settings_size = size, .encoding = NADIR_VALUES});
}

/* The index of each pixel's date. Sunlit bands come first, since kelvin would outweigh them. */
static gboolean pick_dates(const NadirBuild *build, const NadirSeries *series, int method,
                           NadirSignal *picks, GError **error)
{
    const NadirImage *like = series->used[0]->image;
    const int count = like->band_count;
    gboolean is_green = method == NADIR_COMPOSITE_GREENEST;
    int red = is_green ? nadir_image_find_role(like, NADIR_ROLE_RED, error) : 0,
        nir = is_green && red >= 0 ? nadir_image_find_role(like, NADIR_ROLE_NIR, error) : 0;
    if (red < 0 || nir < 0)
        return FALSE;
    NadirCompositing job = {method};
    g_autofree NadirSignal *inputs = g_new(NadirSignal, (size_t)count * series->used_count);
    for (int i = 0; i < 2 * count; i++) {
        const int band = i % count;
        if (nadir_band_is_sunlit(&like->bands[band]) != (i < count))
            continue;
        job.red = band == red ? job.band_count : job.red;
        job.nir = band == nir ? job.band_count : job.nir;
        for (int date = 0; date < series->used_count; date++)
            inputs[date * count + job.band_count] = series->used[date]->image->signals[band];
        job.band_count++;
        job.distant_count += i < count;
    }
    job.distant_count = job.distant_count > 0 ? job.distant_count : count;
    *picks = combine(build, series, job, inputs, count * series->used_count);
    return TRUE;
}

static NadirSignal build_band(const NadirBuild *build, const NadirSeries *series, int method,
                              int band, NadirSignal picks)
{
    g_autofree NadirSignal *inputs = g_new(NadirSignal, series->used_count + 1);
    memcpy(inputs, nadir_series_band(series, build->arena, band),
           series->used_count * sizeof *inputs);
    inputs[series->used_count] = picks;
    if (series->used_count == 1 && method != NADIR_COMPOSITE_COUNT)
        return inputs[0];
    return combine(build, series,
                   (NadirCompositing){picks.node != NULL ? NADIR_COMPOSITE_TAKE : method}, inputs,
                   series->used_count + (picks.node != NULL));
}

/* What is made of several dates has neither one date nor one sun. */
static NadirImage *describe(const NadirBuild *build, const NadirSeries *series, int band_count)
{
    const NadirImage *like = series->used[0]->image;
    NadirImage *output = nadir_image_new(build->arena, like, band_count);
    for (int i = 1; i < series->used_count; i++) {
        const NadirAcquisition *other = &series->used[i]->image->acquisition;
        output->acquisition.date =
            g_strcmp0(other->date, output->acquisition.date) == 0 ? other->date : NULL;
        if (other->sun_elevation != output->acquisition.sun_elevation)
            output->acquisition.sun_elevation = output->acquisition.sun_azimuth = NAN;
    }
    return output;
}

static const NadirImage *build_composite(NadirBuild *build, const NadirImage *input, GError **error)
{
    const int method = nadir_build_choice(build, "method"),
              shown = nadir_build_choice(build, "output");
    const gboolean picks_dates =
        method >= NADIR_COMPOSITE_MEDOID && method <= NADIR_COMPOSITE_LATEST;
    const gboolean has_date = picks_dates && shown >= ONLY_DATE,
                   has_count = shown == ONLY_COUNT || shown == EVERYTHING;
    if (shown == ONLY_DATE && !picks_dates) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE,
                    _("Only the medoid, the greenest and the latest take a pixel from one date."));
        return NULL;
    }
    const NadirSeries *series =
        nadir_build_series(build, method == NADIR_COMPOSITE_LATEST || has_date, error);
    NadirSignal picks = {0};
    if (series == NULL || (picks_dates && !pick_dates(build, series, method, &picks, error)))
        return NULL;
    const NadirImage *like = series->used[0]->image;
    int count = shown == ONLY_VALUES || shown == EVERYTHING ? like->band_count : 0;
    NadirImage *output = describe(build, series, count + has_count + has_date);
    for (int i = 0; i < count; i++) {
        NadirBand *band = &output->bands[i];
        *band = method == NADIR_COMPOSITE_COUNT
                    ? nadir_band_derived(like->bands[i].name, NADIR_QUANTITY_UNKNOWN)
                    : like->bands[i];
        if (series->used_count > 1 && band->legend != NULL) {
            if (method <= NADIR_COMPOSITE_MEAN)
                nadir_build_note(
                    build, _("These are codes of classes, whose median or mean is no class."));
            *band = nadir_band_derived(band->name, NADIR_QUANTITY_UNKNOWN);
        }
        band->has_nodata = TRUE;
        band->grid = NULL;
        output->signals[i] = build_band(build, series, method, i, picks);
    }
    if (has_count) {
        output->bands[count] = nadir_band_derived("count", NADIR_QUANTITY_UNKNOWN);
        output->signals[count++] =
            build_band(build, series, NADIR_COMPOSITE_COUNT, 0, (NadirSignal){0});
    }
    if (has_date) {
        output->bands[count] = nadir_band_derived("date", NADIR_QUANTITY_UNKNOWN);
        output->bands[count].unit = "days since 1970-01-01";
        output->signals[count] =
            combine(build, series, (NadirCompositing){NADIR_COMPOSITE_DAY}, &picks, 1);
    }
    return output;
}

const NadirModule nadir_module_composite = {
    .name = "composite",
    .title = N_("Composite"),
    .help = N_(
        "Makes one picture of all the scenes given, from the dates in which each pixel has data."),
    .parameters = (const NadirParameter *const[]){parameters, nadir_series_parameters, NULL},
    .examples = (const char *const[]){"--method median --extent union",
                                      "--method medoid --output all", "--method mean", NULL},
    .effect = NADIR_EFFECT_JOINS,
    .family = "series",
    .build = build_composite,
    .report = nadir_report_series,
    .takes_scenes = TRUE,
    .takes_series = TRUE,
};
