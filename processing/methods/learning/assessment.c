#include "methods/learning/assessment.h"

#include "engine/analysis.h"
#include "methods/learning/prediction.h"

enum {
    FOLDS = 3,
    METHODS = NADIR_MODEL_DISTANCE,
    BLOCK_SIDE = 16, /* of the surroundings of held-out pixels that are classified at a time */
};

typedef struct {
    NadirTraining training;
    int fold;
} FoldSettings;

typedef struct {
    NadirTraining training;
    float smoothing;
} Settings;

/* Assigns each label's features to the folds in turn. Those that are never held out get -1. */
static int *assign_folds(const NadirSamples *samples, const NadirLabels *labels,
                         gboolean has_one_feature[256])
{
    const int feature_count = labels->shapes->count;
    g_autofree gboolean *has_samples = g_new0(gboolean, feature_count);
    for (int i = 0; i < samples->count; i++)
        has_samples[nadir_samples_at(samples, i)->feature] = TRUE;

    int *folds = g_new(int, feature_count);
    int assigned[256] = {0}; /* features of each label */
    for (int i = 0; i < feature_count; i++) {
        folds[i] = -1;
        if (has_samples[i]) {
            folds[i] = assigned[labels->places[i]] % FOLDS;
            assigned[labels->places[i]]++;
        }
    }
    for (int label = 0; label < labels->legend.count; label++)
        has_one_feature[label] = assigned[label] == 1;
    for (int i = 0; i < feature_count; i++)
        if (has_samples[i] && assigned[labels->places[i]] == 1)
            folds[i] = -1;
    return folds;
}

/* Yields the model that is trained without one fold, and after it the importance of each band. A
 * model that cannot be trained has no classes. */
static GBytes *train_fold(const NadirNode *node, NadirRun *run, GError **error)
{
    const FoldSettings *settings = node->settings;
    const NadirLabels *labels = node->analysis->source;
    const NadirSamples *samples = nadir_run_result_of(run, node->analysis);
    g_autofree int *folds = assign_folds(samples, labels, (gboolean[256]){0});
    g_autofree NadirSamples *training_set = nadir_samples_new(samples->band_count, samples->count);
    for (int i = 0; i < samples->count; i++) {
        const NadirSample *sample = nadir_samples_at(samples, i);
        if (folds[sample->feature] != settings->fold)
            nadir_samples_add(training_set, sample, sample->values, 1);
    }
    double importances[NADIR_MAX_MODEL_BANDS] = {0};
    g_autofree NadirClassifier *model = nadir_model_train(run, training_set, &labels->legend,
                                                          settings->training, importances, NULL);
    if (g_cancellable_set_error_if_cancelled(run->cancellable, error))
        return NULL;
    if (model == NULL)
        model = nadir_model_new(&(NadirClassifier){0});
    GByteArray *result = g_byte_array_new();
    g_byte_array_append(result, (const guint8 *)model, (guint)nadir_model_size(model));
    g_byte_array_append(result, (const guint8 *)importances, sizeof importances);
    return g_byte_array_free_to_bytes(result);
}

static void add_importances(const NadirClassifier *model, double *totals)
{
    double importances[NADIR_MAX_MODEL_BANDS];
    memcpy(importances, (const char *)model + nadir_model_size(model), sizeof importances);
    for (int band = 0; band < model->band_count; band++)
        totals[band] += importances[band];
}

typedef struct {
    NadirRun *run;
    NadirArena *arena;
    const Settings *settings;
    const NadirNode *samples;
    const NadirLegend *legend;
    gint64 *counts[METHODS]; /* a confusion matrix for each, or NULL once it could not be trained */
    double *importances;
} Validation;

static const NadirNode *plan_fold_model(const Validation *validation, int kind, int fold)
{
    static const NadirOperation operation = {.name = "fold-training", .analyse = train_fold};
    FoldSettings settings = {.training = validation->settings->training, .fold = fold};
    settings.training.kind = kind;
    return nadir_node_new(validation->arena, &(NadirNode){.operation = &operation,
                                                          .inputs = validation->samples->inputs,
                                                          .input_count = 1,
                                                          .analysis = validation->samples,
                                                          NADIR_SETTINGS(settings)});
}

static void count_prediction(const Validation *validation, int kind, int predicted,
                             const NadirSample *sample)
{
    validation->counts[kind][predicted * validation->legend->count + sample->label]++;
}

/* Reads the held-out pixels from the smoothed map of each model that is not NULL. */
static gboolean test_smoothed(const Validation *validation, const NadirNode *const *models,
                              const GPtrArray *held_out, GError **error)
{
    /* The maps' codes are the places in the legend. */
    NadirClass places[NADIR_MAX_CLASSES];
    for (int i = 0; i < validation->legend->count; i++)
        places[i] = (NadirClass){.code = i};
    NadirSignal maps[METHODS];
    int kinds[METHODS];
    int map_count = 0;
    for (int kind = 0; kind < METHODS; kind++) {
        if (models[kind] == NULL)
            continue;
        NadirPrediction prediction = {
            .model = models[kind],
            .kind = kind,
            .bands = validation->samples->inputs,
            .band_count = validation->samples->input_count,
            .legend = &(NadirLegend){.classes = places, .count = validation->legend->count},
            .smoothing = validation->settings->smoothing,
            .block_side = BLOCK_SIDE};
        maps[map_count] = nadir_prediction_signal(validation->arena, &prediction);
        kinds[map_count] = kind;
        map_count++;
    }
    if (map_count == 0 || held_out->len == 0)
        return TRUE;
    g_autofree NadirRunOfPixels *pixels = g_new(NadirRunOfPixels, held_out->len);
    for (guint i = 0; i < held_out->len; i++) {
        const NadirSample *sample = held_out->pdata[i];
        pixels[i] =
            (NadirRunOfPixels){.x = sample->position.x, .y = sample->position.y, .length = 1};
    }
    g_autofree float *predicted = nadir_gather_in_tiles(validation->run, maps, map_count, pixels,
                                                        held_out->len, BLOCK_SIDE, error);
    if (predicted == NULL)
        return FALSE;
    for (int map = 0; map < map_count; map++) {
        const float *labels = predicted + (size_t)map * held_out->len;
        for (guint i = 0; i < held_out->len; i++)
            if (!isnan(labels[i]))
                count_prediction(validation, kinds[map], (int)labels[i], held_out->pdata[i]);
    }
    return TRUE;
}

static gboolean test_fold(Validation *validation, int fold, const GPtrArray *held_out,
                          GError **error)
{
    const gboolean is_smoothed = validation->settings->smoothing > 0;
    const NadirNode *models[METHODS] = {0};
    for (int kind = 0; kind < METHODS; kind++) {
        if (validation->counts[kind] == NULL)
            continue;
        const NadirNode *node = plan_fold_model(validation, kind, fold);
        const NadirClassifier *model = nadir_run_analyse(validation->run, node, error);
        if (model == NULL)
            return FALSE;
        if (model->class_count == 0) {
            validation->counts[kind] = NULL;
            continue;
        }
        models[kind] = node;
        add_importances(model, validation->importances);
        for (guint i = 0; !is_smoothed && i < held_out->len; i++) {
            const NadirSample *sample = held_out->pdata[i];
            count_prediction(validation, kind, nadir_model_predict(model, sample->values), sample);
        }
    }
    return !is_smoothed || test_smoothed(validation, models, held_out, error);
}

static void normalise(double *values, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];
    for (int i = 0; sum > 0 && i < count; i++)
        values[i] /= sum;
}

static GBytes *assess(const NadirNode *node, NadirRun *run, GError **error)
{
    const Settings *settings = node->settings;
    const NadirLabels *labels = node->analysis->source;
    const NadirLegend *legend = &labels->legend;
    const NadirSamples *samples = nadir_run_result_of(run, node->analysis);
    const size_t cells = (size_t)legend->count * legend->count;
    const size_t size = sizeof(NadirAssessment) + cells * sizeof(gint64);
    g_autofree NadirAssessment *assessment = g_malloc0(size);
    g_autofree int *folds = assign_folds(samples, labels, assessment->has_one_feature);
    g_autoptr(NadirArena) arena = nadir_arena_new();
    Validation validation = {.run = run,
                             .arena = arena,
                             .settings = settings,
                             .samples = node->analysis,
                             .legend = legend,
                             .importances = assessment->importances};
    for (int kind = 0; kind < METHODS; kind++)
        validation.counts[kind] = nadir_arena_alloc(arena, gint64, cells);

    for (int fold = 0; fold < FOLDS; fold++) {
        g_autoptr(GPtrArray) held_out = g_ptr_array_new();
        for (int i = 0; i < samples->count; i++)
            if (folds[nadir_samples_at(samples, i)->feature] == fold)
                g_ptr_array_add(held_out, nadir_samples_at(samples, i));
        /* The first fold gives the importances even if nothing can be held out. */
        if ((fold == 0 || held_out->len > 0) && !test_fold(&validation, fold, held_out, error))
            return NULL;
    }
    for (int kind = 0; kind < METHODS; kind++) {
        const gint64 *counts = validation.counts[kind];
        assessment->overall[kind] = NAN;
        if (counts == NULL)
            continue;
        assessment->overall[kind] =
            nadir_confusion_overall((NadirConfusion){.legend = legend, .counts = counts});
        if (kind == settings->training.kind)
            memcpy(assessment->counts, counts, cells * sizeof *counts);
    }
    normalise(assessment->importances, samples->band_count);
    return g_bytes_new_take(g_steal_pointer(&assessment), size);
}

const NadirNode *nadir_assessment_node(NadirArena *arena, const NadirNode *samples,
                                       NadirTraining training, double smoothing)
{
    static const NadirOperation operation = {.name = "assessment", .analyse = assess};
    const Settings settings = {.training = training, .smoothing = (float)smoothing};
    return nadir_node_new(arena, &(NadirNode){.operation = &operation,
                                              .inputs = samples->inputs,
                                              .input_count = 1,
                                              .analysis = samples,
                                              NADIR_SETTINGS(settings)});
}
