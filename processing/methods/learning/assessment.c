#include "methods/learning/assessment.h"

#include "engine/analysis.h"
#include "methods/learning/prediction.h"

enum {
    FOLDS = 3,
    METHODS = NADIR_MODEL_DISTANCE,
    BLOCK_SIDE = 16, /* of the surroundings of held-out pixels that are classified at a time */
    PREDICTIONS_PER_JOB = 256,
};

/* What training without each fold gives. The models follow it. */
typedef struct {
    double importances[NADIR_MAX_MODEL_BANDS]; /* summed over the forests */
    size_t offsets[FOLDS][METHODS]; /* from its start; 0 for a model that was not trained */
} FoldModels;

static const NadirClassifier *fold_model(const FoldModels *all, int fold, int kind)
{
    const size_t offset = all->offsets[fold][kind];
    return offset != 0 ? (const NadirClassifier *)((const char *)all + offset) : NULL;
}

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

void nadir_find_untested_labels(const NadirSamples *samples, const NadirLabels *labels,
                                gboolean has_one_feature[256])
{
    g_free(assign_folds(samples, labels, has_one_feature));
}

typedef struct {
    NadirRun *run;
    const NadirLegend *legend;
    NadirTraining training;
    NadirSamples *sets[FOLDS]; /* NULL for a fold that is not needed */
    NadirClassifier *models[FOLDS][METHODS];
    double importances[FOLDS][NADIR_MAX_MODEL_BANDS];
} FoldTraining;

static void train_model(FoldTraining *job, int fold, NadirModelKind kind)
{
    NadirTraining training = job->training;
    training.kind = kind;
    if (job->sets[fold] != NULL)
        job->models[fold][kind] = nadir_model_train(job->run, job->sets[fold], job->legend,
                                                    training, job->importances[fold], NULL);
}

/* A forest takes every idle thread by itself, so the first job grows them all, while the others
 * train the models that take one thread. */
static void train_models(int index, gpointer data)
{
    if (index == 0) {
        for (int fold = 0; fold < FOLDS; fold++)
            train_model(data, fold, NADIR_MODEL_FOREST);
        return;
    }
    for (int kind = NADIR_MODEL_FOREST + 1; kind < METHODS; kind++)
        train_model(data, index - 1, kind);
}

/* The samples outside a fold. The first fold gives the importances even if it holds nothing out;
 * for any other that is NULL. */
static NadirSamples *select_training_set(const NadirSamples *samples, const int *folds, int fold)
{
    g_autofree NadirSamples *set = nadir_samples_new(samples->band_count, samples->count);
    for (int i = 0; i < samples->count; i++) {
        const NadirSample *sample = nadir_samples_at(samples, i);
        if (folds[sample->feature] != fold)
            nadir_samples_add(set, sample, sample->values, 1);
    }
    return fold == 0 || set->count < samples->count ? g_steal_pointer(&set) : NULL;
}

/* Frees the job's sets and models. */
static GBytes *take_fold_models(FoldTraining *job)
{
    FoldModels header = {0};
    GByteArray *result = g_byte_array_set_size(g_byte_array_new(), sizeof header);
    for (int fold = 0; fold < FOLDS; fold++) {
        g_free(job->sets[fold]);
        for (int band = 0; band < NADIR_MAX_MODEL_BANDS; band++)
            header.importances[band] += job->importances[fold][band];
        for (int kind = 0; kind < METHODS; kind++) {
            g_autofree NadirClassifier *model = job->models[fold][kind];
            if (model == NULL)
                continue;
            header.offsets[fold][kind] = result->len;
            g_byte_array_append(result, (const guint8 *)model, (guint)nadir_model_size(model));
        }
    }
    memcpy(result->data, &header, sizeof header);
    return g_byte_array_free_to_bytes(result);
}

/* Yields FoldModels. */
static GBytes *train_folds(const NadirNode *node, NadirRun *run, GError **error)
{
    const NadirLabels *labels = node->analysis->source;
    const NadirSamples *samples = nadir_run_result_of(run, node->analysis);
    g_autofree int *folds = assign_folds(samples, labels, (gboolean[256]){0});
    FoldTraining job = {
        .run = run, .legend = &labels->legend, .training = *(const NadirTraining *)node->settings};
    for (int fold = 0; fold < FOLDS; fold++)
        job.sets[fold] = select_training_set(samples, folds, fold);
    const gboolean done = nadir_run_each(run, 1 + FOLDS, train_models, &job, error);
    g_autoptr(GBytes) result = take_fold_models(&job);
    if (!done || g_cancellable_set_error_if_cancelled(run->cancellable, error))
        return NULL;
    return g_steal_pointer(&result);
}

/* All methods are trained, so the choice of one does not count in its key. */
static const NadirNode *plan_fold_models(NadirArena *arena, const NadirNode *samples,
                                         NadirTraining training)
{
    static const NadirOperation operation = {.name = "fold-training", .analyse = train_folds};
    training.kind = NADIR_MODEL_FOREST;
    return nadir_node_new(arena, &(NadirNode){.operation = &operation,
                                              .inputs = samples->inputs,
                                              .input_count = 1,
                                              .analysis = samples,
                                              NADIR_SETTINGS(training)});
}

typedef struct {
    int fold, kind;
} ModelChoice;

static GBytes *copy_fold_model(const NadirNode *node, NadirRun *run, GError **error)
{
    const ModelChoice *choice = node->settings;
    const NadirClassifier *model =
        fold_model(nadir_run_result_of(run, node->analysis), choice->fold, choice->kind);
    return g_bytes_new(model, nadir_model_size(model));
}

typedef struct {
    NadirRun *run;
    NadirArena *arena;
    const Settings *settings;
    const NadirNode *samples, *fold_models;
    const NadirLegend *legend;
    gint64 *counts[METHODS]; /* a confusion matrix for each, or NULL once it could not be trained */
} Validation;

static const NadirNode *plan_fold_model(const Validation *validation, int kind, int fold)
{
    static const NadirOperation operation = {.name = "fold-model", .analyse = copy_fold_model};
    const ModelChoice choice = {.fold = fold, .kind = kind};
    return nadir_node_new(validation->arena, &(NadirNode){.operation = &operation,
                                                          .inputs = validation->samples->inputs,
                                                          .input_count = 1,
                                                          .analysis = validation->fold_models,
                                                          NADIR_SETTINGS(choice)});
}

static void count_prediction(const Validation *validation, int kind, int predicted,
                             const NadirSample *sample)
{
    validation->counts[kind][predicted * validation->legend->count + sample->label]++;
}

/* Reads the held-out pixels from the smoothed map of each model. */
static gboolean test_smoothed(const Validation *validation, int fold, const GPtrArray *held_out,
                              GError **error)
{
    /* The maps' codes are the places in the legend. */
    NadirClass places[NADIR_MAX_CLASSES];
    for (int i = 0; i < validation->legend->count; i++)
        places[i] = (NadirClass){.code = i};
    NadirSignal maps[METHODS];
    int kinds[METHODS];
    int map_count = 0;
    for (int kind = 0; kind < METHODS; kind++) {
        if (validation->counts[kind] == NULL)
            continue;
        NadirPrediction prediction = {
            .model = plan_fold_model(validation, kind, fold),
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

typedef struct {
    const NadirClassifier *model;
    const GPtrArray *samples;
    int *labels;
} Predictions;

static void predict_some(int index, gpointer data)
{
    const Predictions *job = data;
    const int end = MIN((index + 1) * PREDICTIONS_PER_JOB, (int)job->samples->len);
    for (int i = index * PREDICTIONS_PER_JOB; i < end; i++) {
        const NadirSample *sample = job->samples->pdata[i];
        job->labels[i] = nadir_model_predict(job->model, sample->values);
    }
}

static gboolean test_fold(Validation *validation, int fold, const GPtrArray *held_out,
                          GError **error)
{
    const FoldModels *all = nadir_run_result_of(validation->run, validation->fold_models);
    for (int kind = 0; kind < METHODS; kind++)
        if (fold_model(all, fold, kind) == NULL)
            validation->counts[kind] = NULL;
    if (validation->settings->smoothing > 0)
        return test_smoothed(validation, fold, held_out, error);

    g_autofree int *labels = g_new0(int, held_out->len + 1);
    const int job_count = nadir_divide_up((int)held_out->len, PREDICTIONS_PER_JOB);
    for (int kind = 0; kind < METHODS; kind++) {
        if (validation->counts[kind] == NULL)
            continue;
        Predictions job = {
            .model = fold_model(all, fold, kind), .samples = held_out, .labels = labels};
        if (!nadir_run_each(validation->run, job_count, predict_some, &job, error))
            return FALSE;
        for (guint i = 0; i < held_out->len; i++)
            count_prediction(validation, kind, labels[i], held_out->pdata[i]);
    }
    return TRUE;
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
    g_autofree int *folds = assign_folds(samples, labels, (gboolean[256]){0});
    g_autoptr(NadirArena) arena = nadir_arena_new();
    Validation validation = {.run = run,
                             .arena = arena,
                             .settings = settings,
                             .samples = node->analysis,
                             .fold_models =
                                 plan_fold_models(arena, node->analysis, settings->training),
                             .legend = legend};
    const FoldModels *all = nadir_run_analyse(run, validation.fold_models, error);
    if (all == NULL)
        return NULL;
    memcpy(assessment->importances, all->importances, sizeof all->importances);
    for (int kind = 0; kind < METHODS; kind++)
        validation.counts[kind] = nadir_arena_alloc(arena, gint64, cells);

    for (int fold = 0; fold < FOLDS; fold++) {
        g_autoptr(GPtrArray) held_out = g_ptr_array_new();
        for (int i = 0; i < samples->count; i++)
            if (folds[nadir_samples_at(samples, i)->feature] == fold)
                g_ptr_array_add(held_out, nadir_samples_at(samples, i));
        if (held_out->len > 0 && !test_fold(&validation, fold, held_out, error))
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
