#include "methods/classes/proximity.h"

#include "methods/classes/class-list.h"
#include "methods/classes/proximity-maths.h"
#include "methods/classes/target-bitmap.h"
#include "methods/topography/pixel-sides.h"

static const double max_pixels = 2e9;

const NadirParameter nadir_proximity_parameters[] = {
    {"classes", N_("Classes"),
     N_("By code or by name, such as water,3. Without it, all but class 0 and the background"),
     .type = NADIR_PARAMETER_TEXT, .load = nadir_class_list_load, .unload = nadir_class_list_free},
    {"nodata", N_("No data"), N_("Whether pixels without data get a result too"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "keep",
     .choices = (const NadirChoice[]){{"keep", N_("Keep")}, {"fill", N_("Fill")}, {0}}},
    {0},
};

static gboolean choose_listed(const GArray *items, const NadirLegend *legend, guint8 *is_target,
                              GError **error)
{
    for (guint item = 0; item < items->len; item++) {
        const NadirClassWord word = g_array_index(items, NadirClassItem, item).key;
        if (nadir_class_word_find(word, legend, error) < 0)
            return FALSE;
        for (int i = 0; i < legend->count; i++)
            if (nadir_class_word_matches(word, legend, i))
                is_target[legend->classes[i].code] = TRUE;
    }
    return TRUE;
}

static gboolean choose_classes(const NadirBuild *build, const NadirImage *map, guint8 *is_target,
                               GError **error)
{
    const NadirLegend *legend = nadir_image_legend(map);
    const NadirEncoding encoding = map->signals->node->encoding;
    const NadirValue *value = nadir_step_get(build->step, "classes");
    const GArray *items = value != NULL ? value->contents : NULL;
    if (items != NULL && items->len > 0) {
        if (!choose_listed(items, legend, is_target, error))
            return FALSE;
    } else {
        for (int i = 0; i < legend->count; i++) {
            const NadirClass *class = &legend->classes[i];
            is_target[class->code] =
                nadir_legend_original_code(legend, class->code) != 0 && !class->is_background;
        }
    }
    if (encoding.has_fill)
        is_target[encoding.fill] = FALSE;

    for (int i = 0; i < legend->count; i++) {
        const int code = legend->classes[i].code;
        if (!is_target[code] && !(encoding.has_fill && code == encoding.fill))
            return TRUE;
    }
    return nadir_build_choice(build, "nodata") != 0 ||
           nadir_fail(error, NADIR_ERROR_USAGE,
                      _("Every class of the map is chosen, so no pixel lies outside them. Choose "
                        "some with --classes, or add --nodata fill."));
}

static float count_columns_in_turn(const NadirGrid *grid)
{
    if (grid->projection == NULL || grid->transform[2] != 0 || grid->transform[4] != 0)
        return 0;
    return (float)(grid->projection->full_turn / fabs(grid->transform[1]));
}

static const NadirNode *build_analysis(NadirBuild *build, const NadirImage *map,
                                       gboolean keeps_codes, GError **error)
{
    if ((double)map->grid.width * map->grid.height > max_pixels) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("Distances take a map of at most 2 billion pixels. Clip it first."));
        return NULL;
    }
    NadirTargetSettings settings = {.keeps_codes = keeps_codes,
                                    .turn = count_columns_in_turn(&map->grid)};
    if (!choose_classes(build, map, settings.is_target, error) ||
        !nadir_build_row_sides(build, &map->grid, &settings.rows, error))
        return NULL;
    NadirNode node = {.operation = &nadir_find_targets,
                      .inputs = map->signals,
                      .input_count = 1,
                      NADIR_SETTINGS(settings)};
    const NadirNode *analysis = nadir_build_node(build, node).node;
    build->detail = analysis;
    return analysis;
}

gboolean nadir_build_distance(NadirBuild *build, const NadirImage *map, NadirSignal *metres,
                              GError **error)
{
    static const NadirOperation operation = {.name = "distance"};
    const NadirNode *analysis = build_analysis(build, map, FALSE, error);
    if (analysis == NULL)
        return FALSE;
    const NadirDistanceSettings settings = {.far = INFINITY,
                                            .fills_nodata = nadir_build_choice(build, "nodata")};
    *metres = nadir_build_node(build, (NadirNode){.operation = &operation,
                                                  .inputs = map->signals,
                                                  .input_count = 1,
                                                  .analysis = analysis,
                                                  NADIR_SETTINGS(settings),
                                                  .encoding = NADIR_VALUES});
    return TRUE;
}

static float square_of_chord(const NadirTargetSettings *targets, double metres)
{
    /* A pixel at exactly that distance lies within it, however its own is rounded. */
    const double slack = 1 + 1e-6;
    const double diameter = NADIR_EARTH_DIAMETER_METRES;
    if (targets->turn == 0)
        return (float)pow(metres * slack, 2);
    if (metres / diameter >= G_PI / 2)
        return INFINITY;
    return (float)pow(diameter * sin(metres / diameter) * slack, 2);
}

static double find_band_metres(const NadirRowSides *rows)
{
    double tallest = 0;
    for (int i = 0; i < rows->count; i++)
        tallest = fmax(tallest, rows->knots[i].down);
    return tallest * NADIR_DISTANCE_BAND;
}

gboolean nadir_build_buffer(NadirBuild *build, const NadirImage *map, double metres,
                            NadirSignal *codes, GError **error)
{
    static const NadirOperation operation = {.name = "buffer"};
    const NadirNode *analysis = build_analysis(build, map, TRUE, error);
    if (analysis == NULL)
        return FALSE;
    const NadirTargetSettings *targets = analysis->settings;
    const NadirDistanceSettings settings = {
        .reach = square_of_chord(targets, metres),
        .far = square_of_chord(targets, metres + find_band_metres(&targets->rows)),
        .fills_nodata = nadir_build_choice(build, "nodata")};
    *codes = nadir_build_node(build, (NadirNode){.operation = &operation,
                                                 .inputs = map->signals,
                                                 .input_count = 1,
                                                 .analysis = analysis,
                                                 NADIR_SETTINGS(settings),
                                                 .encoding = map->signals->node->encoding});
    return TRUE;
}

gboolean nadir_check_proximity(const NadirStage *stage, NadirRun *run, GError **error)
{
    const NadirTargetsHead *head = nadir_run_analyse(run, stage->detail, error);
    if (head == NULL)
        return FALSE;
    if (head->last_row < 0)
        nadir_stage_note(stage, _("No pixel has the chosen classes, so nothing is near them."));
    return TRUE;
}
