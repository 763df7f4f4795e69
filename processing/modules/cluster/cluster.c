/* Seeded k-means on a sample of the scene. Names merge its clusters into classes. */
#include "base/json-rows.h"
#include "base/json.h"
#include "engine/analysis.h"
#include "methods/learning/bands.h"
#include "methods/learning/class-colours.h"
#include "methods/learning/model.h"
#include "methods/learning/prediction.h"
#include "methods/learning/random.h"
#include "methods/statistics/regression.h"
#include "pipeline/class-report.h"

static const NadirParameter parameters[] = {
    {"count", N_("Clusters"), N_("The number of clusters, k"), .type = NADIR_PARAMETER_INTEGER,
     .default_value = "8", .range = {2, NADIR_MAX_CLASSES}, .slider = {2, 30}},
    {"names", N_("Names"),
     N_("One for each cluster, from dark to bright. Those of one name become one class"),
     .type = NADIR_PARAMETER_TEXT},
    {NADIR_SEED_PARAMETER, .section = N_("Model")},
    {0},
};

enum {
    MAX_VALUES = 240000, /* that are clustered, in all bands together */
    MIN_SAMPLES = 5000,
};

typedef struct {
    int count, seed, mixes_units;
} Settings;

typedef struct {
    const NadirImage *bands;
    const NadirNode *model;
    NadirLegend clusters; /* each with the code and the name of its class */
} Detail;

static GBytes *find_clusters(const NadirNode *node, NadirRun *run, GError **error)
{
    const Settings *settings = node->settings;
    size_t length;
    NadirSampling sampling = {.area = nadir_node_bounds(node),
                              .max_pixels = MAX(MAX_VALUES / node->input_count, MIN_SAMPLES),
                              .side = 1};
    g_autofree float *values =
        nadir_sample_evenly(run, node->inputs, node->input_count, sampling, &length, error);
    if (values == NULL)
        return NULL;
    g_autofree NadirSamples *samples = nadir_samples_new(node->input_count, length);
    for (size_t i = 0; i < length; i++)
        nadir_samples_add(samples, &(NadirSample){0}, values + i, length);
    if (samples->count == 0) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE, _("There are no valid pixels."));
        return NULL;
    }
    g_autofree float *weights = g_new(float, node->input_count);
    for (int band = 0; band < node->input_count; band++) {
        double variance = nadir_regress(values + band * length, values + band * length, length).xx;
        weights[band] = settings->mixes_units && variance > 0 ? (float)(1 / sqrt(variance)) : 1;
    }
    NadirClassifier *model =
        nadir_k_means(run, samples, weights, settings->count, settings->seed, error);
    return model != NULL ? g_bytes_new_take(model, nadir_model_size(model)) : NULL;
}

/* A class has the code of its first cluster. */
static const NadirLegend *name_clusters(const NadirBuild *build, int count, Detail *detail)
{
    char **names = nadir_build_words(build, "names");
    const int named = names != NULL ? (int)g_strv_length(names) : 0;
    NadirClass *clusters = nadir_colour_clusters(build->arena, names, count);
    NadirClass *classes = nadir_arena_alloc(build->arena, NadirClass, count);
    int class_count = 0;
    if (named > count)
        nadir_build_note(build, _("There are more names than clusters."));
    for (int i = 0; i < count; i++) {
        int same = 0;
        while (same < class_count && !g_str_equal(classes[same].name, clusters[i].name))
            same++;
        if (same == class_count)
            classes[class_count++] = clusters[i];
        clusters[i] = classes[same];
    }
    detail->clusters = (NadirLegend){clusters, count};
    return nadir_legend_keep(build->arena, classes, class_count);
}

static const NadirImage *build_cluster(NadirBuild *build, const NadirImage *input, GError **error)
{
    static const NadirOperation operation = {.name = "k-means", .analyse = find_clusters};
    const NadirImage *bands = nadir_build_learning_bands(build, input, error);
    if (bands == NULL)
        return NULL;
    Settings settings = {.count = (int)nadir_build_number(build, "count"),
                         .seed = (int)nadir_build_number(build, "seed")};
    for (int i = 0; i < bands->band_count; i++)
        settings.mixes_units |= bands->bands[i].quantity != bands->bands->quantity ||
                                g_str_has_prefix(bands->bands[i].name, "with");
    Detail *detail = nadir_arena_alloc(build->arena, Detail, 1);
    detail->bands = bands;
    build->detail = detail;
    /* Clusters of its own would give a preview other colours. */
    if (build->exact != NULL) {
        detail->model = ((const Detail *)build->exact->detail)->model;
    } else {
        NadirNode node = {.operation = &operation,
                          .inputs = bands->signals,
                          .input_count = bands->band_count,
                          NADIR_SETTINGS(settings)};
        detail->model = nadir_build_node(build, node).node;
    }
    const NadirLegend *legend = name_clusters(build, settings.count, detail);
    NadirPrediction prediction = {.model = detail->model,
                                  .kind = NADIR_MODEL_DISTANCE,
                                  .bands = bands->signals,
                                  .band_count = bands->band_count,
                                  .legend = &detail->clusters,
                                  .step = build->position};
    return nadir_class_map_new(build, input, "clusters", legend,
                               nadir_prediction_signal(build->arena, &prediction));
}

/* In a row for each cluster. */
static double *list_centres(const NadirStage *stage, NadirRun *run, NadirLegend *found,
                            GError **error)
{
    const Detail *detail = stage->detail;
    const NadirClassifier *model = nadir_run_analyse(run, detail->model, error);
    if (model == NULL)
        return NULL;
    *found = (NadirLegend){detail->clusters.classes, model->class_count};
    if (model->class_count < detail->clusters.count)
        nadir_stage_note(stage, _("So few pixels differ that the number of clusters is %d."),
                         model->class_count);
    double *centres = g_new0(double, (size_t)model->class_count * model->band_count);
    for (int i = 0; i < model->class_count * model->band_count; i++)
        centres[i] = nadir_model_terms(model, i / model->band_count)[i % model->band_count];
    return centres;
}

static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    const int bands = ((const Detail *)stage->detail)->bands->band_count;
    NadirLegend found = {0};
    g_autofree double *centres = list_centres(stage, run, &found, error);
    JsonArray *clusters = nadir_json_add_list(result, "clusters");
    if (centres == NULL)
        return FALSE;
    for (ptrdiff_t i = 0; i < found.count; i++) {
        JsonObject *entry = nadir_rows_add(clusters);
        json_object_set_int_member(entry, "code", found.classes[i].code);
        nadir_json_add_numbers(entry, "centre", centres + i * bands, bands);
    }
    return TRUE;
}

static gboolean explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                        GError **error)
{
    NadirLegend found;
    g_autofree double *centres = list_centres(stage, run, &found, error);
    if (centres == NULL)
        return FALSE;
    insight->plot = nadir_plot_class_means(insight->arena, ((const Detail *)stage->detail)->bands,
                                           &found, centres);
    return TRUE;
}

const NadirModule nadir_module_cluster = {
    .name = "cluster",
    .title = N_("Unsupervised classification"),
    .help = N_("Groups the pixels into clusters by k-means, without training data."),
    .parameters = (const NadirParameter *const[]){parameters, nadir_learning_parameters, NULL},
    .examples = (const char *const[]){"--count 4 --names water,land,land", NULL},
    .effect = NADIR_EFFECT_CLASSIFIES,
    .overlays_imagery = TRUE,
    .build = build_cluster,
    .report = report,
    .explain = explain,
};
