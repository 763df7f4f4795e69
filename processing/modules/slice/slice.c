/* One band to classes between thresholds. */
#include "base/number.h"
#include "display/colour-map.h"
#include "display/distribution.h"
#include "methods/classes/class-list.h"
#include "methods/classes/slice-maths.h"
#include "pipeline/class-report.h"
#include "raster/operations/pyramid.h"

enum {
    SAMPLE_SIDE = 256
};

static const NadirParameter parameters[] = {
    {"limits", N_("Thresholds"),
     N_("Between the classes, rising. A value equal to a threshold goes to the upper class"),
     .type = NADIR_PARAMETER_LIST, .default_value = "0", .range = NADIR_ANY_NUMBER,
     .slider = {-1, 1}, .digits = 3},
    {"names", N_("Names"), N_("One for each class, so one more than there are thresholds"),
     .type = NADIR_PARAMETER_TEXT},
    {"colours", N_("Colours"), N_("One for each class, such as #d9503f"),
     .type = NADIR_PARAMETER_TEXT, .section = N_("Advanced")},
    {"band", N_("Band"), N_("The band to take, if there are several"), .type = NADIR_PARAMETER_TEXT,
     .section = N_("Advanced")},
    {0},
};

static gboolean read_thresholds(const NadirValue *value, NadirSliceThresholds *thresholds,
                                GError **error)
{
    if (value->count > NADIR_MAX_SLICE_THRESHOLDS)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("There can be at most %d thresholds."),
                          NADIR_MAX_SLICE_THRESHOLDS);
    for (int i = 0; i < value->count; i++) {
        thresholds->at[i] = (float)value->numbers[i];
        thresholds->count++;
        if (i > 0 && thresholds->at[i] <= thresholds->at[i - 1])
            return nadir_fail(error, NADIR_ERROR_USAGE,
                              _("The thresholds must rise, but %s follows %s. Write numbers with a "
                                "decimal point."),
                              value->words[i], value->words[i - 1]);
    }
    return TRUE;
}

/* It holds no words, so it needs no translation. */
static const char *name_range(NadirArena *arena, const NadirValue *thresholds, int index)
{
    NadirNumberText from = nadir_number_text(thresholds->numbers[MAX(index - 1, 0)]);
    NadirNumberText to = nadir_number_text(thresholds->numbers[MIN(index, thresholds->count - 1)]);
    if (index == 0)
        return nadir_arena_printf(arena, "< %s", to.text);
    return index == thresholds->count ? nadir_arena_printf(arena, "≥ %s", from.text)
                                      : nadir_arena_printf(arena, "%s … %s", from.text, to.text);
}

static gboolean check_count(const char *name, char **words, int count, GError **error)
{
    return words == NULL || (int)g_strv_length(words) == count ||
           nadir_fail(error, NADIR_ERROR_USAGE,
                      _("--%s has %d items, but the thresholds make %d classes."), name,
                      (int)g_strv_length(words), count);
}

/* The high values of a water index are blue. */
static NadirColourMap choose_colours(const NadirBand *band)
{
    if (nadir_band_is_thermal(band))
        return NADIR_MAP_HEAT;
    return strstr(band->name, "NDWI") != NULL ? NADIR_MAP_CHANGE : NADIR_MAP_VEGETATION;
}

static const NadirLegend *new_legend(const NadirBuild *build, const NadirValue *thresholds,
                                     const NadirBand *band, GError **error)
{
    int count = thresholds->count + 1;
    char **names = nadir_build_words(build, "names");
    char **colours = nadir_build_words(build, "colours");
    if (!check_count("names", names, count, error) ||
        !check_count("colours", colours, count, error))
        return NULL;
    NadirColourMap map = choose_colours(band);
    NadirClass *classes = nadir_arena_alloc(build->arena, NadirClass, count);
    for (int i = 0; i < count; i++) {
        guint32 rgb = nadir_colour_map_rgb(map, 0.1 + 0.8 * i / (count - 1));
        if (colours != NULL && !nadir_colour_parse(colours[i], &rgb, error))
            return NULL;
        classes[i] = (NadirClass){.code = i + 1,
                                  .name = names != NULL && *names[i] != '\0'
                                              ? names[i]
                                              : name_range(build->arena, thresholds, i),
                                  .rgb = rgb};
    }
    return nadir_legend_keep(build->arena, classes, count);
}

static const NadirImage *build_slice(NadirBuild *build, const NadirImage *input, GError **error)
{
    static const NadirOperation operation = {.name = "slice"};
    const NadirValue *value = nadir_step_get(build->step, "limits");
    NadirSliceThresholds thresholds = {0};
    if (!read_thresholds(value, &thresholds, error))
        return NULL;
    const NadirImage *band = nadir_build_one_band(build, "band", input, error);
    if (band == NULL)
        return NULL;
    const NadirLegend *legend = new_legend(build, value, band->bands, error);
    if (legend == NULL)
        return NULL;
    build->detail = band;
    NadirNode node = {.operation = &operation,
                      .inputs = band->signals,
                      .input_count = 1,
                      NADIR_SETTINGS(thresholds),
                      .encoding = NADIR_CLASSES};
    return nadir_class_map_new(build, band, "classes", legend, nadir_build_node(build, node));
}

static gboolean explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                        GError **error)
{
    const NadirImage *band = stage->detail;
    int level = 0;
    while (nadir_level_size(MAX(band->grid.width, band->grid.height), level) > SAMPLE_SIDE)
        level++;
    const NadirImage *sample = nadir_image_preview(insight->arena, band, level);
    NadirDistribution distribution;
    if (!nadir_distributions_measure(run, sample, nadir_grid_bounds(&sample->grid), &distribution,
                                     error))
        return FALSE;
    double *x = nadir_arena_alloc(insight->arena, double, NADIR_HISTOGRAM_BINS);
    double *y = nadir_arena_alloc(insight->arena, double, NADIR_HISTOGRAM_BINS);
    for (int i = 0; i < NADIR_HISTOGRAM_BINS; i++) {
        x[i] = distribution.first_edge + (i + 0.5) *
                                             (distribution.last_edge - distribution.first_edge) /
                                             NADIR_HISTOGRAM_BINS;
        y[i] = distribution.bins[i];
    }
    const NadirValue *thresholds = nadir_step_get(stage->step, "limits");
    insight->plot =
        (NadirPlot){.x_title = band->bands->name,
                    .y_title = _("Pixels"),
                    .curves = nadir_arena_copy(
                        insight->arena,
                        &(NadirCurve){.name = NULL, .x = x, .y = y, .count = NADIR_HISTOGRAM_BINS},
                        sizeof(NadirCurve)),
                    .curve_count = 1,
                    .is_histogram = TRUE,
                    .marked_x = thresholds->numbers,
                    .marked_count = thresholds->count};
    insight->parameter = "limits";
    insight->slider_unit = nadir_arena_string(insight->arena, band->bands->unit);
    insight->slider_minimum = distribution.quantiles[1];
    insight->slider_maximum = distribution.quantiles[NADIR_QUANTILES - 1];
    return TRUE;
}

const NadirModule nadir_module_slice = {
    .name = "slice",
    .title = N_("Density slicing"),
    .help = N_("Classifies one band into classes 1, 2 and so on, by thresholds."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--band nir --limits 40,70 --names low,middle,high", NULL},
    .effect = NADIR_EFFECT_CLASSIFIES,
    .build = build_slice,
    .report = nadir_report_classes,
    .explain = explain,
};
