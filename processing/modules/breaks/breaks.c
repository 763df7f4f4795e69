/* When each pixel of a dense series changed. */
#include "base/hash.h"
#include "base/json-rows.h"
#include "base/json.h"
#include "display/colour-map.h"
#include "engine/sweep.h"
#include "methods/statistics/quantile.h"
#include "methods/statistics/regression.h"
#include "modules/breaks/fit.h"
#include "pipeline/class-report.h"
#include "raster/areas.h"
#include "raster/class-map.h"

enum {
    OUTPUT_DATES,
    OUTPUT_YEARS
};

enum {
    MAX_YEARS = 250 /* each of which is a class */
};

static void *check_start(const char *text, GError **error)
{
    if (*text == '\0' || !isnan(nadir_parse_decimal_year(text)))
        return g_strdup(text);
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE,
                _("“%s” is neither a date of the form YYYY-MM-DD nor a year."), text);
    return NULL;
}

static const NadirParameter parameters[] = {
    {"method", N_("Method"),
     N_("Every break in several bands, or the first in one band after a stable history"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "continuous",
     .choices = (const NadirChoice[]){{"continuous", N_("Continuous (COLD)")},
                                      {"monitor", N_("BFAST Monitor")},
                                      {0}}},
    {"start", N_("Start of monitoring"), N_("The first day after the history, or a decimal year"),
     .type = NADIR_PARAMETER_TEXT, .load = check_start, .unload = g_free, .only_with = "monitor"},
    {"least-magnitude", N_("Minimum magnitude"),
     N_("Smaller breaks are left out. The automatic threshold is twice each pixel's noise for "
        "BFAST Monitor, and else 0"),
     .type = NADIR_PARAMETER_NUMBER, .default_value = "auto", .may_be_automatic = TRUE,
     .range = {0, 1e30}, .slider = {0, 0.5}, .digits = 3, .is_threshold = TRUE},
    {"direction", N_("Direction"),
     N_("A loss is a fall of one band, or a fall of vegetation in several"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "any",
     .choices =
         (const NadirChoice[]){
             {"any", N_("Any")}, {"loss", N_("Loss")}, {"gain", N_("Gain")}, {0}}},
    {"output", N_("Output"), N_("Dates and magnitudes, or a class for each year"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "dates",
     .choices = (const NadirChoice[]){{"dates", N_("Dates")}, {"years", N_("Years")}, {0}}},
    {"bands", N_("Bands"), N_("Those that are fitted; without any, green to SWIR 2"),
     .type = NADIR_PARAMETER_BANDS, .section = N_("Model")},
    {0},
};

typedef struct {
    NadirSeries series;      /* first, as the detail of a step that takes a series */
    const NadirImage *years; /* a class map of bytes; NULL while one date is shown alone */
    NadirSignal magnitude;   /* of each pixel's largest break, whatever the limits */
} Detail;

static NadirSignal summarise(const NadirBuild *build, const NadirBreaksFit *fit,
                             NadirBreakFilter filter, NadirBreakBand band)
{
    static const NadirOperation operation = {.name = "breaks-summary"};
    /* The magnitude of monitoring says something without a break too. */
    if (band == NADIR_BREAK_MAGNITUDE && fit->method == NADIR_BREAKS_MONITOR)
        return nadir_node_output(fit->node, NADIR_FIT_MAGNITUDE);
    NadirSignal inputs[1 + 2 * NADIR_MAX_BREAK_SLOTS];
    for (int i = 0; i < fit->node->output_count; i++)
        inputs[i] = nadir_node_output(fit->node, i);
    filter.band = band;
    return nadir_build_node(build, (NadirNode){.operation = &operation,
                                               .inputs = inputs,
                                               .input_count = fit->node->output_count,
                                               NADIR_SETTINGS(filter),
                                               .encoding = NADIR_VALUES});
}

static guint32 colour_of_year(double position)
{
    double channels[3];
    nadir_colour_map_sample(NADIR_MAP_INDIGO_YELLOW, position, channels);
    guint32 rgb = 0;
    for (int i = 0; i < 3; i++)
        rgb = rgb << 8 | (guint32)lround(channels[i] * UINT8_MAX);
    return rgb;
}

/* The code that users see is the year, and 0 without a break. */
static const NadirImage *build_years(const NadirBuild *build, const NadirBreaksFit *fit,
                                     const NadirImage *like, GError **error)
{
    const int first_year = (int)fit->filter.first_year;
    const int count = fit->last_year - first_year + 1;
    if (count > MAX_YEARS) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("The dates may span at most %d years."), MAX_YEARS);
        return NULL;
    }
    NadirClass *classes = nadir_arena_alloc(build->arena, NadirClass, count + 1);
    int *codes = nadir_arena_alloc(build->arena, int, NADIR_NO_CLASS + 1);
    classes[0] = (NadirClass){.name = N_("unchanged"), .rgb = 0x55595e, .is_background = TRUE};
    for (int i = 1; i <= count; i++) {
        codes[i] = first_year + i - 1;
        classes[i] = (NadirClass){.code = i,
                                  .name = nadir_arena_printf(build->arena, "%d", codes[i]),
                                  .rgb = colour_of_year((double)i / count)};
    }
    const NadirLegend legend = {.classes = classes, .count = count + 1, .original_codes = codes};
    const NadirSignal bytes = nadir_signal_map_codes(
        build->arena, summarise(build, fit, fit->filter, NADIR_BREAK_YEAR),
        (NadirCodeMapping){.encoding = NADIR_CLASSES, .step = build->position});
    return nadir_class_map_new(build, like, "year",
                               nadir_arena_copy(build->arena, &legend, sizeof legend), bytes);
}

static const NadirImage *build_dates(const NadirBuild *build, const NadirBreaksFit *fit,
                                     const NadirImage *like, const char *unit)
{
    static const char *const names[] = {"date", "magnitude", "count", "first", "last"};
    const int count = fit->method == NADIR_BREAKS_MONITOR ? 2 : (int)G_N_ELEMENTS(names);
    NadirImage *output = nadir_image_new(build->arena, like, count);
    for (int i = 0; i < count; i++) {
        output->signals[i] = summarise(build, fit, fit->filter, i);
        output->bands[i] = nadir_band_derived(names[i], NADIR_QUANTITY_UNKNOWN);
        output->bands[i].is_standalone = TRUE;
        if (i == NADIR_BREAK_MAGNITUDE)
            output->bands[i].unit = unit;
        else if (i != NADIR_BREAK_COUNT)
            output->bands[i].unit = "year";
    }
    return output;
}

static const NadirImage *build_breaks(NadirBuild *build, const NadirImage *input, GError **error)
{
    const NadirSeries *series = nadir_build_series(build, TRUE, error);
    if (series == NULL)
        return NULL;
    Detail *detail = nadir_arena_alloc(build->arena, Detail, 1);
    detail->series = *series;
    build->detail = detail;
    const gboolean shows_one_date = nadir_build_text(build, "date") != NULL;
    NadirSeriesModel *model = nadir_series_model_new(build->arena, series);
    const NadirBreaksFit *fit = nadir_build_breaks_fit(build, model, shows_one_date ? NULL : error);
    if (fit != NULL) {
        model->fit = nadir_plot_breaks;
        model->data = fit;
        model->key = nadir_hash_bytes(fit->node->key, &fit->filter, sizeof fit->filter);
        detail->series.model = model;
    }
    if (shows_one_date)
        return series->used[0]->image;
    if (fit == NULL)
        return NULL;

    NadirImage like = *model->dates[0]->image;
    like.acquisition = nadir_acquisition_unknown();
    like.side_band_count = 0;
    detail->years = build_years(build, fit, &like, error);
    if (detail->years == NULL)
        return NULL;
    const NadirBreakFilter unlimited = {.slot_count = fit->filter.slot_count};
    detail->magnitude = summarise(build, fit, unlimited, NADIR_BREAK_MAGNITUDE);
    if (nadir_build_choice(build, "output") == OUTPUT_YEARS)
        return nadir_class_map_restore(build->arena, detail->years, build->position);
    return build_dates(build, fit, &like, like.bands[model->bands[0]].unit);
}

/* The areas of the classes of the map of years. It warns of the pixels that have none. */
static gboolean measure_years(const NadirStage *stage, NadirRun *run, NadirClassAreas *areas,
                              GError **error)
{
    const Detail *detail = stage->detail;
    if (!nadir_measure_classes(run, detail->years, stage->area, areas, error))
        return FALSE;
    if (areas->pixels[NADIR_NO_CLASS] == (guint64)stage->area.width * stage->area.height)
        nadir_stage_note(stage, _("No pixel has enough clear dates."));
    return TRUE;
}

static JsonArray *list_years(const NadirImage *years, const NadirClassAreas *areas)
{
    const NadirLegend *legend = nadir_image_legend(years);
    JsonArray *rows = json_array_new();
    for (int code = 1; code < legend->count; code++) {
        JsonObject *row = nadir_rows_add(rows);
        json_object_set_int_member(row, "year", nadir_legend_original_code(legend, code));
        json_object_set_int_member(row, "pixels", (gint64)areas->pixels[code]);
        nadir_json_set_number(row, "hectares", nadir_hectares(areas->km2[code]));
    }
    return rows;
}

static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    const Detail *detail = stage->detail;
    if (!nadir_report_series(stage, run, result, error))
        return FALSE;
    if (detail->years == NULL)
        return TRUE;
    NadirClassAreas areas;
    if (!measure_years(stage, run, &areas, error))
        return FALSE;
    json_object_set_int_member(result, "too_few_dates", (gint64)areas.pixels[NADIR_NO_CLASS]);
    json_object_set_int_member(result, "unchanged", (gint64)areas.pixels[0]);
    json_object_set_array_member(result, "years", list_years(detail->years, &areas));
    return TRUE;
}

static const NadirResultTable *tabulate(const NadirStage *stage, NadirRun *run, NadirArena *arena,
                                        GError **error)
{
    const Detail *detail = stage->detail;
    if (detail->years == NULL) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE,
                    _("One date alone has no table of breaks."));
        return NULL;
    }
    NadirClassAreas areas;
    if (!measure_years(stage, run, &areas, error))
        return NULL;
    return nadir_result_table_from_rows(arena, list_years(detail->years, &areas));
}

static NadirCells tabulate_for_window(NadirArena *arena, const NadirImage *years,
                                      const NadirClassAreas *areas)
{
    const NadirLegend *legend = nadir_image_legend(years);
    const gboolean has_areas = !isnan(areas->km2[0]);
    const char **cells = nadir_arena_alloc(arena, const char *, (size_t)2 * legend->count);
    cells[0] = _("Year");
    cells[1] = has_areas ? _("Hectares") : _("Pixels");
    for (ptrdiff_t code = 1; code < legend->count; code++) {
        cells[2 * code] = legend->classes[code].name;
        cells[2 * code + 1] =
            has_areas ? nadir_arena_printf(arena, "%.1f", nadir_hectares(areas->km2[code]))
                      : nadir_arena_printf(arena, "%.0f", (double)areas->pixels[code]);
    }
    return (NadirCells){
        .title = _("Change by year"), .rows = legend->count, .columns = 2, .cells = cells};
}

/* A quantile of the sizes in a sample, or NaN if that has none. */
static gboolean sample_size(NadirRun *run, NadirSignal signal, double share, double *size,
                            GError **error)
{
    const NadirSampling sampling = {
        .area = nadir_node_bounds(signal.node), .max_pixels = 40000, .side = 8};
    size_t length;
    g_autofree float *values = nadir_sample_evenly(run, &signal, 1, sampling, &length, error);
    if (values == NULL)
        return FALSE;
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        if (isfinite(values[i]))
            values[count++] = fabsf(values[i]);
    *size = count > 0 ? nadir_quantile_of(values, count, share) : NAN;
    return TRUE;
}

static gboolean explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                        GError **error)
{
    const Detail *detail = stage->detail;
    if (detail->years == NULL)
        return TRUE;
    const NadirBreaksFit *fit = detail->series.model->data;
    NadirClassAreas areas;
    double largest;
    double typical_limit;
    if (!measure_years(stage, run, &areas, error) ||
        !sample_size(run, detail->magnitude, 0.999, &largest, error) ||
        !sample_size(run, nadir_node_output(fit->node, NADIR_FIT_AUTOMATIC_LIMIT), 0.5,
                     &typical_limit, error))
        return FALSE;
    insight->tables[0] = tabulate_for_window(insight->arena, detail->years, &areas);
    insight->summary = nadir_arena_printf(insight->arena, _("Pixels with too few dates: %.0f"),
                                          (double)areas.pixels[NADIR_NO_CLASS]);
    if (largest > 0) {
        insight->parameter = "least-magnitude";
        insight->slider_maximum = fmax(largest, 1.5 * typical_limit);
        insight->automatic_value = typical_limit;
    }
    return TRUE;
}

const NadirModule nadir_module_breaks = {
    .name = "breaks",
    .title = N_("Breaks"),
    .help = N_("Finds when each pixel of a dense series changed, as a decimal year, and by how "
               "much."),
    .parameters = (const NadirParameter *const[]){parameters, nadir_series_parameters, NULL},
    .examples = (const char *const[]){"--method continuous --direction loss",
                                      "--method monitor --start 2017-07-01 --bands nir", NULL},
    .effect = NADIR_EFFECT_JOINS,
    .family = "series",
    .build = build_breaks,
    .report = report,
    .explain = explain,
    .tabulate = tabulate,
    .takes_scenes = TRUE,
    .takes_series = TRUE,
};
