#include "methods/spectra/components.h"

#include "base/json-rows.h"
#include "base/json.h"
#include "engine/analysis.h"

static GBytes *find_components(const NadirNode *node, NadirRun *run, GError **error)
{
    return nadir_weights_to_bytes(nadir_axes_components(nadir_run_result_of(run, node->analysis),
                                                        *(const int *)node->settings));
}

NadirComponents nadir_build_components(const NadirBuild *build, const NadirCube *cube,
                                       const NadirNode *axes)
{
    static const NadirOperation operation = {.name = "components", .analyse = find_components};
    const int wanted = (int)nadir_build_number(build, "components");
    const int count = MIN(wanted, cube->band_count);
    if (count < wanted)
        nadir_build_note(build, _("There are only %d good bands, and so as many components."),
                         count);
    const NadirNode *weights = nadir_node_new(
        build->arena,
        &(NadirNode){.operation = &operation, .analysis = axes, NADIR_SETTINGS(count)});
    return (NadirComponents){.cube = cube, .axes = axes, .weights = weights, .count = count};
}

const NadirImage *nadir_components_image(const NadirBuild *build, const NadirImage *input,
                                         const NadirComponents *components, const char *prefix)
{
    const int count = components->count;
    g_autofree const char **names = g_new(const char *, count);
    for (int i = 0; i < count; i++)
        names[i] = nadir_arena_printf(build->arena, "%s%d", prefix, i + 1);
    const NadirCube *cube = nadir_cube_for_build(build, input, components->cube);
    const NadirNode *node =
        nadir_weigh_node(build->arena, cube->signals, cube->band_count, components->weights, count,
                         NADIR_VALUES, build->position);
    return nadir_outputs_image(build, input, node, names, FALSE);
}

gboolean nadir_components_report(const NadirStage *stage, NadirRun *run, JsonObject *result,
                                 GError **error)
{
    const NadirComponents *components = stage->detail;
    const NadirAxes *axes = nadir_run_analyse(run, components->axes, error);
    if (axes == NULL)
        return FALSE;
    const NadirWeights *weights = nadir_run_analyse(run, components->weights, error);
    if (weights == NULL)
        return FALSE;
    if (axes->rank < components->count)
        nadir_stage_note(stage,
                         _("The covariance has rank %d, so later components hold only rounding."),
                         axes->rank);
    JsonArray *list = nadir_json_add_list(result, "components");
    for (int i = 0; i < components->count; i++) {
        JsonObject *entry = nadir_rows_add(list);
        nadir_json_set_number(entry, "variance", nadir_axes_variances(axes)[i]);
        json_object_set_array_member(
            entry, "loadings", nadir_cube_json(components->cube, nadir_weights_row(weights, i)));
    }
    json_object_set_array_member(result, "mean",
                                 nadir_cube_json(components->cube, nadir_weights_origin(weights)));
    return TRUE;
}
