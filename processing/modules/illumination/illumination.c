/* Topographic correction: evens out the light on slopes that face towards the sun and away. */
#include "base/json-rows.h"
#include "base/json.h"
#include "engine/analysis.h"
#include "methods/radiometry/calibration.h"
#include "methods/statistics/regression.h"
#include "methods/topography/dem-coverage.h"
#include "methods/topography/incidence.h"
#include "modules/illumination/illumination-maths.h"

static const NadirParameter parameters[] = {
    {NADIR_DEM_PARAMETER},
    {0},
};

enum {
    MAX_SAMPLES = 1 << 20
};

static const NadirImage *build_illumination(NadirBuild *build, const NadirImage *input,
                                            GError **error)
{
    static const NadirOperation operation = {.name = "illumination"};
    NadirSun sun = {.elevation = input->acquisition.sun_elevation,
                    .azimuth = input->acquisition.sun_azimuth};
    const NadirImage *dem = nadir_build_dem(build, &input->grid, error);
    if (dem == NULL)
        return NULL;
    if (!(sun.elevation > 0) || isnan(sun.azimuth)) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("The scene gives no sun above the horizon. Add its MTL file, or begin with "
                      "“describe --sun-elevation X --sun-azimuth X”."));
        return NULL;
    }
    NadirSignal cosines;
    if (!nadir_build_incidence(build, dem, sun, 1, -1, &cosines, error))
        return NULL;

    float flat_cosine = (float)sin(sun.elevation * G_PI / 180);
    NadirSampling sampling = {.area = nadir_grid_bounds(&input->grid), .max_pixels = MAX_SAMPLES};
    NadirImage *output = nadir_image_copy(build->arena, input);
    for (int i = 0; i < input->band_count; i++) {
        if (!nadir_calibrate_if_known(build, output, i, error))
            return NULL;
        if (!nadir_band_is_reflective(&input->bands[i]))
            continue;
        NadirSignal inputs[] = {output->signals[i], cosines};
        NadirNode node = {.operation = &operation,
                          .inputs = inputs,
                          .input_count = 2,
                          .analysis = nadir_regression_node(build->arena, cosines, inputs[0],
                                                            sampling, build->position),
                          NADIR_SETTINGS(flat_cosine),
                          .encoding = NADIR_VALUES};
        output->signals[i] = nadir_build_node(build, node);
        output->bands[i].has_nodata = TRUE;
        output->bands[i].saturation = 0;
        output->bands[i].grid = NULL;
        if (build->detail == NULL)
            build->detail = nadir_regression_node(build->arena, inputs[0], inputs[0], sampling,
                                                  build->position);
    }
    return output;
}

/* `regression` is that of the first band, whose own pixels the stage's detail counts. */
static gboolean check_dem_coverage(const NadirStage *stage, NadirRun *run,
                                   const NadirRegression *regression, GPtrArray *notes,
                                   GError **error)
{
    const NadirRegression *all = nadir_run_analyse(run, stage->detail, error);
    if (all == NULL)
        return FALSE;
    return all->count == 0 ||
           nadir_check_dem_coverage(regression->count / all->count, notes, error);
}

static gboolean list_bands(const NadirStage *stage, NadirRun *run, JsonArray *bands,
                           GPtrArray *notes, GError **error)
{
    g_autoptr(GString) unchanged = g_string_new(NULL);
    for (int i = 0; i < stage->output->band_count; i++) {
        const NadirBand *band = &stage->input->bands[i];
        if (!nadir_band_is_reflective(band))
            continue;
        const NadirRegression *regression =
            nadir_run_analyse(run, stage->output->signals[i].node->analysis, error);
        if (regression == NULL || (json_array_get_length(bands) == 0 &&
                                   !check_dem_coverage(stage, run, regression, notes, error)))
            return FALSE;
        if (isnan(nadir_illumination_c(regression)))
            g_string_append_printf(unchanged, "%s%s", unchanged->len > 0 ? ", " : "", band->name);
        JsonObject *entry = nadir_rows_add(bands);
        nadir_json_set_string(entry, "name", band->name);
        nadir_json_set_number(entry, "c", nadir_illumination_c(regression));
        nadir_json_set_number(entry, "correlation",
                              regression->xy / sqrt(regression->xx * regression->yy));
    }
    if (unchanged->len > 0)
        nadir_notes_add(notes,
                        _("These bands are no brighter on sunny slopes, so they stay as they are: "
                          "%s. Check that the DEM fits the scene, and that clouds are masked."),
                        unchanged->str);
    return TRUE;
}

static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    return list_bands(stage, run, nadir_json_add_list(result, "bands"), stage->notes, error);
}

/* The window shows only the warnings. */
static gboolean explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                        GError **error)
{
    g_autoptr(JsonArray) bands = json_array_new();
    return list_bands(stage, run, bands, stage->notes, error);
}

const NadirModule nadir_module_illumination = {
    .name = "illumination",
    .title = N_("Topographic correction"),
    .help = N_("Corrects reflectance for the illumination of slopes, from a DEM."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--dem heights.tif", NULL},
    .build = build_illumination,
    .report = report,
    .explain = explain,
};
