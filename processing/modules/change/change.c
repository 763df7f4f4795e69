/* What differs between two dates. The threshold belongs to the last node, and reruns no analysis.
 */
#include "base/json.h"
#include "engine/analysis.h"
#include "methods/time/mad.h"
#include "methods/time/pairing.h"
#include "modules/change/transitions.h"
#include "pipeline/class-report.h"

enum {
    BY_MAD,
    BY_DIFFERENCE,
    BY_CLASSES
};

enum {
    OUTPUT_MAP,
    OUTPUT_MAGNITUDE
};

static const NadirParameter parameters[] = {
    {"method", N_("Method"),
     N_("Multivariate alteration detection, the later value minus the earlier, or a comparison of "
        "class maps"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "irmad",
     .choices = (const NadirChoice[]){{"irmad", N_("IR-MAD")},
                                      {"difference", N_("Difference")},
                                      {"classes", N_("Post-classification comparison")},
                                      {0}}},
    {"threshold", N_("Threshold"), N_("A larger difference is change"),
     .type = NADIR_PARAMETER_NUMBER, .default_value = "auto", .may_be_automatic = TRUE,
     .range = {0, 1e30}, .slider = {0, 30}, .digits = 3, .only_with = "irmad|difference",
     .is_threshold = TRUE},
    {"band", N_("Band"), N_("The one that is compared, if there are several"),
     .type = NADIR_PARAMETER_TEXT, .only_with = "difference"},
    {"output", N_("Output"), N_("Where there is change, or how large it is"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "map",
     .choices = (const NadirChoice[]){{"map", N_("Map")}, {"magnitude", N_("Magnitude")}, {0}},
     .only_with = "irmad|difference"},
    {"iterations", N_("Iterations"),
     N_("The maximum number of reweighting iterations; they stop sooner on convergence"),
     .type = NADIR_PARAMETER_INTEGER, .default_value = "30", .range = {1, 1000},
     .only_with = "irmad", .section = N_("Model")},
    {0},
};

static const NadirClass changed[] = {{0, N_("unchanged"), 0x55595e, TRUE},
                                     {1, N_("changed"), 0xff3b30}};
static const NadirClass signed_changes[] = {
    {0, N_("unchanged"), 0x55595e, TRUE}, {1, N_("loss"), 0xe8433a}, {2, N_("gain"), 0x2f9df4}};

/* Lists bands of the earlier scene, and then the same of the later. Returns the number listed. */
static int list_mad_bands(const NadirImage *const *pair, gboolean only_reflective,
                          NadirSignal *signals)
{
    int count = 0;
    for (int side = 0; side < 2; side++) {
        for (int i = 0; i < pair[0]->band_count; i++) {
            const NadirBand *band = &pair[0]->bands[i];
            if (!only_reflective || (nadir_band_is_reflective(band) && !band->is_bad))
                signals[count++] = pair[side]->signals[i];
        }
    }
    return count;
}

/* Thermal bands follow the weather, so they are used only if there is nothing else. */
static gboolean measure_by_mad(const NadirBuild *build, const NadirImage *const *pair,
                               NadirSignal *changes, GError **error)
{
    g_autofree NadirSignal *bands = g_new(NadirSignal, (size_t)2 * pair[0]->band_count);
    int count = list_mad_bands(pair, TRUE, bands);
    if (count == 0)
        count = list_mad_bands(pair, FALSE, bands);
    if (count / 2 > NADIR_MAX_MAD_BANDS)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("IR-MAD takes at most %d bands. Choose some with “select”."),
                          NADIR_MAX_MAD_BANDS);
    *changes = nadir_build_mad(build, bands, count / 2,
                               (int)nadir_build_number(build, "iterations"), build->level > 0);
    return TRUE;
}

static gboolean subtract(const NadirBuild *build, const NadirImage *const *pair,
                         NadirSignal *changes, NadirBand *band, GError **error)
{
    static const NadirOperation operation = {.name = "change-difference"};
    const char *word = nadir_build_text(build, "band");
    if (word == NULL && pair[0]->band_count > 1)
        return nadir_fail(
            error, NADIR_ERROR_USAGE,
            _("A difference is of one band. Put an index before this step, or give --band."));
    int index = word != NULL ? nadir_image_find_band(pair[0], word, error) : 0;
    if (index < 0)
        return FALSE;
    if (pair[0]->bands[index].quantity == NADIR_QUANTITY_COUNTS)
        nadir_build_note(build, _("These are counts, which change with the height of the sun. Put "
                                  "“calibrate” before this step."));
    *band = nadir_band_derived(nadir_arena_printf(build->arena, "Δ%s", pair[0]->bands[index].name),
                               NADIR_QUANTITY_UNKNOWN);
    band->unit = pair[0]->bands[index].unit;
    NadirNode node = {.operation = &operation,
                      .inputs = (NadirSignal[]){pair[0]->signals[index], pair[1]->signals[index]},
                      .input_count = 2,
                      .encoding = NADIR_VALUES};
    *changes = nadir_build_node(build, node);
    return TRUE;
}

static const NadirImage *build_change(NadirBuild *build, const NadirImage *input, GError **error)
{
    static const NadirLegend legends[] = {{changed, G_N_ELEMENTS(changed)},
                                          {signed_changes, G_N_ELEMENTS(signed_changes)}};
    const int method = nadir_build_choice(build, "method");
    if (build->scene_count != 2) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE,
                    _("Give two scenes, the earlier first."));
        return NULL;
    }
    if (nadir_date_to_days(input->acquisition.date) >
        nadir_date_to_days(build->scenes[1]->acquisition.date))
        nadir_build_note(build,
                         _("The first scene is the later one, so the change runs back in time."));
    if (method == BY_CLASSES)
        return nadir_build_transitions(build, build->scenes, error);
    if (nadir_image_legend(input) != NULL || nadir_image_legend(build->scenes[1]) != NULL) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE,
                    _("Class maps are compared with --method classes."));
        return NULL;
    }
    const NadirImage **pair = nadir_build_pairing(
        build, build->scenes, (const char *[]){build->sources[0]->name, build->sources[1]->name}, 2,
        &input->grid, error);
    if (pair == NULL)
        return NULL;
    NadirSignal changes;
    NadirBand band = nadir_band_derived("magnitude", NADIR_QUANTITY_UNKNOWN);
    const gboolean is_measured = method == BY_MAD ? measure_by_mad(build, pair, &changes, error)
                                                  : subtract(build, pair, &changes, &band, error);
    if (!is_measured)
        return NULL;

    /* Under one deviation nothing is change, even between equal scenes. */
    const NadirNode *histogram =
        nadir_build_change_histogram(build, changes, method == BY_MAD ? 1 : 0);
    build->detail = histogram;
    NadirImage like = *pair[0];
    like.acquisition = nadir_acquisition_unknown();
    if (nadir_build_choice(build, "output") == OUTPUT_MAGNITUDE)
        return nadir_image_new_single(build->arena, &like, band, changes);
    NadirChangeCoding coding = {.threshold = (float)nadir_build_number(build, "threshold"),
                                .same = 0,
                                .lower = 1,
                                .higher = method == BY_MAD ? 1 : 2};
    return nadir_class_map_new(build, &like, "change", &legends[method],
                               nadir_build_change_codes(build, histogram, coding));
}

static int method_of(const NadirStage *stage)
{
    return nadir_step_get(stage->step, "method")->choice;
}

static double threshold_of(const NadirStage *stage, const NadirChangeHistogram *histogram)
{
    double given = nadir_step_get(stage->step, "threshold")->numbers[0];
    return isnan(given) ? histogram->threshold : given;
}

static const NadirResultTable *tabulate(const NadirStage *stage, NadirRun *run, NadirArena *arena,
                                        GError **error)
{
    JsonArray *rows = NULL;
    if (method_of(stage) == BY_CLASSES)
        rows = nadir_list_transitions(stage, run, error);
    else if (nadir_image_is_class_map(stage->output))
        rows = nadir_list_classes(stage->output, run, stage->area, error);
    else
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE,
                    _("The table is of the map, not of the magnitude."));
    return rows != NULL ? nadir_result_table_from_rows(arena, rows) : NULL;
}

static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    if (method_of(stage) == BY_CLASSES) {
        JsonArray *rows = nadir_list_transitions(stage, run, error);
        if (rows == NULL)
            return FALSE;
        json_object_set_array_member(result, "transitions", rows);
        return nadir_report_classes(stage, run, result, error);
    }
    const NadirNode *node = stage->detail;
    const NadirChangeHistogram *histogram = nadir_run_analyse(run, node, error);
    if (histogram == NULL)
        return FALSE;
    nadir_json_set_number(result, "threshold", threshold_of(stage, histogram));
    const NadirMad *mad = nadir_run_result_of(run, node->inputs->node->analysis);
    if (mad != NULL) {
        json_object_set_int_member(result, "iterations", mad->rounds);
        nadir_json_add_numbers(result, "correlations", mad->correlations, mad->variate_count);
    }
    return !nadir_image_is_class_map(stage->output) ||
           nadir_report_classes(stage, run, result, error);
}

/* NULL for counts, which the pairing may have calibrated. */
static const char *unit_of_difference(const NadirStage *stage)
{
    const NadirValue *word = nadir_step_get(stage->step, "band");
    int index = word != NULL ? nadir_image_find_band(stage->input, word->text, NULL) : 0;
    const NadirBand *band = &stage->input->bands[MAX(index, 0)];
    return band->quantity != NADIR_QUANTITY_COUNTS ? band->unit : NULL;
}

static gboolean explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                        GError **error)
{
    if (method_of(stage) == BY_CLASSES)
        return nadir_explain_transitions(stage, run, insight, error);
    const NadirChangeHistogram *histogram = nadir_run_analyse(run, stage->detail, error);
    if (histogram == NULL)
        return FALSE;
    double *x = nadir_arena_alloc(insight->arena, double, NADIR_CHANGE_BINS);
    double *y = nadir_arena_alloc(insight->arena, double, NADIR_CHANGE_BINS);
    for (int bin = 0; bin < NADIR_CHANGE_BINS; bin++) {
        x[bin] = (bin + 0.5) * histogram->top / NADIR_CHANGE_BINS;
        y[bin] = log10(1 + histogram->counts[bin]);
    }
    const double threshold = threshold_of(stage, histogram);
    const NadirCurve curve = {.x = x, .y = y, .count = NADIR_CHANGE_BINS};
    insight->plot =
        (NadirPlot){.x_title = _("Magnitude"),
                    .y_title = _("Pixel count (log₁₀)"),
                    .curves = nadir_arena_copy(insight->arena, &curve, sizeof curve),
                    .curve_count = 1,
                    .is_histogram = TRUE,
                    .marked_x = nadir_arena_copy(insight->arena, &threshold, sizeof threshold)};
    insight->summary =
        nadir_arena_printf(insight->arena, _("Automatic threshold: %.3g"), histogram->threshold);
    insight->parameter = "threshold";
    insight->slider_maximum = fmax(histogram->top, 1.5 * histogram->threshold);
    insight->automatic_value = histogram->threshold;
    if (method_of(stage) == BY_DIFFERENCE)
        insight->slider_unit = nadir_arena_string(insight->arena, unit_of_difference(stage));
    return TRUE;
}

const NadirModule nadir_module_change = {
    .name = "change",
    .title = N_("Change detection"),
    .help = N_("Maps what has changed from the first scene given to the second."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--method difference --band 4 --threshold 5.5",
                                      "--iterations 2 --threshold 3", "--method classes", NULL},
    .effect = NADIR_EFFECT_JOINS,
    .build = build_change,
    .report = report,
    .explain = explain,
    .tabulate = tabulate,
    .takes_scenes = TRUE,
};
