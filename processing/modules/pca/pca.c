/* Principal components of the covariance. */
#include "base/json.h"
#include "engine/analysis.h"
#include "methods/spectra/components.h"

static const NadirParameter parameters[] = {
    {"components", N_("Components"), N_("How many to keep, in order of falling variance"),
     .type = NADIR_PARAMETER_INTEGER, .default_value = "3", .range = {1, NADIR_MAX_BANDS},
     .slider = {1, 30}},
    {0},
};

static const NadirImage *build_pca(NadirBuild *build, const NadirImage *input, GError **error)
{
    NadirComponents *detail = nadir_arena_alloc(build->arena, NadirComponents, 1);
    if (build->exact != NULL) {
        *detail = *(const NadirComponents *)build->exact->detail;
    } else {
        const NadirCube *cube = nadir_cube_new(build, input, NADIR_CUBE_AS_IS, NULL, error);
        if (cube == NULL)
            return NULL;
        *detail = nadir_build_components(
            build, cube, nadir_axes_node(build->arena, cube, TRUE, build->position));
    }
    build->detail = detail;
    return nadir_components_image(build, input, detail, "PC");
}

/* Of the variance, in the components from `first` to before `end`. */
static double variance_share(const NadirAxes *axes, int first, int end)
{
    double part = 0;
    double total = 0;
    for (int i = 0; i < axes->band_count; i++) {
        if (i >= first && i < end)
            part += nadir_axes_variances(axes)[i];
        total += nadir_axes_variances(axes)[i];
    }
    return total > 0 ? part / total : 0;
}

static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    const NadirComponents *detail = stage->detail;
    const NadirAxes *axes = nadir_run_analyse(run, detail->axes, error);
    if (axes == NULL || !nadir_components_report(stage, run, result, error))
        return FALSE;
    JsonArray *components = json_object_get_array_member(result, "components");
    for (int i = 0; i < detail->count; i++)
        nadir_json_set_number(json_array_get_object_element(components, i), "share",
                              variance_share(axes, i, i + 1));
    return TRUE;
}

static gboolean explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                        GError **error)
{
    const NadirComponents *detail = stage->detail;
    const NadirAxes *axes = nadir_run_analyse(run, detail->axes, error);
    if (axes == NULL)
        return FALSE;

    int count = MIN(MAX((int)parameters->slider.maximum, detail->count), axes->band_count);
    double *numbers = nadir_arena_alloc(insight->arena, double, count);
    double *percentages = nadir_arena_alloc(insight->arena, double, count);
    for (int i = 0; i < count; i++) {
        numbers[i] = i + 1;
        percentages[i] = 100 * variance_share(axes, 0, i + 1);
    }
    NadirCurve curve = {.name = _("Variance kept"), .x = numbers, .y = percentages, .count = count};
    insight->plot = (NadirPlot){.x_title = _("Components"),
                                .y_title = _("Variance kept (%)"),
                                .curves = nadir_arena_copy(insight->arena, &curve, sizeof curve),
                                .curve_count = 1,
                                .marked_x = &numbers[detail->count - 1]};
    insight->summary = nadir_arena_printf(insight->arena, _("%.2f %% of the variance is kept"),
                                          percentages[detail->count - 1]);
    return TRUE;
}

const NadirModule nadir_module_pca = {
    .name = "pca",
    .title = N_("Principal components"),
    .help = N_("Transforms the bands into uncorrelated components, ordered by variance (PCA)."),
    .parameters = (const NadirParameter *const[]){parameters, nadir_cube_parameters, NULL},
    .examples = (const char *const[]){"--components 3", "--components 5 --exclude 1-2", NULL},
    .effect = NADIR_EFFECT_DERIVES,
    .follows_join = TRUE,
    .build = build_pca,
    .report = report,
    .explain = explain,
};
