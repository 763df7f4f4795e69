#include "methods/learning/model.h"

const NadirChoice nadir_model_choices[] = {{"forest", N_("Random forest")},
                                           {"likelihood", N_("Maximum likelihood")},
                                           {"angle", N_("Spectral angle")},
                                           {"network", N_("Neural network")},
                                           {0}};

NadirClassifier *nadir_model_new(const NadirClassifier *header)
{
    NadirClassifier *model = g_malloc0(nadir_model_size(header));
    *model = *header;
    return model;
}

static void find_mean(const NadirSamples *samples, int label, double *mean)
{
    for (int i = 0; i < samples->count; i++) {
        const NadirSample *sample = nadir_samples_at(samples, i);
        if (sample->label != label)
            continue;
        for (int band = 0; band < samples->band_count; band++)
            mean[band] += sample->values[band];
    }
    for (int band = 0; band < samples->band_count; band++)
        mean[band] /= samples->of_label[label];
}

/* The inverse of the covariance's Cholesky factor. It is not LAPACK's, whose last bits vary by
 * machine, and would move pixels between classes. FALSE if a band adds nothing to those before. */
static gboolean whiten(const NadirSamples *samples, int label, const double *mean, float *terms)
{
    const ptrdiff_t n = samples->band_count;
    g_autofree double *factor = g_new0(double, 2 * n * n);
    double *inverse = factor + n * n;
    double half_log_determinant = 0;
    for (int i = 0; i < samples->count; i++) {
        const NadirSample *sample = nadir_samples_at(samples, i);
        if (sample->label != label)
            continue;
        for (int row = 0; row < n; row++)
            for (int column = 0; column <= row; column++)
                factor[row * n + column] +=
                    (sample->values[row] - mean[row]) * (sample->values[column] - mean[column]);
    }
    for (int row = 0; row < n; row++) {
        double *factor_row = factor + row * n;
        double variance = factor_row[row] / (samples->of_label[label] - 1);
        for (int column = 0; column <= row; column++) {
            double rest = factor_row[column] / (samples->of_label[label] - 1);
            for (int k = 0; k < column; k++)
                rest -= factor_row[k] * factor[column * n + k];
            if (column == row && !(rest > 1e-9 * variance && rest > 1e-13 * mean[row] * mean[row]))
                return FALSE;
            factor_row[column] = column == row ? sqrt(rest) : rest / factor[column * n + column];
        }
        for (int column = 0; column <= row; column++) {
            double rest = column == row;
            for (int k = column; k < row; k++)
                rest -= factor_row[k] * inverse[k * n + column];
            inverse[row * n + column] = rest / factor_row[row];
            *terms++ = (float)inverse[row * n + column];
        }
        half_log_determinant += log(factor_row[row]);
    }
    *terms = (float)half_log_determinant;
    return TRUE;
}

/* Fills in the terms of one class of a likelihood or an angle model. */
static gboolean fit_class(NadirClassifier *model, int index, const NadirSamples *samples,
                          const char *name, GError **error)
{
    const int label = model->labels[index];
    const int bands = model->band_count;
    float *terms = (float *)nadir_model_terms(model, index);
    g_autofree double *mean = g_new0(double, bands);
    find_mean(samples, label, mean);
    double squares = 0;
    for (int band = 0; band < bands; band++)
        squares += mean[band] * mean[band];
    const double length = model->kind == NADIR_MODEL_ANGLE && squares > 0 ? sqrt(squares) : 1;
    for (int band = 0; band < bands; band++)
        terms[band] = (float)(mean[band] / length);
    if (model->kind == NADIR_MODEL_ANGLE)
        return bands > 1 ||
               nadir_fail(error, NADIR_ERROR_SCENE, _("A spectral angle needs two bands."));
    if (samples->of_label[label] <= bands)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("“%s” has too few pixels for a covariance: %d, and it takes %d. Add "
                            "more, or use the forest."),
                          name, samples->of_label[label], bands + 1);
    return whiten(samples, label, mean, terms + bands) ||
           nadir_fail(error, NADIR_ERROR_SCENE,
                      _("In “%s” a band is constant or follows from the others, so it has no "
                        "covariance. Add more pixels, or use the forest."),
                      name);
}

NadirClassifier *nadir_model_train(NadirRun *run, const NadirSamples *samples,
                                   const NadirLegend *legend, NadirTraining training,
                                   double *importances, GError **error)
{
    NadirClassifier header = {.kind = training.kind, .band_count = samples->band_count};
    const char *empty_class = "";
    for (int label = 0; label < legend->count; label++) {
        if (samples->of_label[label] > 0)
            header.labels[header.class_count++] = (guint8)label;
        else
            empty_class = legend->classes[label].name;
    }
    if (header.class_count < 2) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("“%s” has no pixel with data, as under a masked cloud, and it takes two "
                      "classes that do."),
                    empty_class);
        return NULL;
    }
    if (training.kind == NADIR_MODEL_FOREST) {
        header.tree_count = training.trees;
        return nadir_forest_grow(run, samples, header, training.seed, importances, error);
    }
    if (training.kind == NADIR_MODEL_NETWORK)
        return nadir_network_train(run, samples, header, training.seed, error);
    g_autofree NadirClassifier *model = nadir_model_new(&header);
    for (int i = 0; i < model->class_count; i++)
        if (!fit_class(model, i, samples, legend->classes[model->labels[i]].name, error))
            return NULL;
    return g_steal_pointer(&model);
}

int nadir_model_predict(const NadirClassifier *model, const float *values)
{
    if (model->kind == NADIR_MODEL_FOREST) {
        guint8 bins[NADIR_MAX_MODEL_BANDS] = {0};
        for (int band = 0; band < model->band_count; band++)
            bins[band] = nadir_bin_of(nadir_model_binnings(model) + band, values[band]);
        guint16 votes[NADIR_MAX_CLASSES] = {0};
        nadir_forest_vote(model, bins, true, votes);
        return model->labels[nadir_most_voted(votes, model->class_count)];
    }
    /* Only the first lane counts. */
    float padded[NADIR_MAX_MODEL_BANDS + NADIR_LANES] = {0};
    memcpy(padded, values, model->band_count * sizeof *values);
    NadirVector costs[NADIR_MAX_CLASSES];
    nadir_class_costs(model, padded, 1, costs);
    float winner = nadir_rank_classes(costs, model->class_count).winner[0];
    return model->labels[isnan(winner) ? 0 : (int)winner];
}

void nadir_binning_set_cuts(NadirBinning *binning, const int *cuts, int count)
{
    binning->cut_count = count;
    for (int level = 0, bin = 0; level < NADIR_LEVELS; level++) {
        if (bin < count && cuts[bin] == level)
            bin++;
        binning->bins[level] = (guint8)bin;
    }
}
