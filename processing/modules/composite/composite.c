/* One picture from many dates, over those in which each pixel has data. */
#include "methods/time/compositing.h"
#include "methods/time/series.h"

enum {
    ONLY_VALUES,
    ONLY_COUNT,
    ONLY_DATE,
    EVERYTHING
};

enum {
    CODES_ARE_CLASSES,
    CODES_ARE_NUMBERS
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
                                      {"mode", N_("Mode")},
                                      {"percentile", N_("Percentile")},
                                      {0}}},
    {"percentile", N_("Percentile"), N_("The share of a pixel's dates that are lower"),
     .type = NADIR_PARAMETER_NUMBER, .default_value = "50", .unit = "%", .range = {0, 100},
     .slider = {0, 100}, .only_with = "percentile"},
    {"output", N_("Output"),
     N_("The values, how many dates have data, or the date that was taken, in days from 1970"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "values",
     .choices = (const NadirChoice[]){{"values", N_("Values")},
                                      {"count", N_("Number of dates")},
                                      {"date", N_("Date")},
                                      {"all", N_("All of these")},
                                      {0}}},
    {"codes", N_("Class codes"), N_("Whether the codes of class maps may be taken for numbers"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "classes",
     .choices = (const NadirChoice[]){{"classes", N_("Classes")}, {"numbers", N_("Numbers")}, {0}},
     .only_with = "mean|minimum|maximum", .section = N_("Advanced")},
    {0},
};

typedef struct {
    NadirCompositing job;
    float days[]; /* of each date, for NADIR_COMPOSITE_DAY only */
} Settings;

static NadirSignal combine(const NadirBuild *build, const NadirSeries *series, NadirCompositing job,
                           const NadirSignal *inputs, int count)
{
    static const NadirOperation operation = {.name = "composite"};
    job.date_count = series->used_count;
    const int day_count = job.method == NADIR_COMPOSITE_DAY ? job.date_count : 0;
    const size_t size = sizeof(Settings) + day_count * sizeof(float);
    g_autofree Settings *settings = g_malloc(size);
    settings->job = job;
    for (int i = 0; i < day_count; i++)
        settings->days[i] = (float)series->used[i]->days;
    NadirNode node = {.operation = &operation,
                      .inputs = inputs,
                      .input_count = count,
                      .settings = settings,
                      .settings_size = size,
                      .encoding = NADIR_VALUES};
    return nadir_build_node(build, node);
}

/* Lists the bands that are sunlit, or those that are not, and returns their number. */
static int list_bands(const NadirImage *image, gboolean sunlit, int *bands)
{
    int count = 0;
    for (int band = 0; band < image->band_count; band++)
        if (nadir_band_is_reflective(&image->bands[band]) == sunlit)
            bands[count++] = band;
    return count;
}

/* The index of each pixel's date. Sunlit bands come first, since kelvin would outweigh them. */
static gboolean pick_dates(const NadirBuild *build, const NadirSeries *series, int method,
                           NadirSignal *picks, GError **error)
{
    const NadirImage *like = series->used[0]->image;
    const int count = like->band_count;
    int red = 0;
    int nir = 0;
    if (method == NADIR_COMPOSITE_MEDOID && nadir_image_legend(like) != NULL)
        return nadir_fail(error, NADIR_ERROR_USAGE,
                          _("Classes have no medoid. “--method mode” gives the commonest."));
    if (method == NADIR_COMPOSITE_GREENEST) {
        red = nadir_image_find_role(like, NADIR_ROLE_RED, error);
        if (red < 0)
            return FALSE;
        nir = nadir_image_find_role(like, NADIR_ROLE_NIR, error);
        if (nir < 0)
            return FALSE;
    }
    g_autofree int *order = g_new0(int, count);
    const int sunlit_count = list_bands(like, TRUE, order);
    list_bands(like, FALSE, order + sunlit_count);

    NadirCompositing job = {.method = method,
                            .band_count = count,
                            .distance_band_count = sunlit_count > 0 ? sunlit_count : count};
    g_autofree NadirSignal *inputs = g_new(NadirSignal, (size_t)count * series->used_count);
    for (int i = 0; i < count; i++) {
        if (order[i] == red)
            job.red = i;
        if (order[i] == nir)
            job.nir = i;
        for (int date = 0; date < series->used_count; date++)
            inputs[date * count + i] = series->used[date]->image->signals[order[i]];
    }
    *picks = combine(build, series, job, inputs, count * series->used_count);
    return TRUE;
}

static NadirSignal count_dates(const NadirBuild *build, const NadirSeries *series, int band)
{
    return nadir_build_reduction(build, NADIR_COMPOSITE_COUNT,
                                 nadir_series_band(series, build->arena, band), series->used_count);
}

static NadirSignal take_picked(const NadirBuild *build, const NadirSeries *series,
                               const NadirSignal *dates, NadirSignal picks)
{
    g_autofree NadirSignal *inputs = g_new(NadirSignal, series->used_count + 1);
    memcpy(inputs, dates, series->used_count * sizeof *inputs);
    inputs[series->used_count] = picks;
    return combine(build, series, (NadirCompositing){.method = NADIR_COMPOSITE_TAKE}, inputs,
                   series->used_count + 1);
}

static NadirSignal reduce_dates(const NadirBuild *build, const NadirSeries *series, int method,
                                const NadirSignal *dates)
{
    NadirCompositing job = {.method = method};
    if (method == NADIR_COMPOSITE_PERCENTILE)
        job.percentile = (float)nadir_build_number(build, "percentile");
    return combine(build, series, job, dates, series->used_count);
}

/* Fills in one band of the output. Classes have no order, so their mode stands for their median. */
static void build_band(const NadirBuild *build, const NadirSeries *series, NadirSignal picks,
                       NadirImage *output, int index)
{
    int method = nadir_build_choice(build, "method");
    NadirBand *band = &output->bands[index];
    NadirSignal *signal = &output->signals[index];
    const NadirSignal *dates = nadir_series_band(series, build->arena, index);
    *band = series->used[0]->image->bands[index];
    band->has_nodata = TRUE;
    band->grid = NULL;
    if (method == NADIR_COMPOSITE_COUNT) {
        *band = nadir_band_derived(band->name, NADIR_QUANTITY_UNKNOWN);
        *signal = count_dates(build, series, index);
        return;
    }
    if (series->used_count == 1) {
        *signal = dates[0];
        return;
    }
    band->acquisition = NULL;
    if (band->legend != NULL && method == NADIR_COMPOSITE_MEDIAN)
        method = NADIR_COMPOSITE_MODE;
    if (band->legend != NULL && method == NADIR_COMPOSITE_MEAN)
        *band = nadir_band_derived(band->name, NADIR_QUANTITY_UNKNOWN);
    NadirSignal result = picks.node != NULL ? take_picked(build, series, dates, picks)
                                            : reduce_dates(build, series, method, dates);
    *signal = nadir_build_picked_band(build, band, result, dates, series->used_count);
}

/* What is made of several dates has neither one date nor one sun. */
static NadirImage *new_output(const NadirBuild *build, const NadirSeries *series, int band_count)
{
    const NadirImage *like = series->used[0]->image;
    NadirImage *output = nadir_image_new(build->arena, like, band_count);
    for (int i = 1; i < series->used_count; i++) {
        const NadirAcquisition *other = &series->used[i]->image->acquisition;
        if (g_strcmp0(other->date, output->acquisition.date) != 0) {
            output->acquisition.date = NULL;
            output->acquisition.time = NULL;
            output->acquisition.version = NULL;
        }
        if (other->sun_elevation != output->acquisition.sun_elevation) {
            output->acquisition.sun_elevation = NAN;
            output->acquisition.sun_azimuth = NAN;
        }
    }
    return output;
}

static gboolean check_method_for_classes(const NadirBuild *build, int method, GError **error)
{
    if (method == NADIR_COMPOSITE_PERCENTILE)
        return nadir_fail(error, NADIR_ERROR_USAGE,
                          _("Classes have no percentile. “--method mode” gives the commonest."));
    const gboolean depends_on_codes = method == NADIR_COMPOSITE_MEAN ||
                                      method == NADIR_COMPOSITE_MINIMUM ||
                                      method == NADIR_COMPOSITE_MAXIMUM;
    if (depends_on_codes && nadir_build_choice(build, "codes") == CODES_ARE_CLASSES)
        return nadir_fail(error, NADIR_ERROR_USAGE,
                          _("Classes have no mean, minimum or maximum. “--method mode” gives the "
                            "commonest, and “--codes numbers” takes their codes for numbers."));
    return TRUE;
}

static const NadirImage *build_composite(NadirBuild *build, const NadirImage *input, GError **error)
{
    const int method = nadir_build_choice(build, "method");
    const int shown = nadir_build_choice(build, "output");
    const gboolean picks_dates =
        method >= NADIR_COMPOSITE_MEDOID && method <= NADIR_COMPOSITE_LATEST;
    const gboolean has_date = picks_dates && shown >= ONLY_DATE;
    const gboolean has_count = shown == ONLY_COUNT || shown == EVERYTHING;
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
    if (nadir_image_legend(like) != NULL && !check_method_for_classes(build, method, error))
        return NULL;
    int count = shown == ONLY_VALUES || shown == EVERYTHING ? like->band_count : 0;
    NadirImage *output = new_output(build, series, count + has_count + has_date);
    for (int i = 0; i < count; i++)
        build_band(build, series, picks, output, i);
    if (has_count) {
        output->bands[count] = nadir_band_derived("count", NADIR_QUANTITY_UNKNOWN);
        output->signals[count] = count_dates(build, series, 0);
        count++;
    }
    if (has_date) {
        output->bands[count] = nadir_band_derived("date", NADIR_QUANTITY_UNKNOWN);
        output->bands[count].unit = "days since 1970-01-01";
        output->signals[count] =
            combine(build, series, (NadirCompositing){.method = NADIR_COMPOSITE_DAY}, &picks, 1);
    }
    return output;
}

const NadirModule nadir_module_composite = {
    .name = "composite",
    .title = N_("Composite"),
    .help = N_(
        "Makes one picture of all the scenes given, from the dates in which each pixel has data."),
    .parameters = (const NadirParameter *const[]){parameters, nadir_series_parameters, NULL},
    .examples =
        (const char *const[]){"--method median --extent union", "--method medoid --output all",
                              "--method mean", "--method percentile --percentile 80", NULL},
    .effect = NADIR_EFFECT_JOINS,
    .family = "series",
    .build = build_composite,
    .report = nadir_report_series,
    .takes_scenes = TRUE,
    .takes_series = TRUE,
};
