/* Judges a class map by features whose classes are known. */
#include "base/json-rows.h"
#include "base/json.h"
#include "methods/classes/codes.h"
#include "methods/learning/labels.h"
#include "methods/learning/strata.h"
#include "raster/areas.h"

static const NadirParameter parameters[] = {
    {"reference", N_("Reference"),
     N_("Polygons, or a sample of points, that the map was not trained on"),
     .type = NADIR_PARAMETER_FEATURES},
    {"label", N_("Classes in"), N_("The field that holds each feature's class"),
     .type = NADIR_PARAMETER_TEXT, .field_of = "reference"},
    {0},
};

typedef struct {
    const NadirImage *map;
    const NadirFeatures *features;
    NadirLabels *labels;
    gboolean are_points;
} Detail;

enum {
    MOST_ROWS = 512 /* the map's classes, and then the labels that are none of them */
};

typedef struct {
    NadirLegend legend;
    NadirConfusion confusion;
    int row_of_code[256], row_of_label[256];
    double shares[MOST_ROWS], hectares; /* of the mapped area, and all of that */
    gboolean has_estimates;
} Judgement;

static const NadirImage *build_accuracy(NadirBuild *build, const NadirImage *input, GError **error)
{
    if (build->exact != NULL)
        return input;
    Detail *detail = nadir_arena_copy(
        build->arena, &(Detail){nadir_build_codes(build, input, error), .are_points = TRUE},
        sizeof(Detail));
    build->detail = detail;
    const NadirShapes *shapes;
    detail->features = detail->map != NULL
                           ? nadir_build_features(build, "reference", &input->grid, &shapes, error)
                           : NULL;
    int field =
        detail->features != NULL
            ? nadir_labels_find_field(detail->features, nadir_build_text(build, "label"), error)
            : -1;
    detail->labels =
        field >= 0 ? nadir_labels_new(build->arena, detail->features, field, error) : NULL;
    if (detail->labels == NULL)
        return NULL;
    detail->labels->shapes = shapes;
    for (int i = 0; i < shapes->count; i++)
        detail->are_points = detail->are_points && shapes->at[i].ring_count == 0;
    return input;
}

/* By the class's name, or else as a code. A map without names has the codes that `classify` gives.
 */
static int find_code(const NadirLegend *legend, const NadirClass *label)
{
    g_autofree char *wanted = g_utf8_casefold(label->name, -1);
    gboolean has_names = FALSE;
    for (int i = 0; i < legend->count; i++) {
        g_autofree char *name =
            g_utf8_casefold(legend->classes[i].name != NULL ? legend->classes[i].name : "", -1);
        has_names = has_names || *name != '\0';
        if (g_str_equal(name, wanted))
            return legend->classes[i].code;
    }
    return nadir_label_code(label->name) >= 0 ? nadir_label_code(label->name)
           : has_names                        ? -1
                                              : label->code;
}

/* A row for each class that is on the map or in the reference. */
static void list_rows(const NadirStage *stage, NadirArena *arena, const NadirClassAreas *areas,
                      Judgement *judgement)
{
    const Detail *detail = stage->detail;
    const NadirLegend *legend = nadir_image_legend(detail->map), *labels = &detail->labels->legend;
    const NadirEncoding encoding = detail->map->signals->node->encoding;
    const char *names[256] = {0};
    int codes[256] = {0}, count = 0;
    for (int i = 0; i < labels->count; i++) {
        codes[i] = find_code(legend, &labels->classes[i]);
        if (codes[i] >= 0)
            names[codes[i]] = labels->classes[i].name;
    }
    NadirClass *rows = nadir_arena_alloc(arena, NadirClass, MOST_ROWS);
    double all = 0;
    for (int code = 0; code < 256; code++) {
        const NadirClass *class = nadir_legend_find(legend, code);
        if ((areas->pixels[code] == 0 && names[code] == NULL) ||
            (encoding.has_fill && code == encoding.fill))
            continue;
        const char *name = class != NULL && class->name != NULL && *class->name != '\0'
                               ? class->name
                               : names[code];
        judgement->shares[count] =
            isnan(areas->km2[code]) ? (double)areas->pixels[code] : areas->km2[code];
        all += judgement->shares[count];
        judgement->hectares += 100 * areas->km2[code];
        rows[count] =
            (NadirClass){code, name != NULL ? name : nadir_arena_printf(arena, "%d", code)};
        judgement->row_of_code[code] = count++;
    }
    for (int i = 0; i < count; i++)
        judgement->shares[i] /= all;
    for (int i = 0; i < labels->count; i++) {
        judgement->row_of_label[i] = codes[i] >= 0 ? judgement->row_of_code[codes[i]] : count;
        if (codes[i] >= 0)
            continue;
        rows[count++] = labels->classes[i];
        nadir_stage_note(stage,
                         _("The map has no class “%s”, so all of its pixels count as wrong."),
                         labels->classes[i].name);
    }
    judgement->legend = (NadirLegend){rows, count};
}

/* Points are a sample, in which each counts. The pixels of polygons count once. */
static GArray *list_pixels(const NadirStage *stage)
{
    const Detail *detail = stage->detail;
    gint64 disputed = 0;
    GArray *runs = detail->are_points ? g_array_new(FALSE, FALSE, sizeof(NadirLabelledRun))
                                      : nadir_labels_list_runs(detail->labels, &disputed);
    nadir_note_disputed(stage->notes, disputed);
    g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(NadirRunOfPixels));
    for (int i = 0; detail->are_points && i < detail->labels->shapes->count; i++) {
        const NadirShape *shape = &detail->labels->shapes->at[i];
        nadir_shape_list_runs(shape, shape->bounds, g_array_set_size(own, 0));
        for (guint j = 0; detail->labels->places[i] >= 0 && j < own->len; j++)
            g_array_append_val(runs,
                               ((NadirLabelledRun){g_array_index(own, NadirRunOfPixels, j), i}));
    }
    return runs;
}

static gboolean count_pairs(const NadirStage *stage, NadirRun *run, Judgement *judgement,
                            gint64 *counts, GError **error)
{
    const Detail *detail = stage->detail;
    g_autoptr(GArray) runs = list_pixels(stage);
    g_autofree NadirRunOfPixels *pixels = g_new(NadirRunOfPixels, runs->len + 1);
    for (guint i = 0; i < runs->len; i++)
        pixels[i] = g_array_index(runs, NadirLabelledRun, i).pixels;
    if (runs->len == 0)
        return nadir_fail(error, NADIR_ERROR_SCENE, _("No labelled feature lies on the map yet."));
    g_autofree float *codes = nadir_gather(run, detail->map->signals, 1, pixels, runs->len, error);
    if (codes == NULL)
        return FALSE;
    const int stratum = nadir_features_find_field(detail->features, "stratum", NULL);
    double missing = 0;
    gboolean has_moved = FALSE;
    const float *code = codes;
    for (guint i = 0; i < runs->len; i++) {
        const int feature = g_array_index(runs, NadirLabelledRun, i).feature,
                  actual = judgement->row_of_label[detail->labels->places[feature]];
        has_moved |= stratum >= 0 &&
                     (float)nadir_label_code(
                         nadir_features_at(detail->features, feature)->values[stratum]) != *code;
        for (const float *end = code + pixels[i].length; code < end; code++) {
            if (isnan(*code))
                missing++;
            else
                counts[judgement->row_of_code[(int)*code] * judgement->legend.count + actual]++;
        }
    }
    if (missing > 0)
        nadir_stage_note(stage, _("Reference pixels where the map has no data are left out: %.0f."),
                         missing);
    if (has_moved)
        nadir_stage_note(stage, _("The map has changed since the sample was drawn, so no areas are "
                                  "estimated. Draw a new one."));
    judgement->has_estimates = detail->are_points && !has_moved;
    return TRUE;
}

static const Judgement *judge(const NadirStage *stage, NadirRun *run, NadirArena *arena,
                              GError **error)
{
    const Detail *detail = stage->detail;
    Judgement *judgement = nadir_arena_alloc(arena, Judgement, 1);
    NadirClassAreas areas;
    if (!nadir_measure_classes(run, detail->map, nadir_grid_bounds(&detail->map->grid), &areas,
                               error))
        return NULL;
    list_rows(stage, arena, &areas, judgement);
    gint64 *counts = nadir_arena_alloc(
        arena, gint64, (size_t)judgement->legend.count * judgement->legend.count + 1);
    judgement->confusion = (NadirConfusion){&judgement->legend, counts};
    if (!count_pairs(stage, run, judgement, counts, error))
        return NULL;
    if (detail->labels->unlabelled > 0)
        nadir_stage_note(stage, _("Features without a label are left out: %d."),
                         detail->labels->unlabelled);
    for (int i = 0; judgement->has_estimates && i < judgement->legend.count; i++)
        if (judgement->shares[i] > 0 && nadir_confusion_sum(judgement->confusion, i, -1) < 2)
            nadir_stage_note(stage,
                             _("Areas and their intervals need two points on the map's “%s”."),
                             judgement->legend.classes[i].name);
    return judgement;
}

static JsonArray *describe(const Judgement *judgement, JsonObject *result)
{
    const NadirConfusion confusion = judgement->confusion;
    JsonArray *classes = nadir_confusion_report(confusion, result);
    for (int i = 0; judgement->has_estimates && i < judgement->legend.count; i++) {
        JsonObject *entry = json_array_get_object_element(classes, i);
        NadirEstimate share = nadir_estimate_share(confusion, judgement->shares, i);
        double points = nadir_confusion_sum(confusion, i, -1),
               users = nadir_confusion_at(confusion, i, i) / points;
        nadir_json_set_number(entry, "users_interval", nadir_users_margin(confusion, i));
        nadir_json_set_number(entry, "estimated_producers",
                              judgement->shares[i] > 0 ? judgement->shares[i] * users / share.value
                                                       : 0);
        nadir_json_set_number(entry, "mapped_hectares", judgement->shares[i] * judgement->hectares);
        nadir_json_set_number(entry, "estimated_share", share.value);
        nadir_json_set_number(entry, "estimated_hectares", share.value * judgement->hectares);
        nadir_json_set_number(entry, "hectares_interval", share.margin * judgement->hectares);
    }
    if (judgement->has_estimates) {
        NadirEstimate overall = nadir_estimate_share(confusion, judgement->shares, -1);
        nadir_json_set_number(result, "estimated_overall", overall.value);
        nadir_json_set_number(result, "overall_interval", overall.margin);
    }
    return classes;
}

static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const Judgement *judgement = judge(stage, run, arena, error);
    return judgement != NULL && describe(judgement, result) != NULL;
}

/* A row for each class with its part of the matrix, and with the figures of the whole map. */
static const NadirResultTable *tabulate(const NadirStage *stage, NadirRun *run, NadirArena *arena,
                                        GError **error)
{
    static const char *const overall[] = {"overall", "kappa", "estimated_overall",
                                          "overall_interval"};
    const Judgement *judgement = judge(stage, run, arena, error);
    if (judgement == NULL)
        return NULL;
    g_autoptr(JsonObject) result = json_object_new();
    JsonArray *rows = describe(judgement, result);
    for (int i = 0; i < judgement->legend.count; i++) {
        JsonObject *row = json_array_get_object_element(rows, i);
        for (int j = 0; j < judgement->legend.count; j++)
            json_object_set_int_member(
                row, nadir_arena_printf(arena, "true %s", judgement->legend.classes[j].name),
                (gint64)nadir_confusion_at(judgement->confusion, i, j));
        for (guint j = 0; j < G_N_ELEMENTS(overall) && json_object_has_member(result, overall[j]);
             j++)
            json_object_set_member(row, overall[j], json_object_dup_member(result, overall[j]));
    }
    return nadir_result_table_from_rows(arena, json_array_ref(rows));
}

static gboolean explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                        GError **error)
{
    NadirArena *arena = insight->arena;
    const Judgement *judgement = judge(stage, run, arena, error);
    if (judgement == NULL)
        return FALSE;
    insight->summary = nadir_arena_printf(arena, _("%.1f %% of %.0f reference pixels are right."),
                                          100 * nadir_confusion_overall(judgement->confusion),
                                          nadir_confusion_sum(judgement->confusion, -1, -1));
    insight->tables[0] = nadir_confusion_table(judgement->confusion, arena);
    NadirEstimate overall = nadir_estimate_share(judgement->confusion, judgement->shares, -1);
    if (!judgement->has_estimates || isnan(overall.margin))
        return TRUE;
    insight->summary =
        nadir_arena_printf(arena, _("%s Of the mapped area, %.1f ± %.1f %% is."), insight->summary,
                           100 * overall.value, 100 * overall.margin);
    const gboolean has_area = !isnan(judgement->hectares);
    NadirCells areas = {
        has_area ? _("Estimated hectares, with intervals (p = 0.95)")
                 : _("Estimated per cent, with intervals (p = 0.95)"),
        judgement->legend.count + 1, 2,
        nadir_arena_alloc(arena, const char *, (size_t)2 * judgement->legend.count + 2)};
    for (int i = 0; i < judgement->legend.count; i++) {
        NadirEstimate share = nadir_estimate_share(judgement->confusion, judgement->shares, i);
        double all = has_area ? judgement->hectares : 100;
        areas.cells[2 * i + 2] = judgement->legend.classes[i].name;
        areas.cells[2 * i + 3] = nadir_arena_printf(
            arena, "%.*f ± %.*f", all < 1000, share.value * all, all < 1000, share.margin * all);
    }
    insight->tables[1] = areas;
    return TRUE;
}

const NadirModule nadir_module_accuracy = {
    .name = "accuracy",
    .title = N_("Accuracy"),
    .help = N_("Compares a class map with features whose classes are known, and estimates true "
               "areas from points. The map passes on unchanged."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--reference fields.geojson --label name", NULL},
    .example_input = "math --expr 'floor(nir / 60)'",
    .effect = NADIR_EFFECT_MEASURES,
    .takes_classes = TRUE,
    .build = build_accuracy,
    .report = report,
    .tabulate = tabulate,
    .explain = explain,
};
