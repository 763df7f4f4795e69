#include "methods/learning/assessment.h"

#include "engine/analysis.h"

enum {
    FOLDS = 3
};

/* Assigns each label's features to the folds in turn. Those that are never held out get -1. */
static int *assign_folds(const NadirSamples *samples, const NadirLabels *labels,
                         NadirAssessment *assessment)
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
        assessment->has_one_feature[label] = assigned[label] == 1;
    for (int i = 0; i < feature_count; i++)
        if (has_samples[i] && assigned[labels->places[i]] == 1)
            folds[i] = -1;
    return folds;
}

static gboolean test_fold(NadirRun *run, const NadirSamples *samples, const NadirLegend *legend,
                          const int *folds, int fold, NadirTraining training, double *importances,
                          gint64 *counts)
{
    g_autofree NadirSamples *training_set = nadir_samples_new(samples->band_count, samples->count);
    for (int i = 0; i < samples->count; i++) {
        const NadirSample *sample = nadir_samples_at(samples, i);
        if (folds[sample->feature] != fold)
            nadir_samples_add(training_set, sample->label, sample->feature, sample->values, 1);
    }
    if (training_set->count == samples->count && fold > 0)
        return TRUE;
    g_autofree NadirClassifier *model =
        nadir_model_train(run, training_set, legend, training, importances, NULL);
    if (model == NULL)
        return FALSE;
    for (int i = 0; i < samples->count; i++) {
        const NadirSample *sample = nadir_samples_at(samples, i);
        if (folds[sample->feature] != fold)
            continue;
        int predicted = nadir_model_predict(model, sample->values);
        counts[predicted * legend->count + sample->label]++;
    }
    return TRUE;
}

static GBytes *assess(const NadirNode *node, NadirRun *run, GError **error)
{
    const NadirTraining *chosen = node->settings;
    const NadirLabels *labels = node->analysis->source;
    const NadirSamples *samples = nadir_run_result_of(run, node->analysis);
    const size_t matrix_size = (size_t)labels->legend.count * labels->legend.count * sizeof(gint64);
    g_autofree NadirAssessment *assessment = g_malloc0(sizeof *assessment + matrix_size);
    g_autofree int *folds = assign_folds(samples, labels, assessment);
    for (int kind = 0; kind < NADIR_MODEL_DISTANCE; kind++) {
        g_autofree gint64 *counts = g_malloc0(matrix_size);
        gboolean works = TRUE;
        for (int fold = 0; works && fold < FOLDS; fold++)
            works = test_fold(
                run, samples, &labels->legend, folds, fold,
                (NadirTraining){.kind = kind, .trees = chosen->trees, .seed = chosen->seed},
                assessment->importances, counts);
        if (g_cancellable_set_error_if_cancelled(run->cancellable, error))
            return NULL;
        assessment->overall[kind] = works ? nadir_confusion_overall((NadirConfusion){
                                                .legend = &labels->legend, .counts = counts})
                                          : NAN;
        if (works && kind == chosen->kind)
            memcpy(assessment->counts, counts, matrix_size);
    }
    double sum = 0;
    for (int band = 0; band < samples->band_count; band++)
        sum += assessment->importances[band];
    for (int band = 0; sum > 0 && band < samples->band_count; band++)
        assessment->importances[band] /= sum;
    return g_bytes_new(assessment, sizeof *assessment + matrix_size);
}

const NadirNode *nadir_assessment_node(NadirArena *arena, const NadirNode *samples,
                                       NadirTraining training, int step)
{
    static const NadirOperation operation = {.name = "assessment", .analyse = assess};
    return nadir_node_new(arena, &(NadirNode){.operation = &operation,
                                              .inputs = samples->inputs,
                                              .input_count = 1,
                                              .analysis = samples,
                                              NADIR_SETTINGS(training),
                                              .step = step});
}
