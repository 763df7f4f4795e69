/* The CPU kernel of the models that give each class a cost. */
#include "methods/learning/model-maths.h"
#include "raster/operations/row.h"

/* Up to a vector of pixels along a row. */
typedef struct {
    int x, y, count;
    const float *values; /* their bands lie `stride` floats apart */
    ptrdiff_t stride;
} Pixels;

static void store_classes(const NadirTask *task, Pixels pixels, NadirVector winners)
{
    const NadirClassifier *model = task->analysis;
    const NadirPredictionSettings *settings = task->settings;
    uint8_t *codes = nadir_plane_at(task->outputs, pixels.x, pixels.y);
    for (int lane = 0; lane < pixels.count; lane++) {
        codes[lane] = NADIR_NO_CLASS;
        if (!nadir_is_missing(winners[lane]))
            codes[lane] = settings->codes[model->labels[(int)winners[lane]]];
    }
}

static void store_confidence(const NadirTask *task, Pixels pixels, const NadirClassRanking *ranking)
{
    float *output = nadir_plane_at(task->outputs, pixels.x, pixels.y);
    for (int lane = 0; lane < pixels.count; lane++) {
        output[lane] = NAN;
        if (!nadir_is_missing(ranking->winner[lane]))
            output[lane] =
                nadir_ranking_confidence(task->analysis, pixels.values + lane, pixels.stride,
                                         ranking->best_cost[lane], ranking->second_cost[lane]);
    }
}

static void store_probabilities(const NadirTask *task, Pixels pixels,
                                const NadirClassRanking *ranking, NadirVector *costs)
{
    const NadirClassifier *model = task->analysis;
    NadirVector lengths = {0};
    for (int lane = 0; model->kind == NADIR_MODEL_ANGLE && lane < NADIR_LANES; lane++)
        lengths[lane] =
            nadir_spectrum_length(pixels.values + lane, pixels.stride, model->band_count);
    nadir_costs_to_levels(model, ranking->best_cost, lengths, costs);
    for (int label = 0, index = 0; label < task->output_count; label++) {
        NadirVector levels = {0};
        if (index < model->class_count && model->labels[index] == label) {
            levels = costs[index];
            index++;
        }
        levels =
            nadir_vector_select(ranking->winner >= 0.0F, levels, nadir_vector_of(NADIR_NO_CLASS));
        const NadirMask whole = __builtin_convertvector(levels, NadirMask);
        uint8_t *output = nadir_plane_at(&task->outputs[label], pixels.x, pixels.y);
        for (int lane = 0; lane < pixels.count; lane++)
            output[lane] = (uint8_t)whole[lane];
    }
}

static void classify_pixels(const NadirTask *task, Pixels pixels)
{
    const NadirClassifier *model = task->analysis;
    const NadirPredictionSettings *settings = task->settings;
    NadirVector costs[NADIR_MAX_CLASSES];
    nadir_class_costs(model, pixels.values, pixels.stride, costs);
    const NadirClassRanking ranking = nadir_rank_classes(costs, model->class_count);
    if (settings->output == NADIR_PREDICT_CLASSES)
        store_classes(task, pixels, ranking.winner);
    else if (settings->output == NADIR_PREDICT_CONFIDENCE)
        store_confidence(task, pixels, &ranking);
    else
        store_probabilities(task, pixels, &ranking, costs);
}

static void nearest(const NadirTask *task)
{
    const NadirRect area = task->area;
    const ptrdiff_t stride = nadir_whole_vectors(area.width);
    float *values = task->scratch(task, stride * task->input_count * sizeof(float));
    if (values == NULL)
        return;
    memset(values, 0, stride * task->input_count * sizeof(float));
    for (int y = area.y; y < nadir_rect_bottom(area); y++) {
        for (int band = 0; band < task->input_count; band++)
            nadir_row_copy(&task->inputs[band], area.x, y, area.width, values + band * stride);
        for (int i = 0; i < area.width; i += NADIR_LANES)
            classify_pixels(task, (Pixels){.x = area.x + i,
                                           .y = y,
                                           .count = nadir_min(NADIR_LANES, area.width - i),
                                           .values = values + i,
                                           .stride = stride});
    }
}

NADIR_KERNELS(model, {"model-nearest", nearest});
