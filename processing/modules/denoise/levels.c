#include "modules/denoise/levels.h"

enum {
    MIN_BLOCK_SIDE = 64
};

static NadirRect smoothing_input(const NadirNode *node, int input, NadirRect area)
{
    return nadir_wavelet_samples(area, ((const NadirWavelet *)node->settings)->taps);
}

static NadirRect shrinking_input(const NadirNode *node, int input, NadirRect area)
{
    int taps = ((const NadirShrinkage *)node->settings)->wavelet.taps;
    NadirRect coefficients = nadir_wavelet_coefficients(area, taps);
    return input == 0 ? nadir_wavelet_samples(coefficients, taps) : coefficients;
}

/* Small blocks keep a tile from pulling in parts of the scene that lie far ahead of it. */
static NadirSignal add_node(const NadirBuild *build, NadirNode node, int level)
{
    node.encoding = NADIR_VALUES;
    node.block_width = CLAMP(2 * NADIR_TILE >> level, MIN_BLOCK_SIDE, NADIR_TILE);
    node.block_height = node.block_width;
    return nadir_build_node(build, node);
}

NadirLevels nadir_levels_decompose(const NadirBuild *build, NadirSignal band, NadirWavelet wavelet,
                                   int count)
{
    static const NadirOperation smooth = {
        .name = "wavelet-smooth", .input_area = smoothing_input, .takes_tiled_planes = TRUE};
    NadirLevels levels = {.wavelet = wavelet, .count = count, .samples = {band}};
    NadirSignal finer = band;
    for (int level = 1; level < count; level++) {
        NadirNode node = {.operation = &smooth,
                          .inputs = &finer,
                          .input_count = 1,
                          NADIR_SETTINGS(wavelet),
                          .width = nadir_wavelet_length(finer.node->width, wavelet.taps),
                          .height = nadir_wavelet_length(finer.node->height, wavelet.taps),
                          .shrink = 2};
        levels.samples[level] = add_node(build, node, level);
        finer = levels.samples[level];
    }
    return levels;
}

NadirSignal nadir_levels_shrink(const NadirBuild *build, const NadirLevels *levels,
                                NadirShrinkage settings, const NadirNode *analysis)
{
    static const NadirOperation shrink = {
        .name = "wavelet-shrink", .input_area = shrinking_input, .takes_tiled_planes = TRUE};
    NadirSignal coarser = {0};
    for (int level = levels->count - 1; level >= 0; level--) {
        settings.level = level;
        NadirNode node = {.operation = &shrink,
                          .inputs = (NadirSignal[]){levels->samples[level], coarser},
                          .input_count = coarser.node != NULL ? 2 : 1,
                          .analysis = analysis,
                          NADIR_SETTINGS(settings)};
        coarser = add_node(build, node, level);
    }
    return coarser;
}
