#include "methods/spectra/weights.h"

static const float below_any_cosine = -2;

static size_t size_of(int band_count, int row_count)
{
    return sizeof(NadirWeights) +
           sizeof(float) * ((size_t)band_count * (row_count + 1) + row_count);
}

NadirWeights *nadir_weights_new(NadirWeighing kind, int band_count, int row_count)
{
    NadirWeights *weights = g_malloc0(size_of(band_count, row_count));
    *weights = (NadirWeights){.kind = kind,
                              .band_count = band_count,
                              .row_count = row_count,
                              .min_cosine = below_any_cosine};
    for (int row = 0; row < row_count; row++)
        nadir_weights_numbers(weights)[row] = (float)(row + 1);
    return weights;
}

GBytes *nadir_weights_to_bytes(NadirWeights *weights)
{
    return g_bytes_new_take(weights, size_of(weights->band_count, weights->row_count));
}

NadirWeights *nadir_weights_of_directions(NadirWeighing kind, const NadirSpectra *spectra)
{
    NadirWeights *weights = nadir_weights_new(kind, spectra->band_count, spectra->count);
    for (int row = 0; row < spectra->count; row++) {
        const float *values = nadir_spectra_at(spectra, row);
        double squares = 0;
        for (int band = 0; band < spectra->band_count; band++)
            squares += (double)values[band] * values[band];
        for (int band = 0; squares > 0 && band < spectra->band_count; band++)
            nadir_weights_row(weights, row)[band] = (float)(values[band] / sqrt(squares));
    }
    return weights;
}

const NadirNode *nadir_weigh_node(NadirArena *arena, const NadirSignal *bands, int band_count,
                                  const NadirNode *weights, int output_count,
                                  NadirEncoding encoding, int step)
{
    static const NadirOperation operation = {.name = "weigh"};
    return nadir_node_new(arena, &(NadirNode){.operation = &operation,
                                              .inputs = bands,
                                              .input_count = band_count,
                                              .analysis = weights,
                                              .encoding = encoding,
                                              .output_count = output_count,
                                              .step = step});
}

NadirImage *nadir_outputs_image(const NadirBuild *build, const NadirImage *like,
                                const NadirNode *node, const char *const *names,
                                gboolean stand_alone)
{
    NadirImage *image = nadir_image_new(build->arena, like, node->output_count);
    for (int i = 0; i < node->output_count; i++) {
        image->bands[i] = nadir_band_derived(names[i], NADIR_QUANTITY_UNKNOWN);
        image->bands[i].is_standalone = stand_alone;
        image->signals[i] = nadir_node_output(node, i);
    }
    return image;
}
