/* A trained model, as one block of plain data, and what it makes of a pixel. */
#pragma once

#include "engine/sample.h"
#include "raster/operations/vector.h"

/* The first three in the order of the choices of --method. */
typedef enum {
    NADIR_MODEL_FOREST,
    NADIR_MODEL_LIKELIHOOD,
    NADIR_MODEL_ANGLE,
    NADIR_MODEL_DISTANCE,
} NadirModelKind;

enum {
    NADIR_MAX_CLASSES = 254,
    NADIR_MAX_MODEL_BANDS = 512,
    NADIR_MAX_TREES = 1000,
    NADIR_MAX_TREE_DEPTH = 62,
    NADIR_LEVELS = 4096,
    NADIR_MAX_CUTS = 254,
    NADIR_LEAF = 0xffff,
};

/* A forest sees a band as bins, between cuts that lie on even levels. */
typedef struct {
    float low, scale; /* from values to levels */
    int cut_count;
    uint8_t bins[NADIR_LEVELS];
} NadirBinning;

/* Trees follow each other, each in preorder. Bins up to `bin` go to the next node. */
typedef struct {
    uint16_t band; /* or NADIR_LEAF, and then `bin` is the class */
    uint16_t bin;
    int32_t end; /* the node after those under it */
} NadirTreeNode;

/* A forest is followed by a binning for each band, and its nodes. The others are followed by the
 * terms of each class: its mean, and then for likelihood the rows of the triangle that whitens it
 * and half the logarithm of its determinant, or for distance each band's weight. */
typedef struct {
    int kind, band_count, class_count, tree_count, node_count;
    uint8_t labels[256]; /* each class's place in the legend */
} NadirClassifier;

/* The settings of a node that applies a model. */
typedef struct {
    int gives_confidence;
    uint8_t codes[256]; /* of each place in the legend */
} NadirPredictionSettings;

NADIR_INLINE const NadirBinning *nadir_model_binnings(const NadirClassifier *model)
{
    return (const NadirBinning *)(model + 1);
}

NADIR_INLINE const NadirTreeNode *nadir_model_nodes(const NadirClassifier *model)
{
    return (const NadirTreeNode *)(nadir_model_binnings(model) + model->band_count);
}

NADIR_INLINE ptrdiff_t nadir_model_term_count(const NadirClassifier *model)
{
    const ptrdiff_t bands = model->band_count;
    if (model->kind == NADIR_MODEL_LIKELIHOOD)
        return bands + bands * (bands + 1) / 2 + 1;
    if (model->kind == NADIR_MODEL_DISTANCE)
        return 2 * bands;
    return bands;
}

NADIR_INLINE const float *nadir_model_terms(const NadirClassifier *model, int index)
{
    return (const float *)(model + 1) + index * nadir_model_term_count(model);
}

NADIR_INLINE size_t nadir_model_size(const NadirClassifier *model)
{
    if (model->kind == NADIR_MODEL_FOREST)
        return sizeof *model + model->band_count * sizeof(NadirBinning) +
               model->node_count * sizeof(NadirTreeNode);
    return sizeof *model + model->class_count * nadir_model_term_count(model) * sizeof(float);
}

/* NaN gives 0. */
NADIR_INLINE int nadir_level_of(float low, float scale, float value)
{
    float level = (value - low) * scale;
    level = level > 0 ? level : 0;
    return (int)(level < NADIR_LEVELS - 1 ? level : NADIR_LEVELS - 1);
}

NADIR_INLINE uint8_t nadir_bin_of(const NadirBinning *binning, float value)
{
    return nadir_is_missing(value)
               ? (uint8_t)NADIR_NO_CLASS
               : binning->bins[nadir_level_of(binning->low, binning->scale, value)];
}

/* The class of one pixel's bins. Ties go to the first. */
NADIR_INLINE int nadir_forest_vote(const NadirClassifier *model, const uint8_t *bins,
                                   ptrdiff_t stride, float *confidence)
{
    const NadirTreeNode *nodes = nadir_model_nodes(model);
    uint16_t votes[NADIR_MAX_CLASSES];
    for (int i = 0; i < model->class_count; i++)
        votes[i] = 0;
    for (int root = 0; root < model->node_count; root = nodes[root].end) {
        int at = root;
        while (nodes[at].band != NADIR_LEAF)
            at = bins[nodes[at].band * stride] <= nodes[at].bin ? at + 1 : nodes[at + 1].end;
        votes[nodes[at].bin]++;
    }
    int winner = 0;
    int max_votes = 0;
    for (int i = 0; i < model->class_count; i++) {
        winner = votes[i] > max_votes ? i : winner;
        max_votes = nadir_max(votes[i], max_votes);
    }
    *confidence = (float)max_votes / (float)model->tree_count;
    return winner;
}

/* The cost of a class for pixels whose bands lie `stride` floats apart: the squared distance, the
 * negative log-likelihood, or the negated dot product with the class's direction. */
NADIR_INLINE NadirVector nadir_class_cost(const NadirClassifier *model, int index,
                                          const float *values, ptrdiff_t stride)
{
    const float *mean = nadir_model_terms(model, index);
    const float *weights = mean + model->band_count;
    NadirVector sum = nadir_vector_of(0);
    for (int band = 0; band < model->band_count; band++) {
        NadirVector value = nadir_vector_load(values + band * stride);
        NadirVector part = nadir_vector_of(0);
        if (model->kind == NADIR_MODEL_DISTANCE)
            part = (value - mean[band]) * weights[band];
        for (int other = 0; model->kind == NADIR_MODEL_LIKELIHOOD && other <= band; other++)
            part += (nadir_vector_load(values + other * stride) - mean[other]) * *weights++;
        sum += model->kind == NADIR_MODEL_ANGLE ? value * -mean[band] : part * part;
    }
    return model->kind == NADIR_MODEL_LIKELIHOOD ? 0.5F * sum + *weights : sum;
}

/* The class that fits best, NaN without data, and the two lowest costs. */
typedef struct {
    NadirVector winner, best_cost, second_cost;
} NadirClassRanking;

NADIR_INLINE NadirClassRanking nadir_rank_classes(const NadirClassifier *model, const float *values,
                                                  ptrdiff_t stride)
{
    NadirClassRanking ranking = {nadir_vector_of(NAN), nadir_vector_of(INFINITY),
                                 nadir_vector_of(INFINITY)};
    for (int i = 0; i < model->class_count; i++) {
        NadirVector cost = nadir_class_cost(model, i, values, stride);
        NadirMask wins = cost < ranking.best_cost;
        ranking.second_cost = nadir_vector_select(
            wins, ranking.best_cost,
            nadir_vector_select(cost < ranking.second_cost, cost, ranking.second_cost));
        ranking.best_cost = nadir_vector_select(wins, cost, ranking.best_cost);
        ranking.winner = nadir_vector_select(wins, nadir_vector_of((float)i), ranking.winner);
    }
    return ranking;
}

/* From 0.5 for a tie of the best two to 1: by their likelihoods, or by their squared angles. */
NADIR_INLINE float nadir_ranking_confidence(const NadirClassifier *model, const float *values,
                                            ptrdiff_t stride, float best_cost, float second_cost)
{
    if (model->kind == NADIR_MODEL_LIKELIHOOD)
        return 1 / (1 + expf(best_cost - second_cost));
    float squares = 0;
    for (int band = 0; band < model->band_count; band++)
        squares += values[band * stride] * values[band * stride];
    float near = fmaxf(sqrtf(squares) + best_cost, 0);
    float far = fmaxf(sqrtf(squares) + second_cost, 0);
    return far > 0 ? far / (near + far) : 0.5F;
}
