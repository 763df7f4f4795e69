/* Classes of brightness temperature. */
#include "base/number.h"
#include "engine/analysis.h"
#include "methods/radiometry/calibration.h"
#include "methods/radiometry/temperature.h"
#include "methods/statistics/quantile.h"
#include "methods/statistics/regression.h"
#include "modules/thermal/thermal-maths.h"
#include "pipeline/class-report.h"

static const NadirParameter parameters[] = {
    {"start", N_("Coldest class below"), N_("The threshold between classes 1 and 2"),
     .type = NADIR_PARAMETER_NUMBER, .default_value = "-5", .may_be_automatic = TRUE, .unit = "°C",
     .range = {-273, 1000}, .slider = {-50, 40}, .digits = 1},
    {"step", N_("Class width"), N_("The width of classes 2 to 8"), .type = NADIR_PARAMETER_NUMBER,
     .default_value = "5", .may_be_automatic = TRUE, .unit = "°C", .range = {0.01, 200},
     .slider = {0.5, 15}, .digits = 1},
    {0},
};

/* In °C; NaN where it is to follow the scene. */
typedef struct {
    double start, step;
} Scale;

typedef struct {
    NadirThermalThresholds thresholds; /* first, for the kernel */
    Scale scale;
} Fitted;

static Fitted place_thresholds(Scale scale)
{
    Fitted fitted = {.scale = scale};
    for (int i = 0; i < NADIR_THERMAL_CLASSES - 1; i++)
        fitted.thresholds.kelvin[i] = (float)(NADIR_ZERO_CELSIUS + scale.start + i * scale.step);
    return fitted;
}

/* Round thresholds that span the middle nine tenths of a sample. */
static GBytes *fit_scale(const NadirNode *node, NadirRun *run, GError **error)
{
    static const double steps[] = {0.2, 0.5, 1, 2, 3, 4, 5, 10, 20};
    size_t length;
    size_t count = 0;
    g_autofree float *kelvin = nadir_sample_evenly(
        run, node->inputs, 1,
        (NadirSampling){.area = nadir_node_bounds(node), .max_pixels = 1 << 16, .side = 32},
        &length, error);
    if (kelvin == NULL)
        return NULL;
    for (size_t i = 0; i < length; i++)
        if (isfinite(kelvin[i]))
            kelvin[count++] = kelvin[i];
    const double low = count > 0 ? nadir_quantile_of(kelvin, count, 0.05) - NADIR_ZERO_CELSIUS : 0;
    const double high = count > 0 ? nadir_quantile_of(kelvin, count, 0.95) - NADIR_ZERO_CELSIUS : 0;
    const double inner_classes = NADIR_THERMAL_CLASSES - 2;
    guint size = 0;
    while (size + 1 < G_N_ELEMENTS(steps) && steps[size] * (inner_classes + 1) < high - low)
        size++;
    Scale scale = *(const Scale *)node->settings;
    if (isnan(scale.step))
        scale.step = steps[size];
    if (isnan(scale.start))
        scale.start = round((low + high) / 2 / scale.step - inner_classes / 2) * scale.step;
    const Fitted fitted = place_thresholds(scale);
    return g_bytes_new(&fitted, sizeof fitted);
}

static NadirNumberText threshold_text(double celsius)
{
    return nadir_number_text(round(celsius * 1e4) / 1e4 + 0.0);
}

/* The names hold no words, so they need no translation. */
static const NadirLegend *new_legend(NadirArena *arena, double start, double step)
{
    static const guint32 cold_to_warm[NADIR_THERMAL_CLASSES] = {
        0x2b2f8c, 0x3b6fbf, 0x62a9d8, 0xa9dbe6, 0xf7f4bd, 0xfbcf73, 0xf6964a, 0xe0502f, 0x9e1426};
    NadirClass *classes = nadir_arena_alloc(arena, NadirClass, NADIR_THERMAL_CLASSES);
    for (int i = 0; i < NADIR_THERMAL_CLASSES; i++) {
        NadirNumberText from = threshold_text(start + (i - 1) * step);
        NadirNumberText to = threshold_text(start + i * step);
        classes[i] = (NadirClass){.code = i + 1, .rgb = cold_to_warm[i]};
        if (isnan(start + step))
            classes[i].name = "…";
        else if (i == 0)
            classes[i].name = nadir_arena_printf(arena, "< %s °C", to.text);
        else if (i == NADIR_THERMAL_CLASSES - 1)
            classes[i].name = nadir_arena_printf(arena, "≥ %s °C", from.text);
        else
            classes[i].name = nadir_arena_printf(arena, "%s … %s °C", from.text, to.text);
    }
    return nadir_arena_copy(arena, &(NadirLegend){classes, NADIR_THERMAL_CLASSES},
                            sizeof(NadirLegend));
}

static const NadirImage *build_thermal(NadirBuild *build, const NadirImage *input, GError **error)
{
    static const NadirOperation operation = {.name = "thermal"};
    static const NadirOperation fit = {.name = "thermal-scale", .analyse = fit_scale};
    NadirSignal kelvin;
    if (!nadir_calibrate_roles(build, input, (NadirRole[]){NADIR_ROLE_THERMAL}, 1, &kelvin, error))
        return NULL;

    const Scale given = {.start = nadir_build_number(build, "start"),
                         .step = nadir_build_number(build, "step")};
    const Fitted set = place_thresholds(given);
    const void *known = &set;
    const NadirNode *analysis = build->exact != NULL ? build->exact->detail : NULL;
    if (isnan(given.start + given.step) && analysis == NULL) {
        NadirNode fit_node = {
            .operation = &fit, .inputs = &kelvin, .input_count = 1, NADIR_SETTINGS(given)};
        analysis = nadir_build_node(build, fit_node).node;
        if (!nadir_build_analysis_result(build, analysis, &known, error))
            return NULL;
    }
    build->detail = analysis;
    const Scale scale = known != NULL ? ((const Fitted *)known)->scale : given;
    NadirNode node = {.operation = &operation,
                      .inputs = &kelvin,
                      .input_count = 1,
                      .analysis = analysis,
                      NADIR_SETTINGS(set.thresholds),
                      .encoding = NADIR_CLASSES};
    return nadir_class_map_new(build, input, "thermal",
                               new_legend(build->arena, scale.start, scale.step),
                               nadir_build_node(build, node));
}

static gboolean explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                        GError **error)
{
    const NadirNode *analysis = stage->detail;
    if (analysis == NULL)
        return TRUE;
    const Fitted *fitted = nadir_run_analyse(run, analysis, error);
    if (fitted == NULL)
        return FALSE;
    nadir_insight_set_analysis_result(insight, analysis->key, fitted, sizeof *fitted);
    insight->parameter = "start";
    insight->automatic_value = fitted->scale.start;
    return TRUE;
}

const NadirModule nadir_module_thermal = {
    .name = "thermal",
    .title = N_("Temperature classes"),
    .help = N_("Sorts the thermal band into nine classes, from cold to warm."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--start 0 --step 4", "--start auto --step auto", NULL},
    .effect = NADIR_EFFECT_CLASSIFIES,
    .build = build_thermal,
    .report = nadir_report_classes,
    .explain = explain,
};
