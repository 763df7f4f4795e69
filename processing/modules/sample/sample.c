/* Random points in each class, to be labelled for `accuracy`. */
#include "base/json-rows.h"
#include "base/json.h"
#include "methods/classes/codes.h"
#include "methods/learning/random.h"
#include "methods/learning/strata.h"

static const NadirParameter parameters[] = {
    {"count", N_("Sample size"), N_("The approximate number of points"),
     .type = NADIR_PARAMETER_INTEGER, .default_value = "200", .range = {2, 20000},
     .slider = {20, 1000}},
    {"exclude", N_("Exclusion areas"),
     N_("Features in which no point falls, such as the training areas. Those of an earlier "
        "“classify” step are always avoided"),
     .type = NADIR_PARAMETER_FEATURES},
    {NADIR_SEED_PARAMETER},
    {0},
};

static const NadirImage *build_sample(NadirBuild *build, const NadirImage *input, GError **error)
{
    if (build->exact != NULL)
        return input;
    const NadirImage *map = nadir_build_codes(build, input, error);
    if (map == NULL)
        return NULL;
    map = nadir_map_without_training(build->arena, map);
    if (nadir_step_get(build->step, "exclude") != NULL) {
        const NadirShapes *shapes;
        if (nadir_build_features(build, "exclude", &input->grid, &shapes, error) == NULL)
            return NULL;
        map = nadir_map_without_shapes(build->arena, map, shapes);
    }
    build->detail = map;
    return input;
}

static gboolean explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                        GError **error)
{
    const NadirImage *map = stage->detail;
    g_autoptr(GArray) points = nadir_draw_stratified(
        run, *map->signals, (int)nadir_step_get(stage->step, "count")->numbers[0],
        (int)nadir_step_get(stage->step, "seed")->numbers[0], error);
    if (points == NULL)
        return FALSE;
    NadirMark *marks = nadir_arena_alloc(insight->arena, NadirMark, points->len + 1);
    insight->marks = marks;
    insight->mark_count = (int)points->len;
    insight->points = nadir_rows_new(insight->arena);
    for (guint i = 0; i < points->len; i++) {
        const NadirStratifiedPoint *point = &g_array_index(points, NadirStratifiedPoint, i);
        marks[i] = (NadirMark){.kind = NADIR_MARK_POINT, .x = point->x, .y = point->y};
        JsonObject *row = nadir_rows_add(insight->points);
        json_object_set_int_member(row, "x", point->x);
        json_object_set_int_member(row, "y", point->y);
        json_object_set_int_member(
            row, "stratum", nadir_legend_original_code(nadir_image_legend(map), point->code));
        nadir_json_set_string(row, "class", "");
    }
    return TRUE;
}

const NadirModule nadir_module_sample = {
    .name = "sample",
    .title = N_("Stratified sample"),
    .help =
        N_("Draws random points in each class of a map, as a table. The map passes on unchanged."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--count 30", NULL},
    .example_input = "math --expr 'floor(nir / 60)'",
    .effect = NADIR_EFFECT_MEASURES,
    .takes_classes = TRUE,
    .build = build_sample,
    .explain = explain,
    .has_points = TRUE,
};
