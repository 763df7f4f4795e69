/* Finds the purest pixels of a cube, names them from a library, and maps the nearest of them. The
 * default search is ATDCA-GS, after Jiménez Corta 2019. */
#include "engine/analysis.h"
#include "methods/spectra/materials.h"
#include "methods/spectra/strongest.h"
#include "methods/spectra/weights.h"
#include "pipeline/class-report.h"

static const NadirParameter parameters[] = {
    {"method", N_("Method"),
     N_("gs is the quickest, osp takes the largest residual, and nfindr also finds dark materials"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "gs", .choices = nadir_search_choices},
    {NADIR_PURIFY_PARAMETER, .default_value = "no"},
    {"threshold", N_("Maximum angle"),
     N_("A pixel that is further from every target stays unclassified"),
     .type = NADIR_PARAMETER_NUMBER, .unit = "°", .range = {0, 180}, .slider = {1, 45},
     .digits = 1},
    {0},
};

static GBytes *find_directions(const NadirNode *node, NadirRun *run, GError **error)
{
    const double degrees = *(const double *)node->settings;
    NadirWeights *weights =
        nadir_weights_of_directions(NADIR_WEIGH_NEAREST, nadir_run_result_of(run, node->analysis));
    if (isfinite(degrees))
        weights->min_cosine = (float)cos(degrees * G_PI / 180);
    return nadir_weights_to_bytes(weights);
}

static const NadirImage *build_targets(NadirBuild *build, const NadirImage *input, GError **error)
{
    static const NadirOperation directions = {.name = "nearest-target", .analyse = find_directions};
    NadirSpectraSource *source = nadir_arena_alloc(build->arena, NadirSpectraSource, 1);
    if (build->exact != NULL)
        *source = *(const NadirSpectraSource *)build->exact->detail;
    else if (!nadir_build_materials(build, input, nadir_build_choice(build, "method"), source,
                                    error))
        return NULL;
    build->detail = source;
    const NadirCube *cube = nadir_cube_for_build(build, input, source->cube);
    const NadirValue *threshold = nadir_step_get(build->step, "threshold");
    const double degrees = threshold != NULL ? threshold->numbers[0] : INFINITY;
    const NadirNode *weights =
        nadir_node_new(build->arena, &(NadirNode){.operation = &directions,
                                                  .analysis = source->spectra,
                                                  NADIR_SETTINGS(degrees)});
    const NadirNode *classes = nadir_weigh_node(build->arena, cube->signals, cube->band_count,
                                                weights, 1, NADIR_CLASSES, build->position);
    return nadir_class_map_new(build, input, "targets",
                               nadir_materials_legend(build->arena,
                                                      threshold != NULL ? N_("unclassified") : NULL,
                                                      source->names, source->count),
                               nadir_node_output(classes, 0));
}

static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    return nadir_report_materials(stage, stage->detail, run, result, error);
}

static gboolean explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                        GError **error)
{
    return nadir_explain_materials(stage, stage->detail, run, insight, error);
}

const NadirModule nadir_module_targets = {
    .name = "targets",
    .title = N_("Targets"),
    .help = N_("Extracts endmembers, names them from a spectral library, and gives each pixel the "
               "number of the one at the smallest spectral angle."),
    .parameters =
        (const NadirParameter *const[]){parameters, nadir_search_parameters,
                                        nadir_material_parameters, nadir_range_parameters,
                                        nadir_only_parameters, nadir_cube_parameters, NULL},
    .examples = (const char *const[]){"--count 4",
                                      "--count 3 --method osp --library library.csv --add 100,3",
                                      "--count 3 --method nfindr --refine 5 --threshold 10", NULL},
    .effect = NADIR_EFFECT_CLASSIFIES,
    .family = "materials",
    .build = build_targets,
    .report = report,
    .explain = explain,
    .has_points = TRUE,
};
