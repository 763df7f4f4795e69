#include "modules/denoise/levels.h"

enum {
    LEAST_BLOCK = 64,
    MANY_PIXELS = 1 << 27,
    VERY_MANY_PIXELS = 600000000, /* a sixteenth of them in five bands is most of a gibibyte */
    SWEEP_RETENTION = 3,          /* outlasts a pass over a scene of many pixels */
    SHORT_WAVELET_TAPS = 12,
};

static gint64 count_pixels(const NadirNode *band)
{
    return (gint64)band->width * band->height;
}

/* A third fine level widens each tile's halo, but leaves a quarter as much to cache. That spares a
 * pass over a very large scene. */
int nadir_levels_count_fine(const NadirNode *band, int taps)
{
    return count_pixels(band) > VERY_MANY_PIXELS && taps <= SHORT_WAVELET_TAPS ? 3 : 2;
}

static NadirRect split_input(const NadirNode *node, int input, NadirRect area)
{
    return nadir_wavelet_samples(area, ((const NadirWavelet *)node->settings)->taps);
}

static const NadirOperation coarse_split = {"wavelet-split", NADIR_KEEP_ALWAYS, split_input};

static NadirRect merge_input(const NadirNode *node, int input, NadirRect area)
{
    const NadirMerge *settings = node->settings;
    gboolean is_band = input == settings->has_coarser + NADIR_DETAILS;
    return is_band ? area : nadir_wavelet_coefficients(area, settings->wavelet.taps);
}

/* Adds a node whose grid is the band's, halved so many times. Small blocks keep a tile from
 * pulling in parts of the scene that lie far ahead of it. */
static NadirSignal add_node(const NadirBuild *build, NadirNode node, int halvings)
{
    node.encoding = NADIR_VALUES;
    if (node.block_width == 0)
        node.block_width = MAX(NADIR_TILE >> halvings, LEAST_BLOCK);
    node.block_height = node.block_width;
    return nadir_build_node(build, node);
}

static NadirNode split_of(const NadirOperation *operation, const NadirSignal *samples,
                          const NadirWavelet *wavelet)
{
    return (NadirNode){operation,
                       samples,
                       1,
                       NADIR_SETTINGS(*wavelet),
                       .width = nadir_wavelet_length(samples->node->width, wavelet->taps),
                       .height = nadir_wavelet_length(samples->node->height, wavelet->taps)};
}

/* The approximation after `count` levels, without computing their details. */
static const NadirNode *approximate(const NadirBuild *build, NadirSignal samples,
                                    NadirWavelet wavelet, int count)
{
    static const NadirOperation passing = {"wavelet-split", NADIR_KEEP_NEVER, split_input};
    for (int level = 1; level < count; level++)
        samples = add_node(build, split_of(&passing, &samples, &wavelet), level);
    NadirNode last = split_of(&coarse_split, &samples, &wavelet);
    last.block_width = NADIR_COARSE_TILE >> count;
    last.shrink = 1 << count;
    last.retention = count - 1;
    return add_node(build, last, count).node;
}

void nadir_levels_decompose(const NadirBuild *build, NadirSignal band, NadirWavelet wavelet,
                            gboolean is_surveyed, NadirLevel *levels, int count)
{
    static const NadirOperation fine = {"wavelet-split", NADIR_KEEP_LIVE, split_input,
                                        .shares_work = TRUE};
    static const NadirOperation kept = {"resolve", NADIR_KEEP_ALWAYS};

    int fine_count = nadir_levels_count_fine(band.node, wavelet.taps);
    int retention = count_pixels(band.node) > MANY_PIXELS ? SWEEP_RETENTION : 1;
    NadirSignal samples = band;
    for (int level = 0; level < count; level++) {
        if (level == fine_count) {
            NadirNode start = {&kept,
                               &samples,
                               1,
                               .block_width = NADIR_COARSE_TILE >> level,
                               .on_cpu =
                                   is_surveyed ? NULL : approximate(build, band, wavelet, level),
                               .retention = retention};
            samples = add_node(build, start, level);
        }
        levels[level].samples = samples;
        NadirNode split =
            split_of(level < fine_count ? &fine : &coarse_split, &levels[level].samples, &wavelet);
        split.output_count = NADIR_SUBBANDS;
        split.retention = level < fine_count ? 0 : level - 2;
        samples = add_node(build, split, level + 1);
        for (int i = 0; i < NADIR_DETAILS; i++)
            levels[level].details[i] = nadir_node_output(samples.node, NADIR_DETAIL_ACROSS + i);
    }
}

NadirSignal nadir_levels_shrink(const NadirBuild *build, const NadirLevel *levels, int count,
                                NadirMerge settings, const NadirNode *analysis)
{
    static const NadirOperation last = {"wavelet-merge", NADIR_KEEP_LIVE, merge_input,
                                        .shares_work = TRUE};
    static const NadirOperation fine = {"wavelet-merge", NADIR_KEEP_NEVER, merge_input};
    static const NadirOperation coarse = {"wavelet-merge", NADIR_KEEP_ALWAYS, merge_input};

    int fine_count = nadir_levels_count_fine(levels->samples.node, settings.wavelet.taps);
    NadirSignal merged = {0};
    for (int level = count - 1; level >= 0; level--) {
        settings.level = level;
        settings.has_coarser = level < count - 1;
        const NadirSignal *details = levels[level].details, samples = levels[level].samples;
        NadirSignal inputs[] = {merged, details[0], details[1], details[2], samples};
        const NadirOperation *inner = level < fine_count ? &fine : &coarse;
        NadirNode merge = {level == 0 ? &last : inner,
                           settings.has_coarser ? inputs : inputs + 1,
                           settings.has_coarser + NADIR_DETAILS + (level == 0),
                           analysis,
                           NADIR_SETTINGS(settings),
                           .retention = MAX(level - 3, 0),
                           .width = samples.node->width,
                           .height = samples.node->height};
        merged = add_node(build, merge, level);
    }
    return merged;
}
