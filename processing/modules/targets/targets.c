/* Finds the purest pixels of a cube, names them from a library, and maps the nearest of them. The
 * default search is ATDCA-GS, after Jiménez Corta 2019. */
#include "engine/analysis.h"
#include "files/json.h"
#include "files/rows.h"
#include "pipeline/class-report.h"
#include "spectra/endmembers.h"
#include "spectra/references.h"
#include "spectra/weights.h"

enum {
    LISTED_MATCHES = 3 /* in the window and in tables */
};

typedef struct {
    NadirSpectraSource source;
    const NadirMatcher *matcher;
    const NadirNode *weights;
    const NadirLegend *legend;
} Detail;

static const NadirParameter method_parameter[] = {
    {"method", N_("Method"),
     N_("gs is the quickest, osp takes the largest residual, and nfindr also finds dark materials"),
     .type = NADIR_PARAMETER_CHOICE, .fallback = "gs", .choices = nadir_search_choices},
    {0},
};

static const NadirParameter library_parameters[] = {
    {"library", N_("Library"), N_("Spectra by which to name the targets"), NADIR_LIBRARY_PARAMETER},
    {"range", N_("Compare within"),
     N_("Limits the comparison with the library to these wavelengths"),
     .type = NADIR_PARAMETER_NUMBERS, .unit = "nm", .range = {0, 1e6}, .slider = {350, 2500},
     .items = (const char *const[]){N_("From"), N_("To"), NULL}},
    {0},
};

/* Hues a golden angle apart, in three shades. */
static guint32 colour_of(int target)
{
    static const double floors[] = {0.15, 0.45, 0.05}, peaks[] = {0.92, 1, 0.62};
    int shade = target / 5 % 3;
    guint32 rgb = 0;
    for (int channel = 0; channel < 3; channel++) {
        double turn = fmod(0.02 + target * 0.381966 + 1 - channel / 3.0, 1);
        double level = CLAMP(fabs(turn * 6 - 3) - 1, 0, 1);
        rgb = rgb << 8 |
              (guint32)lround(255 * (floors[shade] + (peaks[shade] - floors[shade]) * level));
    }
    return rgb;
}

/* The names hold the best matches if the build could run the search. */
static const NadirLegend *make_legend(const NadirBuild *build, const Detail *detail)
{
    const NadirSpectraSource *source = &detail->source;
    const NadirSpectra *targets =
        build->run != NULL ? nadir_run_result_of(build->run, source->spectra) : NULL;
    NadirClass *classes = nadir_arena_alloc(build->arena, NadirClass, source->count);
    for (int i = 0; i < source->count; i++) {
        NadirMatch matches[NADIR_MATCHES];
        classes[i] = (NadirClass){i + 1, source->names[i], colour_of(i)};
        if (targets != NULL &&
            nadir_matcher_find(detail->matcher, nadir_spectra_at(targets, i), matches) > 0)
            classes[i].name =
                nadir_arena_printf(build->arena, "%s: %s", source->names[i], matches->name);
    }
    return nadir_arena_copy(build->arena, &(NadirLegend){classes, source->count},
                            sizeof(NadirLegend));
}

static GBytes *find_directions(const NadirNode *node, NadirRun *run, GError **error)
{
    return nadir_weights_to_bytes(
        nadir_weights_of_directions(NADIR_WEIGH_NEAREST, nadir_run_result_of(run, node->analysis)));
}

static const Detail *prepare(const NadirBuild *build, const NadirImage *input, GError **error)
{
    static const NadirOperation directions = {.name = "nearest-target", .analyse = find_directions};
    Detail *detail = nadir_arena_alloc(build->arena, Detail, 1);
    const NadirCube *cube = nadir_cube_new(build, input, NADIR_CUBE_REFLECTANCE, NULL, error);
    if (cube == NULL)
        return NULL;

    const NadirValue *range = nadir_step_get(build->step, "range");
    if (nadir_step_get(build->step, "library") != NULL) {
        detail->matcher =
            nadir_matcher_new(build, cube, "library", range != NULL ? range->numbers : NULL, error);
        if (detail->matcher == NULL)
            return NULL;
    }
    if (!nadir_build_targets(build, cube, nadir_build_choice(build, "method"), &detail->source,
                             error))
        return NULL;
    detail->weights = nadir_node_new(
        build->arena, &(NadirNode){.operation = &directions, .analysis = detail->source.spectra});
    detail->legend = make_legend(build, detail);
    return detail;
}

static const NadirImage *build_targets(NadirBuild *build, const NadirImage *input, GError **error)
{
    const Detail *detail =
        build->exact != NULL ? build->exact->detail : prepare(build, input, error);
    if (detail == NULL)
        return NULL;
    build->detail = detail;
    const NadirNode *classes =
        nadir_weigh_node(build->arena, nadir_cube_for_build(build, input, detail->source.cube),
                         detail->weights, 1, NADIR_CLASSES, build->position);
    return nadir_class_map_new(build, input, "targets", detail->legend,
                               nadir_node_output(classes, 0));
}

static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    const Detail *detail = stage->detail;
    const NadirSpectra *targets = nadir_source_spectra(&detail->source, run, stage->notes, error);
    if (targets == NULL)
        return FALSE;

    JsonArray *entries = nadir_targets_json(detail->source.cube, targets);
    for (int i = 0; i < targets->count; i++) {
        NadirMatch matches[NADIR_MATCHES];
        int count = nadir_matcher_find(detail->matcher, nadir_spectra_at(targets, i), matches);
        JsonArray *list = json_array_new();
        for (int j = 0; j < count; j++) {
            JsonObject *entry = nadir_rows_add(list);
            json_object_set_string_member(entry, "name", matches[j].name);
            nadir_json_set_number(entry, "degrees", matches[j].degrees);
        }
        json_object_set_array_member(json_array_get_object_element(entries, i), "matches", list);
    }
    json_object_set_array_member(result, "targets", entries);
    return TRUE;
}

static void add_row(JsonArray *rows, const NadirCube *cube, const NadirMark *mark,
                    const float *spectrum, const NadirMatch *matches, int match_count)
{
    JsonObject *row = nadir_rows_add(rows);
    json_object_set_int_member(row, "target", json_array_get_length(rows));
    json_object_set_int_member(row, "x", (int)mark->x);
    json_object_set_int_member(row, "y", (int)mark->y);
    for (int i = 0; i < match_count; i++) {
        g_autofree char *name = g_strdup_printf("match_%d", i + 1);
        g_autofree char *degrees = g_strdup_printf("degrees_%d", i + 1);
        json_object_set_string_member(row, name, matches[i].name);
        nadir_json_set_number(row, degrees, round(matches[i].degrees * 1e3) / 1e3);
    }
    for (int band = 0; band < cube->band_count; band++) {
        g_autofree char *name = g_strdup_printf("band_%d", cube->indices[band] + 1);
        nadir_json_set_number(row, name, spectrum[band]);
    }
}

static NadirMark explain_target(const Detail *detail, const NadirSpectra *targets, int index,
                                NadirInsight *insight)
{
    NadirArena *arena = insight->arena;
    const NadirCube *cube = detail->source.cube;
    const float *spectrum = nadir_spectra_at(targets, index);
    NadirMatch matches[NADIR_MATCHES];
    int count = nadir_min(nadir_matcher_find(detail->matcher, spectrum, matches), LISTED_MATCHES);

    const char *name = nadir_arena_printf(arena, _("Target %d"), index + 1);
    NadirCurve *curves = nadir_arena_alloc(arena, NadirCurve, 2);
    curves[0] = nadir_cube_curve(cube, arena, name, spectrum, 1);
    if (count > 0)
        curves[1] = nadir_cube_curve(cube, arena,
                                     nadir_arena_printf(arena, _("%s (scaled)"), matches->name),
                                     matches->values, matches->factor);

    NadirPixel pixel = nadir_spectra_pixels(targets)[index];
    g_autoptr(GString) details = g_string_new(NULL);
    g_string_printf(details, _("x %d, y %d"), pixel.x, pixel.y);
    for (int i = 0; i < count; i++)
        g_string_append_printf(details, "\n%.2f°  %s", matches[i].degrees, matches[i].name);

    NadirMark mark = {.kind = NADIR_MARK_NUMBERED,
                      .x = pixel.x,
                      .y = pixel.y,
                      .rgb = colour_of(index),
                      .title = count > 0 ? nadir_arena_string(arena, matches->name) : name,
                      .details = nadir_arena_string(arena, details->str),
                      .plot = nadir_cube_plot(cube, curves, count > 0 ? 2 : 1)};
    add_row(insight->points, cube, &mark, spectrum, matches, count);
    return mark;
}

static gboolean explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                        GError **error)
{
    const Detail *detail = stage->detail;
    const NadirSpectra *targets = nadir_run_analyse(run, detail->source.spectra, error);
    if (targets == NULL)
        return FALSE;

    NadirMark *marks = nadir_arena_alloc(insight->arena, NadirMark, targets->count);
    insight->points = nadir_rows_new(insight->arena);
    for (int i = 0; i < targets->count; i++)
        marks[i] = explain_target(detail, targets, i, insight);
    insight->marks = marks;
    insight->mark_count = targets->count;
    nadir_explain_count(&detail->source, targets, insight);
    return TRUE;
}

const NadirModule nadir_module_targets = {
    .name = "targets",
    .title = N_("Targets"),
    .help = N_("Finds the purest pixels, names them from a spectral library, and gives each pixel "
               "the number of the target at the smallest angle."),
    .parameters = (const NadirParameter *const[]){method_parameter, nadir_search_parameters,
                                                  library_parameters, nadir_cube_parameters, NULL},
    .examples = (const char *const[]){"--count 4", "--count 3 --method osp --library library.csv",
                                      "--count 3 --method nfindr --refine 5", NULL},
    .effect = NADIR_EFFECT_CLASSIFIES,
    .build = build_targets,
    .report = report,
    .explain = explain,
};
