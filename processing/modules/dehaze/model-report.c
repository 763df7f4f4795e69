/* Tells which atmosphere the model used, in the report and in the window. */
#include "base/json-rows.h"
#include "base/json.h"
#include "engine/analysis.h"
#include "methods/topography/dem-coverage.h"
#include "modules/dehaze/methods.h"
#include "modules/dehaze/solution.h"

static const char *const source_words[] = {
    [NADIR_AEROSOL_GIVEN] = "given",
    [NADIR_AEROSOL_ASSUMED] = "default",
    [NADIR_AEROSOL_MEASURED] = "dark-vegetation",
    [NADIR_AEROSOL_LOWER_LIMIT] = "lower-limit",
    [NADIR_AEROSOL_UPPER_LIMIT] = "upper-limit",
};

static const char *describe_aerosol(NadirArena *arena, const NadirNode *node,
                                    const NadirDehazeSolution *solution)
{
    const double aerosol = solution->aerosol;
    switch (solution->aerosol_source) {
    case NADIR_AEROSOL_GIVEN:
        return nadir_arena_printf(arena, _("Aerosol optical depth %.3f, as given."), aerosol);
    case NADIR_AEROSOL_MEASURED:
        return nadir_arena_printf(
            arena, _("Aerosol optical depth %.3f, from dark vegetation on %.1f %% of the scene."),
            aerosol, 100 * solution->vegetation_share);
    case NADIR_AEROSOL_LOWER_LIMIT:
        return nadir_arena_printf(arena,
                                  _("Aerosol optical depth %.2f, the lower limit: dark vegetation "
                                    "shows no haze. On high ground, give the height."),
                                  aerosol);
    case NADIR_AEROSOL_UPPER_LIMIT:
        return nadir_arena_printf(arena,
                                  _("Aerosol optical depth %.0f, the upper limit. Check the "
                                    "scene's calibration, or give the aerosol."),
                                  aerosol);
    default:
        break;
    }
    if (node->analysis == NULL)
        return nadir_arena_printf(arena,
                                  _("Aerosol optical depth %.1f, assumed: finding it needs blue, "
                                    "red, near-infrared and 2.2 µm bands."),
                                  aerosol);
    return nadir_arena_printf(
        arena, _("Aerosol optical depth %.1f, assumed: the scene has no dark vegetation."),
        aerosol);
}

/* Also warns of an aerosol that the scene did not give. */
static const NadirDehazeSolution *get_solution(const NadirStage *stage, const NadirNode *node,
                                               NadirRun *run, GError **error)
{
    const NadirDehazeSolution *solution = nadir_run_analyse(run, node, error);
    if (solution == NULL)
        return NULL;
    const gboolean may_lack_height = solution->aerosol_source == NADIR_AEROSOL_LOWER_LIMIT &&
                                     nadir_dehaze_problem_of(node)->atmosphere.height_m == 0;
    if (may_lack_height || solution->aerosol_source == NADIR_AEROSOL_ASSUMED ||
        solution->aerosol_source == NADIR_AEROSOL_UPPER_LIMIT) {
        g_autoptr(NadirArena) arena = nadir_arena_new();
        nadir_stage_note(stage, "%s", describe_aerosol(arena, node, solution));
    }
    return solution;
}

static const NadirNode *first_solution(const NadirStage *stage)
{
    const NadirNode **solutions = ((const NadirDehazeModel *)stage->detail)->solutions;
    while (*solutions == NULL)
        solutions++;
    return *solutions;
}

gboolean nadir_dehaze_model_check(const NadirStage *stage, NadirRun *run, GError **error)
{
    const NadirDehazeModel *model = stage->detail;
    if (model->dem_coverage == NULL)
        return TRUE;
    const double *share = nadir_run_analyse(run, model->dem_coverage, error);
    return share != NULL && nadir_check_dem_coverage(*share, stage->notes, error);
}

static gboolean report_band(const NadirStage *stage, int band, NadirRun *run, JsonArray *bands,
                            GError **error)
{
    const NadirNode *node = stage->output->signals[band].node;
    const NadirDehazeSolution *solution = get_solution(stage, node->analysis, run, error);
    if (solution == NULL)
        return FALSE;
    const NadirOpticsByHeight *by_height = &solution->bands[*(const int *)node->settings];
    const NadirPixelOptics optics = nadir_optics_at_height(by_height, 0);
    JsonObject *entry = nadir_rows_add(bands);
    nadir_json_set_string(entry, "name", stage->output->bands[band].name);
    nadir_json_set_number(entry, "aerosol", solution->aerosol);
    nadir_json_set_number(entry, "haze", optics.path);
    nadir_json_set_number(entry, "transmittance", optics.transmittance);
    nadir_json_set_number(entry, "spherical_albedo", optics.spherical_albedo);
    return TRUE;
}

gboolean nadir_dehaze_model_report(const NadirStage *stage, NadirRun *run, JsonObject *result,
                                   GError **error)
{
    const NadirNode *node = first_solution(stage);
    const NadirDehazeSolution *solution = get_solution(stage, node, run, error);
    if (solution == NULL)
        return FALSE;
    nadir_json_set_number(result, "aerosol", solution->aerosol);
    nadir_json_set_string(result, "aerosol_source", source_words[solution->aerosol_source]);
    nadir_json_set_number(
        result, "water_vapour",
        nadir_atmosphere_water_vapour(&nadir_dehaze_problem_of(node)->atmosphere));

    const NadirDehazeModel *model = stage->detail;
    JsonArray *bands = nadir_json_add_list(result, "bands");
    for (int i = 0; i < stage->output->band_count; i++)
        if (model->solutions[i] != NULL && !report_band(stage, i, run, bands, error))
            return FALSE;
    return TRUE;
}

gboolean nadir_dehaze_model_explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                                    GError **error)
{
    const NadirNode *node = first_solution(stage);
    const NadirDehazeSolution *solution = get_solution(stage, node, run, error);
    if (solution == NULL)
        return FALSE;
    insight->summary = describe_aerosol(insight->arena, node, solution);
    insight->parameter = "aerosol";
    insight->automatic_value = solution->aerosol;
    return TRUE;
}
