/* Registers the bands of a scene to one of them, or a second scene to the first. */
#include "base/json.h"
#include "engine/analysis.h"
#include "methods/registration/fit.h"
#include "methods/registration/placement.h"
#include "methods/registration/tie-insight.h"
#include "methods/registration/warp.h"

static const NadirParameter parameters[] = {
    {"model", N_("Model"), N_("The polynomial that is fitted"), .type = NADIR_PARAMETER_CHOICE,
     .default_value = "affine",
     .choices = (const NadirChoice[]){{"shift", N_("Shift")}, {"affine", N_("Affine")}, {0}},
     .section = N_("Fit")},
    NADIR_RESAMPLE_PARAMETER("cubic", N_("Fit")),
    {"points", N_("Tie points"), N_("Match at each grid point, or at the best template near it"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "grid",
     .choices =
         (const NadirChoice[]){{"grid", N_("Grid")}, {"informative", N_("Informative")}, {0}},
     .section = N_("Matching")},
    NADIR_WINDOW_PARAMETERS("32", "64"),
    {"spacing", N_("Spacing"), N_("The distance between tie points; less in a small scene"),
     .type = NADIR_PARAMETER_INTEGER, .default_value = "64", .unit = "px", .range = {4, 2048},
     .slider = {16, 256}, .section = N_("Matching")},
    {"prior", N_("Initial transform"),
     N_("Where the reference's pixel (x, y) is expected: at X0 + XX·x + XY·y, Y0 + YX·x + YY·y"),
     .type = NADIR_PARAMETER_NUMBERS,
     .items = (const char *const[]){"X0", "XX", "XY", "Y0", "YX", "YY", NULL},
     .range = {-NADIR_MAX_SIDE, NADIR_MAX_SIDE}, .digits = 4, .section = N_("Matching")},
    {0},
};

/* The maps run from the reference's pixels to those of the other band. */
typedef struct {
    NadirAffine placed;    /* without registration */
    NadirAffine predicted; /* through which the other band is read for matching */
    double threshold;
    gint64 model;
} FitSettings;

/* The result of a fit node. */
typedef struct {
    NadirWarp warp;
    NadirFit fit;
    guint8 accepted[];
} Registration;

typedef struct {
    FitSettings fitting;
    const NadirImage *moving;
    const NadirNode **fits; /* for each band of `moving`, or NULL; a second scene shares one */
    int matched_band;       /* of a second scene, or -1 */
} Detail;

static GBytes *fit_points(const NadirNode *node, NadirRun *run, GError **error)
{
    const FitSettings *fitting = node->settings;
    const NadirTiePoints *ties = nadir_run_result_of(run, node->analysis);
    size_t size = sizeof(Registration) + ties->count;
    Registration *registration = g_malloc0(size);
    registration->fit = nadir_fit_points(ties, fitting->threshold, (NadirModel)fitting->model,
                                         registration->accepted);
    registration->warp.map = registration->fit.model == NADIR_MODEL_NONE
                                 ? fitting->placed
                                 : nadir_affine_chain(registration->fit.map, fitting->predicted);
    return g_bytes_new_take(registration, size);
}

/* Other thresholds often leave the map as it is, though not the rest of the registration. */
static GBytes *take_warp(const NadirNode *node, NadirRun *run, GError **error)
{
    const Registration *registration = nadir_run_result_of(run, node->analysis);
    return g_bytes_new(&registration->warp, sizeof registration->warp);
}

/* A second scene in another projection is brought to the first one's. */
static gboolean place_moving(const NadirBuild *build, const NadirGrid *fixed_grid, Detail *detail,
                             GError **error)
{
    const NadirGrid *other = &detail->moving->grid;
    NadirGrid target_grid = *other;
    detail->fitting.placed = nadir_affine_shift(0, 0);
    if (other != fixed_grid && fixed_grid->has_transform && other->has_transform &&
        !nadir_place_on_grid(fixed_grid, other, 2, &detail->fitting.placed, &target_grid, error))
        return FALSE;
    detail->moving =
        nadir_image_align(build->arena, detail->moving, &target_grid,
                          nadir_build_choice(build, "resample"), build->position, error);
    return detail->moving != NULL;
}

static gboolean read_fit_settings(const NadirBuild *build, const NadirGrid *fixed_grid,
                                  const NadirGrid *other, FitSettings *fitting, GError **error)
{
    fitting->threshold = nadir_build_number(build, "threshold");
    fitting->model = nadir_build_choice(build, "model");
    const NadirValue *prior = nadir_step_get(build->step, "prior");
    NadirAffine *predicted = &fitting->predicted;
    *predicted = fitting->placed;
    for (int i = 0; prior != NULL && i < 3; i++) {
        predicted->x[i] = prior->numbers[i];
        predicted->y[i] = prior->numbers[3 + i];
    }
    if (!nadir_map_is_usable(predicted))
        return nadir_fail(error, NADIR_ERROR_USAGE,
                          _("--prior gives positions, not offsets, and this one would collapse the "
                            "band. For a shift by 5, −3 write 5,1,0,-3,0,1."));
    if (nadir_affine_is_shift(predicted))
        *predicted = nadir_affine_shift(round(predicted->x[0]), round(predicted->y[0]));

    NadirRect extent = nadir_map_extent(predicted, other);
    if (!nadir_rect_is_empty(nadir_rect_intersect(extent, nadir_grid_bounds(fixed_grid))))
        return TRUE;
    return nadir_fail(error, NADIR_ERROR_SCENE, "%s",
                      prior != NULL ? _("With this --prior the bands do not overlap.")
                                    : _("The scenes do not overlap, so one cannot be registered to "
                                        "the other."));
}

static const NadirNode *build_fit(const NadirBuild *build, const Detail *detail,
                                  NadirMatching matching, NadirSignal reference, int band)
{
    static const NadirOperation fit = {.name = "coregister-fit", .analyse = fit_points};
    NadirWarpRequest request = {.area = nadir_node_bounds(reference.node),
                                .map = detail->fitting.predicted,
                                .method = NADIR_RESAMPLE_CUBIC};
    NadirSignal other = nadir_build_warp(build, detail->moving->signals[band], request);
    NadirRect zone =
        nadir_rect_intersect(request.area, nadir_map_extent(&request.map, &detail->moving->grid));
    NadirNode node = {.operation = &fit,
                      .analysis = nadir_build_tie_points(build, reference, other, zone, matching),
                      NADIR_SETTINGS(detail->fitting)};
    return nadir_build_node(build, node).node;
}

/* Without a counterpart, any band of the second scene is better than none. */
static int choose_band(const NadirImage *input, int reference, const NadirImage *second)
{
    return MAX(nadir_find_counterpart(input, reference, second), 0);
}

static const Detail *build_detail(const NadirBuild *build, const NadirImage *input, GError **error)
{
    if (build->scene_count > 2) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE,
                    _("It takes one scene or two, not %d. To register the bands of a product, give "
                      "its folder."),
                    build->scene_count);
        return NULL;
    }
    Detail *detail = nadir_arena_alloc(build->arena, Detail, 1);
    const NadirImage *moving = build->scene_count > 1 ? build->scenes[1] : input;
    detail->moving = moving;
    int reference = nadir_build_reference(build, input, 0, error);
    NadirMatching matching;
    if (reference < 0 || !nadir_build_matching(build, &matching, error) ||
        !place_moving(build, &input->grid, detail, error) ||
        !read_fit_settings(build, &input->grid, &detail->moving->grid, &detail->fitting, error))
        return NULL;
    matching.spacing = (int)nadir_build_number(build, "spacing");
    matching.is_informative = nadir_build_choice(build, "points") != 0;

    NadirSignal fixed = input->signals[reference];
    detail->fits = nadir_arena_alloc(build->arena, const NadirNode *, moving->band_count);
    if (build->scene_count > 1) {
        detail->matched_band = choose_band(input, reference, moving);
        const NadirNode *shared = build_fit(build, detail, matching, fixed, detail->matched_band);
        for (int i = 0; i < moving->band_count; i++)
            detail->fits[i] = shared;
        return detail;
    }
    detail->matched_band = -1;
    for (int i = 0; i < moving->band_count; i++)
        if (i != reference)
            detail->fits[i] = build_fit(build, detail, matching, fixed, i);
    if (input->band_count == 1)
        nadir_build_note(build, _("There is nothing to register: give a second band or scene."));
    return detail;
}

static const NadirNode *build_warp_of(const NadirBuild *build, const NadirNode *fit)
{
    static const NadirOperation operation = {.name = "coregister-warp", .analyse = take_warp};
    return nadir_build_node(build, (NadirNode){.operation = &operation, .analysis = fit}).node;
}

/* The quality band moves with its scene. Others lie on grids that the fit says nothing of. */
static void move_side_bands(const NadirBuild *build, const Detail *detail, const NadirImage *moving,
                            NadirImage *output)
{
    const NadirImage **sides = nadir_image_edit_side_bands(build->arena, output);
    for (int i = 0; i < output->side_band_count; i++) {
        NadirImage *side = nadir_image_copy(build->arena, sides[i]);
        sides[i] = side;
        if (!nadir_grid_matches(&side->grid, &moving->grid)) {
            side->skip_reason = _("Registration moves only the bands on the scene's own grid.");
            continue;
        }
        NadirWarpRequest request = {.area = nadir_grid_bounds(&output->grid),
                                    .map = detail->fitting.predicted,
                                    .analysis = build_warp_of(build, detail->fits[0]),
                                    .method = NADIR_RESAMPLE_NEAREST};
        side->signals[0] = nadir_build_warp(build, side->signals[0], request);
        side->bands->has_nodata = TRUE;
        side->grid = output->grid;
    }
}

static const NadirImage *build_coregister(NadirBuild *build, const NadirImage *input,
                                          GError **error)
{
    const Detail *detail =
        build->exact != NULL ? build->exact->detail : build_detail(build, input, error);
    if (detail == NULL)
        return NULL;
    build->detail = detail;

    NadirGrid target_grid = nadir_grid_at_level(&detail->moving->grid, build->level);
    const NadirImage *moving = detail->moving;
    if (build->level > 0)
        moving = nadir_image_align(build->arena, build->scenes[build->scene_count - 1],
                                   &target_grid, NADIR_RESAMPLE_BILINEAR, build->position, error);
    if (moving == NULL)
        return NULL;
    NadirImage *output = nadir_image_copy(build->arena, moving);
    output->grid = input->grid;
    for (int i = 0; i < output->band_count; i++) {
        if (detail->fits[i] == NULL)
            continue;
        NadirWarpRequest request = {.area = nadir_grid_bounds(&input->grid),
                                    .map = detail->fitting.predicted,
                                    .analysis = build_warp_of(build, detail->fits[i]),
                                    .method = nadir_build_choice(build, "resample"),
                                    .is_classes = output->bands[i].legend != NULL};
        output->signals[i] = nadir_build_warp(build, output->signals[i], request);
        output->bands[i].has_nodata = TRUE;
        output->bands[i].grid = NULL;
    }
    if (build->scene_count > 1)
        move_side_bands(build, detail, moving, output);
    return output;
}

/* The fit of a band, with its tie points. */
static const Registration *find_registration(const Detail *detail, int band, NadirRun *run,
                                             const NadirTiePoints **ties, GError **error)
{
    *ties = nadir_run_analyse(run, detail->fits[band]->analysis, error);
    return *ties != NULL ? nadir_run_analyse(run, detail->fits[band], error) : NULL;
}

static gboolean was_matched(const Detail *detail, int band)
{
    return detail->matched_band < 0 ? detail->fits[band] != NULL : band == detail->matched_band;
}

/* NULL if the fit is what was asked for. */
static char *describe_fallback(const Detail *detail, int band, const NadirFit *fit,
                               const NadirTiePoints *ties)
{
    const char *name = detail->moving->bands[band].name;
    if (fit->model == detail->fitting.model)
        return NULL;
    if (fit->model != NADIR_MODEL_NONE)
        return g_strdup_printf(_("Band %s got only a shift: its %d good tie points are too few, or "
                                 "too close together, for an affine fit."),
                               name, fit->used);
    g_autofree char *reason = nadir_fit_explain_failure(fit, ties);
    if (detail->matched_band >= 0)
        return g_strdup_printf(_("The second scene has no fit, and is left where it lies. %s"),
                               reason);
    return g_strdup_printf(_("Band %s has no fit, and is left as it is. %s"), name, reason);
}

static void set_polynomial(JsonObject *entry, const char *name, const double terms[3])
{
    JsonArray *array = json_array_new();
    for (int i = 0; i < 3; i++)
        json_array_add_double_element(array, terms[i]);
    json_object_set_array_member(entry, name, array);
}

static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    static const char *const model_names[] = {"shift", "affine", "none"};
    const Detail *detail = stage->detail;
    JsonArray *bands = json_array_new();
    json_object_set_array_member(result, "bands", bands);
    for (int i = 0; i < detail->moving->band_count; i++) {
        if (detail->fits[i] == NULL)
            continue;
        const NadirTiePoints *ties;
        const Registration *registration = find_registration(detail, i, run, &ties, error);
        if (registration == NULL)
            return FALSE;
        const NadirFit *fit = &registration->fit;
        JsonObject *entry = json_object_new();
        json_array_add_object_element(bands, entry);
        json_object_set_string_member(entry, "band", detail->moving->bands[i].name);
        set_polynomial(entry, "x", registration->warp.map.x);
        set_polynomial(entry, "y", registration->warp.map.y);
        json_object_set_int_member(entry, "points", fit->used);
        nadir_json_set_number(entry, "rms", fit->rms);
        json_object_set_int_member(entry, "passed", fit->passed);
        json_object_set_string_member(entry, "model", model_names[fit->model]);

        g_autofree char *warning = describe_fallback(detail, i, fit, ties);
        if (warning != NULL && was_matched(detail, i))
            nadir_stage_note(stage, "%s", warning);
    }
    return TRUE;
}

static void summarise(GString *summary, const Detail *detail, int band,
                      const Registration *registration, const NadirTiePoints *ties)
{
    const NadirFit *fit = &registration->fit;
    const NadirAffine *map = &registration->warp.map;
    g_autofree char *warning = describe_fallback(detail, band, fit, ties);
    if (warning != NULL)
        g_string_append_printf(summary, "%s\n", warning);
    if (fit->model == NADIR_MODEL_NONE)
        return;
    g_string_append_printf(summary, _("%s: %d of %d points, RMS %.3f px"),
                           detail->moving->bands[band].name, fit->used, ties->count, fit->rms);
    g_string_append_printf(summary, "\nx′ = %.3f %+.5f x %+.5f y\ny′ = %.3f %+.5f x %+.5f y\n",
                           map->x[0], map->x[1], map->x[2], map->y[0], map->y[1], map->y[2]);
}

static gboolean explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                        GError **error)
{
    const Detail *detail = stage->detail;
    g_autofree NadirTieSet *sets = g_new(NadirTieSet, detail->moving->band_count);
    g_autoptr(GString) summary = g_string_new(NULL);
    int count = 0;
    for (int i = 0; i < detail->moving->band_count; i++) {
        if (!was_matched(detail, i) ||
            (detail->matched_band < 0 && !nadir_insight_wants(insight, i)))
            continue;
        const NadirTiePoints *ties;
        const Registration *registration = find_registration(detail, i, run, &ties, error);
        if (registration == NULL)
            return FALSE;
        summarise(summary, detail, i, registration, ties);
        sets[count++] = (NadirTieSet){.column = "band",
                                      .name = detail->moving->bands[i].name,
                                      .ties = ties,
                                      .accepted = registration->accepted,
                                      .x = 0,
                                      .y = 0,
                                      .to_other = detail->fitting.predicted};
    }
    insight->summary = count > 0 ? nadir_arena_string(insight->arena, g_strchomp(summary->str))
                                 : _("Only the reference band is shown.");
    nadir_insight_show_ties(insight, sets, count, detail->fitting.threshold);
    return TRUE;
}

const NadirModule nadir_module_coregister = {
    .name = "coregister",
    .title = N_("Co-registration"),
    .help = N_("Aligns the bands to one of them, or a second scene to the first, to a fraction of "
               "a pixel."),
    .parameters = (const NadirParameter *const[]){nadir_matching_parameters, parameters, NULL},
    .examples = (const char *const[]){"--reference red",
                                      "--points informative --match gradient --model shift "
                                      "--window 21 --search 30 --resample lanczos",
                                      NULL},
    .build = build_coregister,
    .report = report,
    .explain = explain,
    .has_points = TRUE,
    .takes_scenes = TRUE,
};
