/* Assesses a class map by features whose classes are known. */
#include "base/json-rows.h"
#include "base/json.h"
#include "base/number.h"
#include "methods/classes/codes.h"
#include "methods/classes/legends.h"
#include "methods/learning/labels.h"
#include "methods/learning/strata.h"
#include "raster/areas.h"

static const NadirParameter parameters[] = {
    {"reference", N_("Reference data"),
     N_("Polygons, or a sample of points, that the map was not trained on"),
     .type = NADIR_PARAMETER_FEATURES},
    {"label", N_("Class field"), N_("The field that holds each feature's class"),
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
    MAX_ROWS = 512 /* the map's classes, and then the labels that are none of them */
};

typedef struct {
    NadirLegend legend;
    NadirConfusion confusion;
    int row_of_code[256], row_of_label[256];
    double shares[MAX_ROWS]; /* of the mapped area */
    double hectares;         /* of the whole mapped area, or NaN */
    gboolean has_estimates;
} Assessment;

static gboolean are_all_points(const NadirShapes *shapes)
{
    for (int i = 0; i < shapes->count; i++)
        if (shapes->at[i].ring_count != 0 && !shapes->at[i].is_line)
            return FALSE;
    return TRUE;
}

static const NadirImage *build_accuracy(NadirBuild *build, const NadirImage *input, GError **error)
{
    if (build->exact != NULL)
        return input;
    Detail *detail = nadir_arena_alloc(build->arena, Detail, 1);
    build->detail = detail;
    detail->map = nadir_build_codes(build, input, error);
    if (detail->map == NULL)
        return NULL;
    const NadirShapes *shapes;
    detail->features = nadir_build_features(build, "reference", &input->grid, &shapes, error);
    if (detail->features == NULL)
        return NULL;
    int field = nadir_labels_find_field(detail->features, nadir_build_text(build, "label"), error);
    if (field < 0)
        return NULL;
    detail->labels = nadir_labels_new(build->arena, detail->features, field, error);
    if (detail->labels == NULL)
        return NULL;
    detail->labels->shapes = shapes;
    detail->are_points = are_all_points(shapes);
    return input;
}

static gboolean are_namesakes(const char *a, const char *b)
{
    g_autofree char *first = nadir_class_name_key(a);
    g_autofree char *second = nadir_class_name_key(b);
    return g_str_equal(first, second);
}

/* The code in the map's pixels for one that users write, or -1. */
static int parse_code(const NadirLegend *legend, const char *text)
{
    if (legend->original_codes == NULL)
        return nadir_label_code(text);
    for (int i = 0; i < legend->count; i++)
        if (legend->original_codes[legend->classes[i].code] == nadir_number_parse(text))
            return legend->classes[i].code;
    return -1;
}

/* By the class's name, or else as a code. A map without names has the codes that `classify` gives.
 */
static int find_code(const NadirLegend *legend, const NadirClass *label)
{
    gboolean has_names = FALSE;
    for (int i = 0; i < legend->count; i++) {
        const char *name = legend->classes[i].name;
        if (name == NULL || *name == '\0')
            continue;
        has_names = TRUE;
        if (are_namesakes(name, label->name))
            return legend->classes[i].code;
    }
    int code = parse_code(legend, label->name);
    if (code >= 0 || has_names || legend->original_codes != NULL)
        return code;
    return label->code;
}

/* A label that is none of the map's classes may be one that was merged or renamed. */
static int find_code_or_alias(const NadirImage *map, const NadirClass *label)
{
    const NadirLegend *legend = nadir_image_legend(map);
    NadirClass renamed = *label;
    int code = find_code(legend, label);
    for (const char *const *pair = map->class_aliases; pair != NULL && *pair != NULL; pair += 2) {
        if (nadir_legend_find(legend, code) == NULL && are_namesakes(pair[0], renamed.name)) {
            renamed.name = pair[1];
            code = find_code(legend, &renamed);
        }
    }
    return code;
}

/* Classes of one name share a row. Gives `count` for a new one. */
static int find_row(const NadirClass *rows, int count, const char *name)
{
    int row = 0;
    while (row < count && !are_namesakes(rows[row].name, name))
        row++;
    return row;
}

/* A row for each class that is on the map or in the reference. */
static void list_rows(const NadirStage *stage, NadirArena *arena, const NadirClassAreas *areas,
                      Assessment *assessment)
{
    const Detail *detail = stage->detail;
    const NadirLegend *legend = nadir_image_legend(detail->map);
    const NadirLegend *labels = &detail->labels->legend;
    const NadirEncoding encoding = detail->map->signals->node->encoding;
    const char *names[256] = {0};
    int codes[256] = {0};
    int count = 0;
    for (int i = 0; i < labels->count; i++) {
        codes[i] = find_code_or_alias(detail->map, &labels->classes[i]);
        if (codes[i] >= 0)
            names[codes[i]] = labels->classes[i].name;
    }
    NadirClass *rows = nadir_arena_alloc(arena, NadirClass, MAX_ROWS);
    double total_area = 0;
    for (int code = 0; code < 256; code++) {
        const NadirClass *class = nadir_legend_find(legend, code);
        if ((areas->pixels[code] == 0 && names[code] == NULL) ||
            (encoding.has_fill && code == encoding.fill))
            continue;
        const char *name = names[code];
        if (class != NULL && class->name != NULL && *class->name != '\0')
            name = class->name;
        const int original_code = nadir_legend_original_code(legend, code);
        if (name == NULL)
            name = nadir_arena_printf(arena, "%d", original_code);
        const int row = find_row(rows, count, name);
        if (row == count)
            rows[count++] = (NadirClass){.code = original_code, .name = name};
        const double area =
            isnan(areas->km2[code]) ? (double)areas->pixels[code] : areas->km2[code];
        assessment->shares[row] += area;
        total_area += area;
        assessment->hectares += 100 * areas->km2[code];
        assessment->row_of_code[code] = row;
    }
    for (int i = 0; i < count; i++)
        assessment->shares[i] /= total_area;
    for (int i = 0; i < labels->count; i++) {
        if (codes[i] >= 0) {
            assessment->row_of_label[i] = assessment->row_of_code[codes[i]];
            continue;
        }
        assessment->row_of_label[i] = count;
        rows[count++] = labels->classes[i];
        nadir_stage_note(stage,
                         _("The map has no class “%s”, so all of its pixels count as wrong."),
                         labels->classes[i].name);
    }
    assessment->legend = (NadirLegend){rows, count};
}

/* Points are a sample, so each counts, even where two share a pixel. */
static GArray *list_point_pixels(const NadirLabels *labels)
{
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(NadirLabelledRun));
    g_autoptr(GArray) pixels = g_array_new(FALSE, FALSE, sizeof(NadirRunOfPixels));
    for (int i = 0; i < labels->shapes->count; i++) {
        if (labels->places[i] < 0)
            continue;
        const NadirShape *shape = &labels->shapes->at[i];
        g_array_set_size(pixels, 0);
        nadir_shape_list_runs(shape, shape->bounds, pixels);
        for (guint j = 0; j < pixels->len; j++) {
            NadirLabelledRun run = {.pixels = g_array_index(pixels, NadirRunOfPixels, j),
                                    .feature = i};
            g_array_append_val(runs, run);
        }
    }
    return runs;
}

/* A pixel counts once, however many polygons cover it. */
static GArray *list_polygon_pixels(const NadirStage *stage, const NadirLabels *labels)
{
    gint64 disputed = 0;
    GArray *runs = nadir_labels_list_runs(labels, &disputed);
    nadir_note_label_conflicts(stage->notes, disputed);
    return runs;
}

static gboolean fill_confusion_matrix(const NadirStage *stage, NadirRun *run,
                                      Assessment *assessment, gint64 *counts, GError **error)
{
    const Detail *detail = stage->detail;
    g_autoptr(GArray) runs = detail->are_points ? list_point_pixels(detail->labels)
                                                : list_polygon_pixels(stage, detail->labels);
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
    gboolean map_has_changed = FALSE;
    const float *code = codes;
    for (guint i = 0; i < runs->len; i++) {
        const int feature = g_array_index(runs, NadirLabelledRun, i).feature;
        const int actual = assessment->row_of_label[detail->labels->places[feature]];
        if (stratum >= 0) {
            const char *drawn_in = nadir_features_at(detail->features, feature)->values[stratum];
            map_has_changed |=
                (float)parse_code(nadir_image_legend(detail->map), drawn_in) != *code;
        }
        for (const float *end = code + pixels[i].length; code < end; code++) {
            if (isnan(*code))
                missing++;
            else
                counts[assessment->row_of_code[(int)*code] * assessment->legend.count + actual]++;
        }
    }
    if (missing > 0)
        nadir_stage_note(stage, _("Reference pixels where the map has no data are left out: %.0f."),
                         missing);
    if (map_has_changed)
        nadir_stage_note(stage, _("The map has changed since the sample was drawn, so no areas are "
                                  "estimated. Draw a new one."));
    assessment->has_estimates = detail->are_points && !map_has_changed;
    return TRUE;
}

static const Assessment *assess(const NadirStage *stage, NadirRun *run, NadirArena *arena,
                                GError **error)
{
    const Detail *detail = stage->detail;
    Assessment *assessment = nadir_arena_alloc(arena, Assessment, 1);
    NadirClassAreas areas;
    if (!nadir_measure_classes(run, detail->map, nadir_grid_bounds(&detail->map->grid), &areas,
                               error))
        return NULL;
    list_rows(stage, arena, &areas, assessment);
    gint64 *counts = nadir_arena_alloc(
        arena, gint64, (size_t)assessment->legend.count * assessment->legend.count + 1);
    assessment->confusion = (NadirConfusion){&assessment->legend, counts};
    if (!fill_confusion_matrix(stage, run, assessment, counts, error))
        return NULL;
    if (detail->labels->unlabelled > 0)
        nadir_stage_note(stage, _("Features without a label are left out: %d."),
                         detail->labels->unlabelled);
    for (int i = 0; assessment->has_estimates && i < assessment->legend.count; i++)
        if (assessment->shares[i] > 0 && nadir_confusion_sum(assessment->confusion, i, -1) < 2)
            nadir_stage_note(stage,
                             _("Areas and their intervals need two points on the map's “%s”."),
                             assessment->legend.classes[i].name);
    return assessment;
}

static JsonArray *describe(const Assessment *assessment, JsonObject *result)
{
    const NadirConfusion confusion = assessment->confusion;
    JsonArray *classes = nadir_confusion_report(confusion, result);
    for (int i = 0; assessment->has_estimates && i < assessment->legend.count; i++) {
        JsonObject *entry = json_array_get_object_element(classes, i);
        NadirEstimate share = nadir_estimate_share(confusion, assessment->shares, i);
        double points = nadir_confusion_sum(confusion, i, -1);
        double users = nadir_confusion_at(confusion, i, i) / points;
        nadir_json_set_number(entry, "users_interval", nadir_users_margin(confusion, i));
        nadir_json_set_number(
            entry, "estimated_producers",
            assessment->shares[i] > 0 ? assessment->shares[i] * users / share.value : 0);
        nadir_json_set_number(entry, "mapped_hectares",
                              assessment->shares[i] * assessment->hectares);
        nadir_json_set_number(entry, "estimated_share", share.value);
        nadir_json_set_number(entry, "estimated_hectares", share.value * assessment->hectares);
        nadir_json_set_number(entry, "hectares_interval", share.margin * assessment->hectares);
    }
    if (assessment->has_estimates) {
        NadirEstimate overall = nadir_estimate_share(confusion, assessment->shares, -1);
        nadir_json_set_number(result, "estimated_overall", overall.value);
        nadir_json_set_number(result, "overall_interval", overall.margin);
    }
    return classes;
}

static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const Assessment *assessment = assess(stage, run, arena, error);
    if (assessment == NULL)
        return FALSE;
    describe(assessment, result);
    return TRUE;
}

/* A row for each class with its part of the matrix, and with the figures of the whole map. */
static const NadirResultTable *tabulate(const NadirStage *stage, NadirRun *run, NadirArena *arena,
                                        GError **error)
{
    static const char *const overall[] = {"overall", "kappa", "estimated_overall",
                                          "overall_interval"};
    const Assessment *assessment = assess(stage, run, arena, error);
    if (assessment == NULL)
        return NULL;
    g_autoptr(JsonObject) result = json_object_new();
    JsonArray *rows = describe(assessment, result);
    for (int i = 0; i < assessment->legend.count; i++) {
        JsonObject *row = json_array_get_object_element(rows, i);
        for (int j = 0; j < assessment->legend.count; j++)
            json_object_set_int_member(
                row, nadir_arena_printf(arena, "true %s", assessment->legend.classes[j].name),
                (gint64)nadir_confusion_at(assessment->confusion, i, j));
        for (guint j = 0; j < G_N_ELEMENTS(overall) && json_object_has_member(result, overall[j]);
             j++)
            json_object_set_member(row, overall[j], json_object_dup_member(result, overall[j]));
    }
    return nadir_result_table_from_rows(arena, json_array_ref(rows));
}

static NadirCells tabulate_areas(NadirArena *arena, const Assessment *assessment)
{
    const gboolean has_area = !isnan(assessment->hectares);
    const double total = has_area ? assessment->hectares : 100;
    const int decimals = total < 1000 ? 1 : 0;
    NadirCells table = {
        .title = has_area ? _("Estimated hectares, with intervals (p = 0.95)")
                          : _("Estimated per cent, with intervals (p = 0.95)"),
        .rows = assessment->legend.count + 1,
        .columns = 2,
        .cells = nadir_arena_alloc(arena, const char *, (size_t)2 * assessment->legend.count + 2)};
    for (int i = 0; i < assessment->legend.count; i++) {
        NadirEstimate share = nadir_estimate_share(assessment->confusion, assessment->shares, i);
        table.cells[2 * i + 2] = assessment->legend.classes[i].name;
        table.cells[2 * i + 3] = nadir_arena_printf(
            arena, "%.*f ± %.*f", decimals, share.value * total, decimals, share.margin * total);
    }
    return table;
}

static gboolean explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                        GError **error)
{
    NadirArena *arena = insight->arena;
    const Assessment *assessment = assess(stage, run, arena, error);
    if (assessment == NULL)
        return FALSE;
    insight->summary = nadir_arena_printf(arena, _("%.1f %% of %.0f reference pixels are right."),
                                          100 * nadir_confusion_overall(assessment->confusion),
                                          nadir_confusion_sum(assessment->confusion, -1, -1));
    insight->tables[0] = nadir_confusion_table(assessment->confusion, arena);
    NadirEstimate overall = nadir_estimate_share(assessment->confusion, assessment->shares, -1);
    if (!assessment->has_estimates || isnan(overall.margin))
        return TRUE;
    insight->summary =
        nadir_arena_printf(arena, _("%s Of the mapped area, %.1f ± %.1f %% is."), insight->summary,
                           100 * overall.value, 100 * overall.margin);
    insight->tables[1] = tabulate_areas(arena, assessment);
    return TRUE;
}

const NadirModule nadir_module_accuracy = {
    .name = "accuracy",
    .title = N_("Accuracy assessment"),
    .help = N_("Compares a class map with reference data in a confusion matrix, and estimates true "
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
