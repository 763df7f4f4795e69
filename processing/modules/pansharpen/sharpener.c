#include "modules/pansharpen/sharpener.h"

enum {
    MOST_SAMPLES = 1 << 17,
    MOST_WITNESSES = 4, /* bands from which the blur is estimated */
};

/* In coarse pixels, rising. */
static const float blurs[] = {0, 0.2F, 0.3F, 0.425F, 0.55F};
enum {
    BLUR_COUNT = G_N_ELEMENTS(blurs)
};

/* The share of each fine pixel that lies under the coarse one, spread by a Gaussian. */
static NadirFoot make_foot(NadirNesting nesting, float blur)
{
    const double deviation = (double)blur * nesting.ratio;
    const int reach = (int)ceil(2.5 * deviation);
    NadirFoot foot = {nesting.ratio, nesting.ratio + 1 + 2 * reach, .blur = blur};
    for (int axis = 0; axis < 2; axis++) {
        double start = floorf(nesting.corners[axis]), part = nesting.corners[axis] - start;
        foot.first[axis] = (int)start - reach;
        for (int i = 0; i <= nesting.ratio; i++) {
            double share = i == 0 ? 1 - part : i == nesting.ratio ? part : 1;
            for (int j = -reach; j <= reach; j++)
                foot.weights[axis][i + reach + j] +=
                    (float)(share * (j == 0 ? 1 : exp(-0.5 * j * j / (deviation * deviation))));
        }
    }
    return foot;
}

/* Keys' cubic convolution with a = −0.5. */
static NadirEnlarging make_enlarging(NadirNesting nesting)
{
    NadirEnlarging enlarging = {nesting.ratio};
    for (int axis = 0; axis < 2; axis++) {
        for (int phase = 0; phase < nesting.ratio; phase++) {
            double place = (phase + 0.5 - nesting.corners[axis]) / nesting.ratio - 0.5;
            float f = (float)(place - floor(place)), rest = 1 - f, lobe = -0.5F * f * rest;
            const float weights[4] = {lobe * rest, rest - 2 * lobe * rest + lobe * f,
                                      f - 2 * lobe * f + lobe * rest, lobe * f};
            enlarging.first[axis][phase] = (int)floor(place) - 1;
            memcpy(enlarging.weights[axis][phase], weights, sizeof weights);
        }
    }
    return enlarging;
}

static NadirRect reducing_area(const NadirNode *node, int input, NadirRect area)
{
    return nadir_foot_source(node->settings, area);
}

static NadirRect sharpening_area(const NadirNode *node, int input, NadirRect area)
{
    return input == 0 ? area : nadir_enlarging_source(node->settings, area);
}

static NadirSignal build_reduced(const NadirBuild *build, NadirSignal fine, const NadirNode *coarse,
                                 NadirFoot foot, const NadirNode *analysis)
{
    static const NadirOperation operation = {"pansharpen-reduce", .input_area = reducing_area};
    return nadir_build_node(build, (NadirNode){&operation, &fine, 1, analysis, NADIR_SETTINGS(foot),
                                               .encoding = NADIR_VALUES, .width = coarse->width,
                                               .height = coarse->height, .shrink = foot.ratio});
}

static NadirSignal build_details(const NadirBuild *build, NadirSignal signal)
{
    static const NadirOperation operation = {"pansharpen-details"};
    return nadir_build_node(
        build, (NadirNode){&operation, &signal, 1, .encoding = NADIR_VALUES, .halo = 1});
}

typedef struct {
    NadirNesting nesting;
    NadirSampling sampling;
} Trial;

/* The inputs are the details of the fine band under each blur, and then those of some bands. */
static GBytes *choose_foot(const NadirNode *node, NadirRun *run, GError **error)
{
    const Trial *trial = node->settings;
    size_t length;
    g_autofree float *values =
        nadir_sample_evenly(run, node->inputs, node->input_count, trial->sampling, &length, error);
    if (values == NULL)
        return NULL;
    double best = 0;
    float blur = 0;
    for (int i = 0; i < BLUR_COUNT; i++) {
        double explained = 0;
        for (int band = BLUR_COUNT; band < node->input_count; band++) {
            NadirRegression line =
                nadir_regress(values + i * length, values + band * length, length);
            explained = fmax(explained, line.xy * line.xy / (line.xx * line.yy));
        }
        blur = explained > best ? blurs[i] : blur;
        best = fmax(best, explained);
    }
    NadirFoot foot = make_foot(trial->nesting, blur);
    return g_bytes_new(&foot, sizeof foot);
}

NadirSharpener nadir_sharpener_new(const NadirBuild *build, NadirNesting nesting, NadirSignal fine,
                                   const NadirSignal *bands, int band_count)
{
    static const NadirOperation choosing = {"pansharpen-foot", .analyse = choose_foot};
    NadirSharpener self = {make_enlarging(nesting), .fine = fine};
    NadirRect shared =
        nadir_rect_intersect(nadir_enlarging_source(&self.enlarging, nadir_node_bounds(fine.node)),
                             nadir_node_bounds(bands->node));
    self.sampling = (NadirSampling){shared, MOST_SAMPLES};

    const int witnesses = MIN(band_count, MOST_WITNESSES);
    NadirSignal inputs[BLUR_COUNT + MOST_WITNESSES];
    for (int i = 0; i < BLUR_COUNT; i++)
        inputs[i] = build_details(
            build, build_reduced(build, fine, bands->node, make_foot(nesting, blurs[i]), NULL));
    for (int i = 0; i < witnesses; i++)
        inputs[BLUR_COUNT + i] = build_details(build, bands[i]);
    Trial trial = {nesting, self.sampling};
    self.foot = nadir_build_node(build, (NadirNode){&choosing, inputs, BLUR_COUNT + witnesses,
                                                    NADIR_SETTINGS(trial)})
                    .node;
    self.reduced = build_reduced(build, fine, bands->node,
                                 make_foot(nesting, blurs[BLUR_COUNT - 1]), self.foot);
    self.details = build_details(build, self.reduced);
    return self;
}

NadirSignal nadir_sharpener_apply(const NadirSharpener *sharpener, const NadirBuild *build,
                                  NadirSignal band)
{
    static const NadirOperation regressing = {"pansharpen-gain"}, basing = {"pansharpen-base"},
                                sharpening = {"pansharpen", .input_area = sharpening_area};
    NadirSignal details[] = {sharpener->details, build_details(build, band)};
    const NadirNode *usual = nadir_regression_node(build->arena, details[0], details[1],
                                                   sharpener->sampling, build->position);
    NadirSignal gain = nadir_build_node(
        build, (NadirNode){&regressing, details, 2, usual, .encoding = NADIR_VALUES, .halo = 2});
    NadirSignal base = nadir_build_node(
        build, (NadirNode){&basing, (NadirSignal[]){band, sharpener->reduced, gain}, 3,
                           sharpener->foot, .encoding = NADIR_VALUES, .halo = 1});
    return nadir_build_node(
        build, (NadirNode){&sharpening, (NadirSignal[]){sharpener->fine, base, gain}, 3,
                           NADIR_SETTINGS(sharpener->enlarging), .encoding = NADIR_VALUES});
}
