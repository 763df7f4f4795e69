#include "modules/pansharpen/sharpener.h"

enum {
    MAX_SAMPLES = 1 << 17,
    MAX_PROBE_BANDS = 4, /* bands from which the blur is estimated */
};

/* In coarse pixels, rising. */
static const float blurs[] = {0, 0.2F, 0.3F, 0.425F, 0.55F};
enum {
    BLUR_COUNT = G_N_ELEMENTS(blurs)
};

/* The share of each fine pixel that lies under the coarse one, spread by a Gaussian. */
static NadirPsf make_psf(NadirNesting nesting, float blur)
{
    const double deviation = (double)blur * nesting.ratio;
    const int reach = (int)ceil(2.5 * deviation);
    NadirPsf psf = {.ratio = nesting.ratio, .count = nesting.ratio + 1 + 2 * reach, .blur = blur};
    for (int axis = 0; axis < 2; axis++) {
        double start = floorf(nesting.corners[axis]);
        double part = nesting.corners[axis] - start;
        psf.first[axis] = (int)start - reach;
        for (int i = 0; i <= nesting.ratio; i++) {
            double share = 1;
            if (i == 0)
                share = 1 - part;
            else if (i == nesting.ratio)
                share = part;
            for (int j = -reach; j <= reach; j++)
                psf.weights[axis][i + reach + j] +=
                    (float)(share * (j == 0 ? 1 : exp(-0.5 * j * j / (deviation * deviation))));
        }
    }
    return psf;
}

/* Keys' cubic convolution with a = −0.5. */
static NadirUpsampling make_upsampling(NadirNesting nesting)
{
    NadirUpsampling upsampling = {.ratio = nesting.ratio};
    for (int axis = 0; axis < 2; axis++) {
        for (int phase = 0; phase < nesting.ratio; phase++) {
            double place = (phase + 0.5 - nesting.corners[axis]) / nesting.ratio - 0.5;
            float f = (float)(place - floor(place));
            float rest = 1 - f;
            float lobe = -0.5F * f * rest;
            const float weights[4] = {lobe * rest, rest - 2 * lobe * rest + lobe * f,
                                      f - 2 * lobe * f + lobe * rest, lobe * f};
            upsampling.first[axis][phase] = (int)floor(place) - 1;
            memcpy(upsampling.weights[axis][phase], weights, sizeof weights);
        }
    }
    return upsampling;
}

static NadirRect reducing_area(const NadirNode *node, int input, NadirRect area)
{
    return nadir_psf_source(node->settings, area);
}

static NadirRect sharpening_area(const NadirNode *node, int input, NadirRect area)
{
    return input == 0 ? area : nadir_upsampling_source(node->settings, area);
}

static NadirSignal build_reduced(const NadirBuild *build, NadirSignal fine, const NadirNode *coarse,
                                 NadirPsf psf, const NadirNode *analysis)
{
    static const NadirOperation operation = {.name = "pansharpen-reduce",
                                             .input_area = reducing_area};
    NadirNode node = {.operation = &operation,
                      .inputs = &fine,
                      .input_count = 1,
                      .analysis = analysis,
                      NADIR_SETTINGS(psf),
                      .encoding = NADIR_VALUES,
                      .width = coarse->width,
                      .height = coarse->height,
                      .shrink = psf.ratio};
    return nadir_build_node(build, node);
}

static NadirSignal build_details(const NadirBuild *build, NadirSignal signal)
{
    static const NadirOperation operation = {.name = "pansharpen-details"};
    NadirNode node = {.operation = &operation,
                      .inputs = &signal,
                      .input_count = 1,
                      .encoding = NADIR_VALUES,
                      .halo = 1};
    return nadir_build_node(build, node);
}

typedef struct {
    NadirNesting nesting;
    NadirSampling sampling;
} PsfSearch;

/* The inputs are the details of the fine band under each blur, and then those of some bands. */
static GBytes *choose_psf(const NadirNode *node, NadirRun *run, GError **error)
{
    const PsfSearch *search = node->settings;
    size_t length;
    g_autofree float *values =
        nadir_sample_evenly(run, node->inputs, node->input_count, search->sampling, &length, error);
    if (values == NULL)
        return NULL;
    double best_r_squared = 0;
    float blur = 0;
    for (int i = 0; i < BLUR_COUNT; i++) {
        double r_squared = 0;
        for (int band = BLUR_COUNT; band < node->input_count; band++) {
            NadirRegression line =
                nadir_regress(values + i * length, values + band * length, length);
            r_squared = fmax(r_squared, line.xy * line.xy / (line.xx * line.yy));
        }
        if (r_squared > best_r_squared) {
            best_r_squared = r_squared;
            blur = blurs[i];
        }
    }
    NadirPsf psf = make_psf(search->nesting, blur);
    return g_bytes_new(&psf, sizeof psf);
}

NadirSharpener nadir_sharpener_new(const NadirBuild *build, NadirNesting nesting, NadirSignal fine,
                                   const NadirSignal *bands, int band_count)
{
    static const NadirOperation psf_operation = {.name = "pansharpen-foot", .analyse = choose_psf};
    NadirSharpener self = {.upsampling = make_upsampling(nesting), .fine = fine};
    NadirRect shared = nadir_rect_intersect(
        nadir_upsampling_source(&self.upsampling, nadir_node_bounds(fine.node)),
        nadir_node_bounds(bands->node));
    self.sampling = (NadirSampling){.area = shared, .max_pixels = MAX_SAMPLES};

    const int probe_count = MIN(band_count, MAX_PROBE_BANDS);
    NadirSignal inputs[BLUR_COUNT + MAX_PROBE_BANDS];
    for (int i = 0; i < BLUR_COUNT; i++)
        inputs[i] = build_details(
            build, build_reduced(build, fine, bands->node, make_psf(nesting, blurs[i]), NULL));
    for (int i = 0; i < probe_count; i++)
        inputs[BLUR_COUNT + i] = build_details(build, bands[i]);
    PsfSearch search = {.nesting = nesting, .sampling = self.sampling};
    NadirNode psf_node = {.operation = &psf_operation,
                          .inputs = inputs,
                          .input_count = BLUR_COUNT + probe_count,
                          NADIR_SETTINGS(search)};
    self.psf = nadir_build_node(build, psf_node).node;
    self.reduced =
        build_reduced(build, fine, bands->node, make_psf(nesting, blurs[BLUR_COUNT - 1]), self.psf);
    self.details = build_details(build, self.reduced);
    return self;
}

NadirSignal nadir_sharpener_apply(const NadirSharpener *sharpener, const NadirBuild *build,
                                  NadirSignal band)
{
    static const NadirOperation gain_operation = {.name = "pansharpen-gain"};
    static const NadirOperation base_operation = {.name = "pansharpen-base"};
    static const NadirOperation sharpen_operation = {.name = "pansharpen",
                                                     .input_area = sharpening_area};
    NadirSignal details[] = {sharpener->details, build_details(build, band)};
    const NadirNode *global_fit = nadir_regression_node(build->arena, details[0], details[1],
                                                        sharpener->sampling, build->position);
    NadirNode gain_node = {.operation = &gain_operation,
                           .inputs = details,
                           .input_count = 2,
                           .analysis = global_fit,
                           .encoding = NADIR_VALUES,
                           .halo = 2};
    NadirSignal gain = nadir_build_node(build, gain_node);
    NadirNode base_node = {.operation = &base_operation,
                           .inputs = (NadirSignal[]){band, sharpener->reduced, gain},
                           .input_count = 3,
                           .analysis = sharpener->psf,
                           .encoding = NADIR_VALUES,
                           .halo = 1};
    NadirSignal base = nadir_build_node(build, base_node);
    NadirNode sharpen_node = {.operation = &sharpen_operation,
                              .inputs = (NadirSignal[]){sharpener->fine, base, gain},
                              .input_count = 3,
                              NADIR_SETTINGS(sharpener->upsampling),
                              .encoding = NADIR_VALUES};
    return nadir_build_node(build, sharpen_node);
}
