/* Joins scenes on the first one's grid, after Popov, Soifer, Tarakanov and Fursov. */
#include "base/json.h"
#include "engine/analysis.h"
#include "methods/classes/legends.h"
#include "methods/registration/tie-insight.h"
#include "modules/mosaic/align.h"
#include "modules/mosaic/balance.h"
#include "modules/mosaic/mosaic-maths.h"

static const NadirChoice no_or_yes[] = {{"no", N_("No")}, {"yes", N_("Yes")}, {0}};

static const NadirParameter parameters[] = {
    {"align", N_("Align"), N_("Correct the scenes' positions by matching their overlaps"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "yes", .choices = no_or_yes},
    {"blend", N_("Blend"), N_("What an overlap shows"), .type = NADIR_PARAMETER_CHOICE,
     .default_value = "feather",
     .choices =
         (const NadirChoice[]){
             {"feather", N_("Feather")}, {"mean", N_("Mean")}, {"first", N_("First scene")}, {0}}},
    {"balance", N_("Colour balancing"), N_("Match the scenes' brightness in their overlaps"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "no", .choices = no_or_yes,
     .section = N_("Seams")},
    {"feather", N_("Feather"), N_("The distance over which a scene fades in"),
     .type = NADIR_PARAMETER_INTEGER, .default_value = "64", .unit = "px",
     .range = {1, NADIR_MAX_FEATHER}, .slider = {1, NADIR_MAX_FEATHER}, .only_with = "feather"},
    {"overlap", N_("Overlap"),
     N_("The columns that neighbours share, if they have no georeferencing"),
     .type = NADIR_PARAMETER_INTEGER, .unit = "px", .range = {0, NADIR_MAX_SIDE},
     .slider = {0, 256}, .section = N_("Seams")},
    NADIR_RESAMPLE_PARAMETER("lanczos", N_("Seams")),
    NADIR_WINDOW_PARAMETERS("20", "52"),
    {0},
};

typedef struct {
    const NadirLayout *layout;
    NadirAligner aligner;
    const NadirNode **balances; /* for each band, or NULL */
} Detail;

static NadirRect blend_input(const NadirNode *node, const void *analysis, int input, NadirRect area)
{
    NadirRect place = nadir_blend_places(node->settings)[input];
    const NadirBlending *blending = node->settings;
    if (!nadir_rects_touch(place, nadir_rect_grow(area, blending->feather)))
        return (NadirRect){0};
    NadirRect part =
        nadir_rect_intersect(place, nadir_rect_grow(area, nadir_blend_reach(blending, area)));
    return (NadirRect){part.x - place.x, part.y - place.y, part.width, part.height};
}

/* All of the output that a piece can reach, at the build's level. It is never empty. */
static NadirRect find_place(const NadirBuild *build, const Detail *detail, int piece)
{
    int reach = piece > 0 && detail->aligner.node != NULL ? detail->aligner.reach : 0;
    NadirRect place =
        nadir_rect_intersect(nadir_rect_grow(detail->layout->pieces[piece].extent, reach),
                             nadir_grid_bounds(&detail->layout->grid));
    if (nadir_rect_is_empty(place))
        return (NadirRect){0, 0, 1, 1};
    return nadir_rect_between(place.x >> build->level, place.y >> build->level,
                              nadir_level_size(nadir_rect_right(place), build->level),
                              nadir_level_size(nadir_rect_bottom(place), build->level));
}

static NadirSignal build_band(const NadirBuild *build, const Detail *detail,
                              const NadirImage *output, int band)
{
    static const NadirOperation blend = {.name = "mosaic-blend", .exact_area = blend_input};
    const int count = detail->layout->piece_count;
    const gboolean is_classes = output->bands[band].legend != NULL;
    size_t size = sizeof(NadirBlending) + count * sizeof(NadirRect);
    g_autofree NadirBlending *blending = g_malloc0(size);
    blending->method = is_classes ? NADIR_BLEND_FIRST : nadir_build_choice(build, "blend");
    blending->count = count;
    if (blending->method == NADIR_BLEND_FEATHER)
        blending->feather =
            nadir_level_size((int)nadir_build_number(build, "feather"), build->level);

    g_autofree NadirSignal *inputs = g_new(NadirSignal, count);
    NadirRect *places = (NadirRect *)nadir_blend_places(blending);
    for (int i = 0; i < count; i++) {
        places[i] = find_place(build, detail, i);
        inputs[i] =
            nadir_build_piece(build, detail->layout, i, band, places[i], detail->aligner.node);
    }
    NadirNode blend_node = {.operation = &blend,
                            .inputs = inputs,
                            .input_count = count,
                            .analysis = detail->balances[band],
                            .settings = blending,
                            .settings_size = size,
                            .encoding = nadir_codes_encoding(&output->bands[band], inputs, count),
                            .width = output->grid.width,
                            .height = output->grid.height};
    return nadir_build_node(build, blend_node);
}

static const Detail *build_detail(const NadirBuild *build, const NadirImage *input, GError **error)
{
    Detail *detail = nadir_arena_alloc(build->arena, Detail, 1);
    const NadirLayout *layout = nadir_build_layout(build, error);
    if (layout == NULL)
        return NULL;
    detail->layout = layout;
    if (nadir_build_choice(build, "align")) {
        if (!nadir_build_aligner(build, layout, &detail->aligner, error))
            return NULL;
        if (detail->aligner.node == NULL && layout->overlap_count > 0)
            nadir_build_note(build, _("The overlaps are too narrow to match, so the scenes are "
                                      "joined without alignment."));
    }
    gboolean balances = nadir_build_choice(build, "balance");
    if (balances && layout->overlap_count == 0)
        nadir_build_note(build, _("The scenes do not overlap, so they cannot be balanced."));
    detail->balances = nadir_arena_alloc(build->arena, const NadirNode *, input->band_count);
    for (int i = 0; balances && layout->overlap_count > 0 && i < input->band_count; i++)
        if (layout->pieces[0].image->bands[i].legend == NULL)
            detail->balances[i] = nadir_build_balance(build, layout, i, detail->aligner.node);
    return detail;
}

static const Detail *preview_detail(const NadirBuild *build, GError **error)
{
    Detail *detail = nadir_arena_copy(build->arena, build->exact->detail, sizeof *detail);
    detail->layout = nadir_build_preview_layout(build, detail->layout, error);
    return detail->layout != NULL ? detail : NULL;
}

static const NadirImage *build_mosaic(NadirBuild *build, const NadirImage *input, GError **error)
{
    if (build->scene_count == 1) {
        nadir_build_note(build, _("There is nothing to join: give two scenes or more."));
        return input;
    }
    const Detail *detail =
        build->exact != NULL ? preview_detail(build, error) : build_detail(build, input, error);
    if (detail == NULL)
        return NULL;
    build->detail = detail;

    NadirImage *output = nadir_image_copy(build->arena, detail->layout->pieces[0].image);
    output->grid = nadir_grid_at_level(&detail->layout->grid, build->level);
    output->side_band_count = 0;
    for (int i = 0; i < output->band_count; i++) {
        output->signals[i] = build_band(build, detail, output, i);
        output->bands[i].has_nodata = TRUE;
        output->bands[i].grid = NULL;
    }
    return output;
}

typedef struct {
    NadirPosition mean;
    double range; /* the furthest that it strays from the mean */
} Offset;

static Offset summarise_offset(const NadirWarp *warps, int piece)
{
    Offset offset = {0};
    if (warps == NULL)
        return offset;
    const NadirDrift *drift = &warps[piece].drift;
    for (int i = 0; i < drift->knot_count; i++) {
        offset.mean.x += drift->dx[i] / (double)drift->knot_count;
        offset.mean.y += drift->dy[i] / (double)drift->knot_count;
    }
    for (int i = 0; i < drift->knot_count; i++)
        offset.range =
            MAX(offset.range, hypot(drift->dx[i] - offset.mean.x, drift->dy[i] - offset.mean.y));
    return offset;
}

/* NULL if the seam was matched. */
static char *describe_failure(const NadirSeam *seam, const NadirSeamOutcome *outcome)
{
    if (outcome->fit.model != NADIR_MODEL_NONE)
        return NULL;
    g_autofree char *reason = nadir_fit_explain_failure(&outcome->fit, outcome->ties);
    return g_strdup_printf(_("The overlap of scenes %d and %d could not be matched. %s"),
                           seam->pieces[0] + 1, seam->pieces[1] + 1, reason);
}

static gboolean report_balance(const NadirStage *stage, NadirRun *run, int piece, JsonObject *entry,
                               GError **error)
{
    const Detail *detail = stage->detail;
    if (detail->balances[0] == NULL)
        return TRUE;
    JsonArray *gains = json_array_new();
    JsonArray *offsets = json_array_new();
    json_object_set_array_member(entry, "gains", gains);
    json_object_set_array_member(entry, "offsets", offsets);
    for (int band = 0; band < stage->output->band_count; band++) {
        const NadirNode *node = detail->balances[band];
        const void *balances = node != NULL ? nadir_run_analyse(run, node, error) : NULL;
        if (node != NULL && balances == NULL)
            return FALSE;
        json_array_add_double_element(gains, nadir_balance_of(balances, piece).gain);
        json_array_add_double_element(offsets, nadir_balance_of(balances, piece).offset);
    }
    return TRUE;
}

static JsonArray *report_seams(const NadirStage *stage, const NadirSeamOutcome *outcomes)
{
    const NadirAligner *aligner = &((const Detail *)stage->detail)->aligner;
    JsonArray *seams = json_array_new();
    for (int i = 0; i < aligner->seam_count; i++) {
        JsonObject *entry = json_object_new();
        json_array_add_object_element(seams, entry);
        json_object_set_int_member(entry, "first", aligner->seams[i].pieces[0] + 1);
        json_object_set_int_member(entry, "second", aligner->seams[i].pieces[1] + 1);
        json_object_set_int_member(entry, "points", outcomes[i].fit.used);
        nadir_json_set_number(entry, "rms", outcomes[i].fit.rms);
        g_autofree char *failure = describe_failure(&aligner->seams[i], &outcomes[i]);
        if (failure != NULL)
            nadir_stage_note(stage, "%s", failure);
    }
    return seams;
}

static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    const Detail *detail = stage->detail;
    if (detail == NULL)
        return TRUE;
    const NadirAligner *aligner = &detail->aligner;
    g_autofree NadirSeamOutcome *outcomes = g_new0(NadirSeamOutcome, aligner->seam_count + 1);
    const NadirWarp *warps = NULL;
    if (aligner->node != NULL) {
        warps = nadir_aligner_run(aligner, run, outcomes, error);
        if (warps == NULL)
            return FALSE;
    }
    JsonArray *scenes = json_array_new();
    json_object_set_array_member(result, "scenes", scenes);
    json_object_set_array_member(result, "overlaps", report_seams(stage, outcomes));
    for (int i = 0; i < detail->layout->piece_count; i++) {
        JsonObject *entry = json_object_new();
        json_array_add_object_element(scenes, entry);
        NadirAffine to_mosaic = nadir_affine_invert(detail->layout->pieces[i].map);
        Offset offset = summarise_offset(warps, i);
        json_object_set_int_member(entry, "scene", i + 1);
        json_object_set_double_member(entry, "x", to_mosaic.x[0]);
        json_object_set_double_member(entry, "y", to_mosaic.y[0]);
        json_object_set_double_member(entry, "dx", 0 - offset.mean.x);
        json_object_set_double_member(entry, "dy", 0 - offset.mean.y);
        json_object_set_double_member(entry, "drift", offset.range);
        if (!report_balance(stage, run, i, entry, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                        GError **error)
{
    const Detail *detail = stage->detail;
    if (detail == NULL || detail->aligner.node == NULL)
        return TRUE;
    const NadirAligner *aligner = &detail->aligner;
    g_autofree NadirSeamOutcome *outcomes = g_new(NadirSeamOutcome, aligner->seam_count);
    const NadirWarp *warps = nadir_aligner_run(aligner, run, outcomes, error);
    if (warps == NULL)
        return FALSE;

    g_autoptr(GString) summary = g_string_new(NULL);
    for (int i = 1; i < detail->layout->piece_count; i++) {
        Offset offset = summarise_offset(warps, i);
        g_string_append_printf(summary, _("Scene %d: moved by %.2f, %.2f px, drift %.2f px\n"),
                               i + 1, 0 - offset.mean.x, 0 - offset.mean.y, offset.range);
    }
    g_autofree NadirTieSet *sets = g_new(NadirTieSet, aligner->seam_count);
    for (int i = 0; i < aligner->seam_count; i++) {
        const NadirSeam *seam = &aligner->seams[i];
        const char *name =
            nadir_arena_printf(insight->arena, "%d+%d", seam->pieces[0] + 1, seam->pieces[1] + 1);
        sets[i] = (NadirTieSet){.column = "scenes",
                                .name = name,
                                .ties = outcomes[i].ties,
                                .accepted = outcomes[i].accepted,
                                .x = seam->x,
                                .y = seam->y,
                                .to_other = warps[seam->pieces[1]].map};
        g_autofree char *failure = describe_failure(seam, &outcomes[i]);
        if (failure != NULL)
            g_string_append(summary, failure);
        else
            g_string_append_printf(summary, _("%s: %d of %d points, RMS %.3f px"), name,
                                   outcomes[i].fit.used, outcomes[i].ties->count,
                                   outcomes[i].fit.rms);
        g_string_append_c(summary, '\n');
    }
    insight->summary = nadir_arena_string(insight->arena, g_strchomp(summary->str));
    nadir_insight_show_ties(insight, sets, aligner->seam_count,
                            nadir_step_get(stage->step, "threshold")->numbers[0]);
    return TRUE;
}

const NadirModule nadir_module_mosaic = {
    .name = "mosaic",
    .title = N_("Mosaic"),
    .help = N_("Joins all the scenes given on the first one's grid, aligned to a fraction of a "
               "pixel."),
    .parameters = (const NadirParameter *const[]){parameters, nadir_matching_parameters, NULL},
    .examples = (const char *const[]){"--balance yes", "--align no --blend mean", NULL},
    .effect = NADIR_EFFECT_JOINS,
    .build = build_mosaic,
    .report = report,
    .explain = explain,
    .has_points = TRUE,
    .takes_scenes = TRUE,
};
