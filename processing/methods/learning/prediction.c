#include "methods/learning/prediction.h"

#include "raster/operations/pyramid.h"

static const NadirOperation voting = {.name = "model-forest"};
static const NadirOperation ranking = {.name = "model-nearest"};
static const NadirOperation smoothing = {.name = "smooth-classes"};

static void list_codes(const NadirLegend *legend, guint8 *codes)
{
    for (int i = 0; i < legend->count; i++)
        codes[i] = (guint8)legend->classes[i].code;
}

static const NadirNode *apply_model(NadirArena *arena, const NadirPrediction *prediction,
                                    NadirPredictionOutput output)
{
    NadirPredictionSettings settings = {.output = output};
    list_codes(prediction->legend, settings.codes);
    NadirNode node = {.operation = prediction->kind == NADIR_MODEL_FOREST ? &voting : &ranking,
                      .inputs = prediction->bands,
                      .input_count = prediction->band_count,
                      .analysis = prediction->model,
                      NADIR_SETTINGS(settings),
                      .encoding = output == NADIR_PREDICT_CONFIDENCE ? NADIR_VALUES : NADIR_CLASSES,
                      .step = prediction->step};
    if (output == NADIR_PREDICT_PROBABILITIES) {
        node.output_count = prediction->legend->count;
        node.block_width = prediction->block_side;
        node.block_height = prediction->block_side;
    }
    return nadir_node_new(arena, &node);
}

static const NadirNode *smooth_probabilities(NadirArena *arena, const NadirPrediction *prediction)
{
    const double deviation = prediction->smoothing;
    NadirSmoothingSettings settings = {.output = prediction->output,
                                       .margin = (float)prediction->margin,
                                       .radius = (int)round(NADIR_SMOOTHING_DEVIATIONS * deviation),
                                       .weights = {1}};
    for (int i = 1; i <= settings.radius; i++)
        settings.weights[i] = (float)exp(-0.5 * pow(i / deviation, 2));
    list_codes(prediction->legend, settings.codes);

    const NadirNode *probabilities = apply_model(arena, prediction, NADIR_PREDICT_PROBABILITIES);
    NadirSignal inputs[NADIR_MAX_CLASSES];
    for (int i = 0; i < probabilities->output_count; i++)
        inputs[i] = nadir_node_output(probabilities, i);
    NadirNode node = {.operation = &smoothing,
                      .inputs = inputs,
                      .input_count = probabilities->output_count,
                      NADIR_SETTINGS(settings),
                      .encoding = nadir_output_has_classes(prediction->output) ? NADIR_CLASSES
                                                                               : NADIR_VALUES,
                      .halo = settings.radius,
                      .block_width = prediction->block_side,
                      .block_height = prediction->block_side,
                      .step = prediction->step};
    return nadir_node_new(arena, &node);
}

NadirSignal nadir_prediction_signal(NadirArena *arena, const NadirPrediction *prediction)
{
    if (prediction->smoothing == 0 && prediction->output == NADIR_SHOW_CLASSES)
        return nadir_node_output(apply_model(arena, prediction, NADIR_PREDICT_CLASSES), 0);
    if (prediction->smoothing == 0 && prediction->output == NADIR_SHOW_CONFIDENCE)
        return nadir_node_output(apply_model(arena, prediction, NADIR_PREDICT_CONFIDENCE), 0);
    return nadir_node_output(smooth_probabilities(arena, prediction), 0);
}

/* The node, with other inputs. */
static const NadirNode *rewire(NadirArena *arena, const NadirNode *node, const NadirSignal *inputs)
{
    return nadir_node_new(arena, &(NadirNode){.operation = node->operation,
                                              .inputs = inputs,
                                              .input_count = node->input_count,
                                              .analysis = node->analysis,
                                              .settings = node->settings,
                                              .settings_size = node->settings_size,
                                              .encoding = node->encoding,
                                              .output_count = node->output_count});
}

const NadirImage *nadir_prediction_sample(NadirArena *arena, const NadirImage *map, int level)
{
    const NadirNode *last = map->signals->node;
    const gboolean reads_probabilities = last->operation == &smoothing && last->halo == 0;
    const NadirNode *applied = reads_probabilities ? last->inputs->node : last;
    if (applied->operation != &voting && applied->operation != &ranking)
        return NULL;
    NadirImage *sample = nadir_image_copy(arena, map);
    sample->grid = nadir_grid_at_level(&map->grid, level);
    NadirSignal inputs[MAX(NADIR_MAX_MODEL_BANDS, NADIR_MAX_CLASSES)];
    for (int i = 0; i < applied->input_count; i++)
        inputs[i] = nadir_signal_pick_onto(arena, applied->inputs[i], &sample->grid);
    const NadirNode *node = rewire(arena, applied, inputs);
    if (reads_probabilities) {
        for (int i = 0; i < node->output_count; i++)
            inputs[i] = nadir_node_output(node, i);
        node = rewire(arena, last, inputs);
    }
    sample->signals[0] = nadir_node_output(node, 0);
    return sample;
}
