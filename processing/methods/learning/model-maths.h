/* A trained model, as one block of plain data, and what it makes of a pixel. */
#pragma once

#include "engine/sample.h"
#include "raster/operations/vector.h"

/* The first four in the order of the choices of --method. */
typedef enum {
    NADIR_MODEL_FOREST,
    NADIR_MODEL_LIKELIHOOD,
    NADIR_MODEL_ANGLE,
    NADIR_MODEL_NETWORK,
    NADIR_MODEL_DISTANCE,
} NadirModelKind;

enum {
    NADIR_MAX_CLASSES = 254,
    NADIR_MAX_MODEL_BANDS = 512,
    NADIR_MAX_TREES = 1000,
    NADIR_MAX_TREE_DEPTH = 62,
    NADIR_LEVELS = 4096,
    NADIR_MAX_CUTS = 254,
    NADIR_HIDDEN_UNITS = 32,
    NADIR_PROBABILITY_LEVELS = 254,
};

/* A forest sees a band as bins, between cuts that lie on even levels. */
typedef struct {
    float low, scale; /* from values to levels */
    int cut_count;
    uint8_t bins[NADIR_LEVELS];
} NadirBinning;

/* A node of a tree is the index of a split, or for a leaf the complement of its class, which is
 * negative. Pixels whose bin in the band is at most `bin` go to the first child. */
typedef struct {
    uint16_t band, bin;
    int32_t children[2];
} NadirSplit;

/* A network sees a band as value × scale + offset, which has a mean of 0 and a deviation of 1. */
typedef struct {
    float scale, offset;
    float weights[NADIR_HIDDEN_UNITS];
} NadirNetworkInput;

/* A forest is followed by a binning for each band, each tree's root, and the splits. The others are
 * followed by the terms of each class: its mean, and then for likelihood the rows of the triangle
 * that whitens it and half the logarithm of its determinant, or for distance each band's weight. A
 * network's terms are the weights of the hidden units and a bias. After them come the biases of
 * those units, and an input for each band. */
typedef struct {
    int kind, band_count, class_count, tree_count, split_count;
    uint8_t labels[256]; /* each class's place in the legend */
} NadirClassifier;

typedef enum {
    NADIR_PREDICT_CLASSES,
    NADIR_PREDICT_CONFIDENCE,
    /* Bytes for each place in the legend, in proportion to its probability. */
    NADIR_PREDICT_PROBABILITIES,
} NadirPredictionOutput;

/* The settings of a node that applies a model. */
typedef struct {
    int output;
    uint8_t codes[256]; /* of each place in the legend */
} NadirPredictionSettings;

NADIR_INLINE const NadirBinning *nadir_model_binnings(const NadirClassifier *model)
{
    return (const NadirBinning *)(model + 1);
}

NADIR_INLINE const int32_t *nadir_model_roots(const NadirClassifier *model)
{
    return (const int32_t *)(nadir_model_binnings(model) + model->band_count);
}

NADIR_INLINE const NadirSplit *nadir_model_splits(const NadirClassifier *model)
{
    return (const NadirSplit *)(nadir_model_roots(model) + model->tree_count);
}

NADIR_INLINE ptrdiff_t nadir_model_term_count(const NadirClassifier *model)
{
    const ptrdiff_t bands = model->band_count;
    if (model->kind == NADIR_MODEL_LIKELIHOOD)
        return bands + bands * (bands + 1) / 2 + 1;
    if (model->kind == NADIR_MODEL_DISTANCE)
        return 2 * bands;
    if (model->kind == NADIR_MODEL_NETWORK)
        return NADIR_HIDDEN_UNITS + 1;
    return bands;
}

NADIR_INLINE const float *nadir_model_terms(const NadirClassifier *model, int index)
{
    return (const float *)(model + 1) + index * nadir_model_term_count(model);
}

NADIR_INLINE const float *nadir_network_biases(const NadirClassifier *model)
{
    return nadir_model_terms(model, model->class_count);
}

NADIR_INLINE const NadirNetworkInput *nadir_network_inputs(const NadirClassifier *model)
{
    return (const NadirNetworkInput *)(nadir_network_biases(model) + NADIR_HIDDEN_UNITS);
}

NADIR_INLINE size_t nadir_model_size(const NadirClassifier *model)
{
    if (model->kind == NADIR_MODEL_FOREST)
        return sizeof *model + model->band_count * sizeof(NadirBinning) +
               model->tree_count * sizeof(int32_t) + model->split_count * sizeof(NadirSplit);
    size_t size =
        sizeof *model + model->class_count * nadir_model_term_count(model) * sizeof(float);
    if (model->kind == NADIR_MODEL_NETWORK)
        size += NADIR_HIDDEN_UNITS * sizeof(float) + model->band_count * sizeof(NadirNetworkInput);
    return size;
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
    return binning->bins[nadir_level_of(binning->low, binning->scale, value)];
}

/* Ties go to the first. */
NADIR_INLINE int nadir_most_voted(const uint16_t *votes, int class_count)
{
    int winner = 0;
    for (int i = 1; i < class_count; i++)
        if (votes[i] > votes[winner])
            winner = i;
    return winner;
}

/* Whether the leader stays ahead of every class even if that gets all the remaining votes. */
NADIR_INLINE bool nadir_is_vote_settled(const uint16_t *votes, int class_count, int remaining)
{
    const int winner = nadir_most_voted(votes, class_count);
    for (int i = 0; i < class_count; i++)
        if (i != winner && votes[i] + remaining >= votes[winner])
            return false;
    return true;
}

/* The votes for each class of one pixel's bins. If it stops early, only their winner holds. */
NADIR_INLINE void nadir_forest_vote(const NadirClassifier *model, const uint8_t *bins,
                                    bool stops_early, uint16_t *votes)
{
    const int trees_between_checks = 8;
    const NadirSplit *splits = nadir_model_splits(model);
    for (int i = 0; i < model->class_count; i++)
        votes[i] = 0;
    for (int remaining = model->tree_count; remaining > 0; remaining--) {
        if (stops_early && 2 * remaining < model->tree_count &&
            remaining % trees_between_checks == 0 &&
            nadir_is_vote_settled(votes, model->class_count, remaining))
            return;
        int node = nadir_model_roots(model)[model->tree_count - remaining];
        while (node >= 0)
            node = splits[node].children[bins[splits[node].band] > splits[node].bin];
        votes[~node]++;
    }
}

/* The votes themselves, if they fit. */
NADIR_INLINE int nadir_level_of_votes(int votes, int tree_count)
{
    const float scale =
        (float)NADIR_PROBABILITY_LEVELS / (float)nadir_max(tree_count, NADIR_PROBABILITY_LEVELS);
    return (int)rintf((float)votes * scale);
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

/* The outputs of a network's hidden layer. NaN passes through it. */
NADIR_INLINE void nadir_network_activate(const NadirClassifier *model, const float *values,
                                         ptrdiff_t stride, NadirVector *units)
{
    enum {
        AT_ONCE = 8
    }; /* as many as stay in registers */
    const NadirNetworkInput *inputs = nadir_network_inputs(model);
    NADIR_UNROLL
    for (int first = 0; first < NADIR_HIDDEN_UNITS; first += AT_ONCE) {
        NadirVector sums[AT_ONCE];
        NADIR_UNROLL
        for (int i = 0; i < AT_ONCE; i++)
            sums[i] = nadir_vector_of(nadir_network_biases(model)[first + i]);
        for (int band = 0; band < model->band_count; band++) {
            const NadirNetworkInput *input = &inputs[band];
            const NadirVector value =
                nadir_vector_load(values + band * stride) * input->scale + input->offset;
            NADIR_UNROLL
            for (int i = 0; i < AT_ONCE; i++)
                sums[i] += value * input->weights[first + i];
        }
        NADIR_UNROLL
        for (int i = 0; i < AT_ONCE; i++)
            units[first + i] = nadir_vector_select(sums[i] < 0.0F, nadir_vector_of(0), sums[i]);
    }
}

/* The cost of each class, for any model but a forest. A network's is the negated logit. */
NADIR_INLINE void nadir_class_costs(const NadirClassifier *model, const float *values,
                                    ptrdiff_t stride, NadirVector *costs)
{
    if (model->kind != NADIR_MODEL_NETWORK) {
        for (int i = 0; i < model->class_count; i++)
            costs[i] = nadir_class_cost(model, i, values, stride);
        return;
    }
    NadirVector units[NADIR_HIDDEN_UNITS];
    nadir_network_activate(model, values, stride, units);
    for (int i = 0; i < model->class_count; i++) {
        const float *weights = nadir_model_terms(model, i);
        NadirVector even = nadir_vector_of(weights[NADIR_HIDDEN_UNITS]);
        NadirVector odd = nadir_vector_of(0);
        NADIR_UNROLL
        for (int unit = 0; unit < NADIR_HIDDEN_UNITS; unit += 2) {
            even += units[unit] * weights[unit];
            odd += units[unit + 1] * weights[unit + 1];
        }
        costs[i] = -(even + odd);
    }
}

/* The class that fits best, NaN without data, and the two lowest costs. */
typedef struct {
    NadirVector winner, best_cost, second_cost;
} NadirClassRanking;

NADIR_INLINE NadirClassRanking nadir_ranking_begin(void)
{
    NadirClassRanking ranking = {nadir_vector_of(NAN), nadir_vector_of(INFINITY),
                                 nadir_vector_of(INFINITY)};
    return ranking;
}

/* Ties go to the class that came first. */
NADIR_INLINE void nadir_ranking_add(NadirClassRanking *ranking, int index, NadirVector cost)
{
    const NadirMask wins = cost < ranking->best_cost;
    const NadirVector second =
        nadir_vector_select(cost < ranking->second_cost, cost, ranking->second_cost);
    ranking->second_cost = nadir_vector_select(wins, ranking->best_cost, second);
    ranking->best_cost = nadir_vector_select(wins, cost, ranking->best_cost);
    ranking->winner = nadir_vector_select(wins, nadir_vector_of((float)index), ranking->winner);
}

NADIR_INLINE NadirClassRanking nadir_rank_classes(const NadirVector *costs, int class_count)
{
    NadirClassRanking ranking = nadir_ranking_begin();
    for (int i = 0; i < class_count; i++)
        nadir_ranking_add(&ranking, i, costs[i]);
    return ranking;
}

NADIR_INLINE float nadir_spectrum_length(const float *values, ptrdiff_t stride, int band_count)
{
    float squares = 0;
    for (int band = 0; band < band_count; band++)
        squares += values[band * stride] * values[band * stride];
    return sqrtf(squares);
}

/* From 0.5 for a tie of the best two to 1: by their probabilities, or by their squared angles. */
NADIR_INLINE float nadir_ranking_confidence(const NadirClassifier *model, const float *values,
                                            ptrdiff_t stride, float best_cost, float second_cost)
{
    if (model->kind != NADIR_MODEL_ANGLE)
        return 1 / (1 + expf(best_cost - second_cost));
    const float length = nadir_spectrum_length(values, stride, model->band_count);
    float near = fmaxf(length + best_cost, 0);
    float far = fmaxf(length + second_cost, 0);
    return far > 0 ? far / (near + far) : 0.5F;
}

/* e to a power up to 0, within 10⁻⁴, as the 256th power of a Taylor series. Unlike expf it
 * vectorises, and gives the same bits on every back end. Powers under −30, and NaN, count as −30.
 */
NADIR_INLINE NadirVector nadir_softmax_exp(NadirVector power)
{
    const NadirVector x =
        nadir_vector_select(power > -30.0F, power, nadir_vector_of(-30)) * (1.0F / 256);
    NadirVector result = 1.0F + x * (1.0F + x * (0.5F + x * (1.0F / 6)));
    NADIR_UNROLL
    for (int i = 0; i < 8; i++)
        result *= result;
    return result;
}

/* Replaces the costs by probabilities, times NADIR_PROBABILITY_LEVELS: their softmax, or for an
 * angle in inverse proportion to its square. Only that needs the `length` of the spectrum. */
NADIR_INLINE void nadir_costs_to_levels(const NadirClassifier *model, NadirVector best_cost,
                                        NadirVector length, NadirVector *costs)
{
    NadirVector total = nadir_vector_of(0);
    for (int i = 0; i < model->class_count; i++) {
        if (model->kind == NADIR_MODEL_ANGLE) {
            const NadirVector ratio = nadir_vector_abs((length + best_cost) / (length + costs[i]));
            costs[i] = nadir_vector_select(ratio < 1.0F, ratio, nadir_vector_of(1));
        } else {
            costs[i] = nadir_softmax_exp(best_cost - costs[i]);
        }
        total += costs[i];
    }
    const NadirVector scale = (float)NADIR_PROBABILITY_LEVELS / total;
    for (int i = 0; i < model->class_count; i++)
        costs[i] = nadir_vector_floor(costs[i] * scale + 0.5F);
}
