/* Gives each pixel the spectrum of a library that it is most like. */
#include "base/hash.h"
#include "engine/analysis.h"
#include "methods/spectra/matcher.h"
#include "methods/spectra/strongest.h"
#include "methods/spectra/weights.h"
#include "methods/statistics/regression.h"
#include "pipeline/class-report.h"

enum {
    MAX_CLASSES = NADIR_NO_CLASS - 1,
    MAX_SAMPLES = 100000,
};

/* The spectra that become classes, by their places in the library. */
typedef struct {
    int count, is_truncated;
    int spectra[MAX_CLASSES];
} Shortlist;

typedef struct {
    guint64 by_word, key; /* of the library's names */
} Naming;

typedef struct {
    const NadirCube *cube;
    const NadirMatcher *matcher;
    const NadirNode *shortlist, *weights;
    const NadirLegend *legend;
} Detail;

static const NadirParameter parameters[] = {
    {"library", N_("Spectral library"), N_("The spectra to look for"), NADIR_LIBRARY_PARAMETER},
    {"method", N_("Method"),
     N_("The whole shape of a spectrum, or its absorption features, which tell minerals apart"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "angle", .choices = nadir_matching_choices},
    {"threshold", N_("Threshold"),
     N_("The maximum angle in degrees, or the minimum correlation; auto is 10 or 0.8"),
     .type = NADIR_PARAMETER_NUMBER, .default_value = "auto", .may_be_automatic = TRUE,
     .range = {0, 180}, .slider = {0, 20}, .digits = 2, .is_threshold = TRUE},
    {"classes", N_("Group classes by"),
     N_("Spectra whose names begin with the same word, such as all alunites, can be one class"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "spectrum",
     .choices =
         (const NadirChoice[]){{"spectrum", N_("Spectrum")}, {"word", N_("First word")}, {0}}},
    {0},
};

/* Gives each listed spectrum its class's code, and returns the classes' names, up to a NULL. */
static const char **name_classes(NadirArena *arena, const NadirLibrary *library,
                                 const Shortlist *list, gboolean by_word, float *codes)
{
    const char **names = nadir_arena_alloc(arena, const char *, list->count + 1);
    for (int i = 0; i < list->count; i++) {
        const char *name = library->spectra[list->spectra[i]].name;
        if (by_word)
            name = nadir_arena_keep(arena, g_strndup(name, strcspn(name, " _")), g_free);
        int index = 0;
        while (names[index] != NULL && !(by_word && g_str_equal(names[index], name)))
            index++;
        names[index] = name;
        codes[i] = (float)(index + 1);
    }
    return names;
}

static double default_threshold(const NadirMatcher *matcher)
{
    return matcher->by_features ? NADIR_MIN_CORRELATION : 10;
}

/* A spectrum that cannot be compared gets a row of zeros. */
static const NadirNode *list_directions(const NadirBuild *build, const NadirMatcher *matcher,
                                        float min_cosine)
{
    NadirSpectra *spectra =
        nadir_spectra_new(matcher->fitted.library->count, matcher->range->count);
    int left_out = 0;
    for (int i = 0; i < spectra->count; i++) {
        float *values = nadir_spectra_at(spectra, i);
        const gboolean covers =
            nadir_matcher_fill(matcher, i, matcher->range, values) >= matcher->min_bands;
        if (!covers || (matcher->by_features && !nadir_matcher_find_features(matcher, values)))
            memset(values, 0, spectra->band_count * sizeof *values);
        left_out += !covers;
    }
    if (left_out > 0)
        nadir_build_note(build, _("Spectra that reach too few bands are left out: %d."), left_out);
    NadirWeights *weights = nadir_weights_of_directions(NADIR_WEIGH_NEAREST, spectra);
    g_free(spectra);
    weights->min_cosine = min_cosine;
    return nadir_constant_analysis(build->arena, nadir_weights_to_bytes(weights));
}

/* All of a small library, and of a large one those that win most often in an even sample. */
static GBytes *make_shortlist(const NadirNode *node, NadirRun *run, GError **error)
{
    const int count = *(const int *)node->settings;
    g_autofree int *wins = g_new0(int, count + 1);
    size_t length = 0;
    if (count > MAX_CLASSES) {
        NadirSampling sampling = {
            .area = nadir_node_bounds(node), .max_pixels = MAX_SAMPLES, .side = 16};
        g_autofree float *winners =
            nadir_sample_evenly(run, node->inputs, 1, sampling, &length, error);
        if (winners == NULL)
            return NULL;
        for (size_t i = 0; i < length; i++)
            wins[winners[i] > 0 ? (int)winners[i] : 0]++;
    }
    Shortlist list = {0};
    for (int i = 1; i <= count; i++) {
        int rank = 0;
        for (int j = 1; j <= count; j++)
            rank += wins[j] > wins[i] || (wins[j] == wins[i] && j < i);
        if (rank < MAX_CLASSES && (count <= MAX_CLASSES || wins[i] > 0 || rank == 0))
            list.spectra[list.count++] = i - 1;
        list.is_truncated |=
            rank >= MAX_CLASSES && (wins[i] > 0 || length < (size_t)node->width * node->height);
    }
    return g_bytes_new(&list, sizeof list);
}

static GBytes *pick_directions(const NadirNode *node, NadirRun *run, GError **error)
{
    const Shortlist *list = nadir_run_result_of(run, node->analysis);
    const NadirWeights *all = nadir_run_analyse(run, node->inputs->node, error);
    if (all == NULL)
        return NULL;
    NadirWeights *weights = nadir_weights_new(all->kind, all->band_count, list->count);
    weights->min_cosine = all->min_cosine;
    g_autoptr(NadirArena) arena = nadir_arena_new();
    name_classes(arena, node->source, list, ((const Naming *)node->settings)->by_word != 0,
                 nadir_weights_numbers(weights));
    for (int i = 0; i < list->count; i++)
        memcpy(nadir_weights_row(weights, i), nadir_weights_row(all, list->spectra[i]),
               all->band_count * sizeof(float));
    return nadir_weights_to_bytes(weights);
}

static const NadirNode *build_best_match(const NadirBuild *build, const Detail *detail,
                                         const NadirCube *cube, const NadirNode *weights,
                                         NadirEncoding encoding)
{
    const NadirSpectralRange *range = detail->matcher->range;
    const NadirSignal *bands = detail->matcher->by_features
                                   ? nadir_build_continuum(build, cube, range, TRUE)
                                   : nadir_range_signals(range, cube, build->arena);
    return nadir_weigh_node(build->arena, bands, range->count, weights, 1, encoding,
                            build->position);
}

/* Until the shortlist is known, that of a large library has no names. */
static const NadirLegend *make_legend(NadirArena *arena, const NadirLibrary *library,
                                      const Shortlist *list, gboolean by_word)
{
    Shortlist first = {.count = MIN(library->count, MAX_CLASSES)};
    for (int i = 0; i < first.count; i++)
        first.spectra[i] = i;
    const gboolean is_known = list != NULL || library->count <= MAX_CLASSES;
    float codes[MAX_CLASSES];
    const char **names =
        name_classes(arena, library, list != NULL ? list : &first, by_word && is_known, codes);
    for (int i = 0; !is_known && i < first.count; i++)
        names[i] = "…";
    return nadir_materials_legend(arena, N_("unclassified"), names,
                                  (int)g_strv_length((char **)names));
}

static gboolean prepare(const NadirBuild *build, const NadirImage *input, Detail *detail,
                        GError **error)
{
    static const NadirOperation shortlist = {.name = "shortlist", .analyse = make_shortlist};
    static const NadirOperation directions = {.name = "shortlisted", .analyse = pick_directions};
    if (nadir_build_require(build, "library", error) == NULL)
        return FALSE;
    detail->cube = nadir_cube_new(build, input, NADIR_CUBE_REFLECTANCE, NULL, error);
    if (detail->cube == NULL)
        return FALSE;
    const NadirMatcher *matcher =
        nadir_matcher_new(build, detail->cube, nadir_build_choice(build, "method"), error);
    if (matcher == NULL)
        return FALSE;
    detail->matcher = matcher;
    const double given = nadir_build_number(build, "threshold");
    const double threshold = isnan(given) ? default_threshold(matcher) : given;
    if (matcher->by_features && threshold > 1)
        return nadir_fail(error, NADIR_ERROR_USAGE,
                          _("For features the threshold is a correlation, which is at most 1."));
    /* What cannot be compared has the cosine 0, but for rounding. */
    const double cosine = matcher->by_features ? threshold : cos(threshold * G_PI / 180);
    const NadirNode *all = list_directions(build, matcher, (float)fmax(cosine, 1e-3));
    const NadirLibrary *library = matcher->fitted.library;
    const int count = library->count;
    NadirSignal winners = *detail->cube->signals;
    if (count > MAX_CLASSES)
        winners =
            nadir_node_output(build_best_match(build, detail, detail->cube, all, NADIR_VALUES), 0);
    NadirNode shortlist_node = {
        .operation = &shortlist, .inputs = &winners, .input_count = 1, NADIR_SETTINGS(count)};
    detail->shortlist = nadir_build_node(build, shortlist_node).node;
    Naming naming = {.by_word = nadir_build_choice(build, "classes")};
    for (int i = 0; i < count; i++) {
        const char *name = library->spectra[i].name;
        naming.key = nadir_hash_bytes(naming.key, name, strlen(name));
    }
    NadirNode directions_node = {.operation = &directions,
                                 .inputs = &(NadirSignal){.node = all},
                                 .input_count = 1,
                                 .analysis = detail->shortlist,
                                 NADIR_SETTINGS(naming),
                                 .source = (void *)library};
    detail->weights = nadir_build_node(build, directions_node).node;
    const void *list;
    if (!nadir_build_analysis_result(build, detail->shortlist, &list, error))
        return FALSE;
    if (list != NULL && ((const Shortlist *)list)->is_truncated)
        nadir_build_note(build,
                         _("A map has at most %d classes, so only the spectra that are most common "
                           "in a sample of the scene take part."),
                         MAX_CLASSES);
    detail->legend = make_legend(build->arena, library, list, naming.by_word != 0);
    return TRUE;
}

static const NadirImage *build_match(NadirBuild *build, const NadirImage *input, GError **error)
{
    Detail *detail = nadir_arena_alloc(build->arena, Detail, 1);
    if (build->exact != NULL)
        *detail = *(const Detail *)build->exact->detail;
    else if (!prepare(build, input, detail, error))
        return NULL;
    build->detail = detail;
    const NadirNode *classes =
        build_best_match(build, detail, nadir_cube_for_build(build, input, detail->cube),
                         detail->weights, NADIR_CLASSES);
    return nadir_class_map_new(build, input, "match", detail->legend,
                               nadir_node_output(classes, 0));
}

static gboolean explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                        GError **error)
{
    const Detail *detail = stage->detail;
    const Shortlist *list = nadir_run_analyse(run, detail->shortlist, error);
    if (list == NULL)
        return FALSE;
    nadir_insight_set_analysis_result(insight, detail->shortlist->key, list, sizeof *list);
    insight->parameter = "threshold";
    insight->slider_maximum = detail->matcher->by_features ? 1 : 20;
    insight->automatic_value = default_threshold(detail->matcher);
    return TRUE;
}

const NadirModule nadir_module_match = {
    .name = "match",
    .title = N_("Spectral library matching"),
    .help = N_("Gives each pixel the spectrum of a library that it is most like, or 0 if it is "
               "like none."),
    .parameters =
        (const NadirParameter *const[]){parameters, nadir_range_parameters, nadir_only_parameters,
                                        nadir_cube_parameters, NULL},
    .examples =
        (const char *const[]){
            "--library library.csv --threshold 15",
            "--library library.csv --method features --range 1000,2400 --classes word", NULL},
    .effect = NADIR_EFFECT_CLASSIFIES,
    .family = "materials",
    .scores_spectra = TRUE,
    .overlays_imagery = TRUE,
    .build = build_match,
    .explain = explain,
};
