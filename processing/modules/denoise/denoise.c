/* Wavelet shrinkage, after Monescillo Álvarez 2009. */
#include "engine/analysis.h"
#include "methods/filters/filter.h"
#include "methods/filters/wavelets.h"
#include "modules/denoise/bayes-shrink.h"

enum {
    /* That source takes a whole scene through ten levels, which is one too many for db4. */
    WHOLE_SCENE_SIDE = 4096,
    WHOLE_SCENE_LEVELS = 10,
    MAX_EXPLAINED_BANDS = 8,
    SLIDER_DEVIATIONS = 6,
};

static const NadirParameter parameters[] = {
    {"wavelet", N_("Wavelet"), N_("The family and order of the wavelet"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "db4", .choices = nadir_wavelet_choices},
    {"levels", N_("Levels"), N_("The number of decomposition levels"),
     .type = NADIR_PARAMETER_INTEGER, .default_value = "4", .range = {1, 100}, .slider = {1, 10}},
    {"threshold", N_("Threshold"),
     N_("Smaller detail coefficients are taken for noise. It is in the band's units; auto chooses "
        "one for each level and direction by BayesShrink"),
     .type = NADIR_PARAMETER_NUMBER, .default_value = "auto", .may_be_automatic = TRUE,
     .is_threshold = TRUE, .range = {0, 1e30}, .slider = {0, 20}, .digits = 4},
    {"mode", N_("Mode"),
     N_("Soft also shrinks the larger details by the threshold; hard keeps them"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "soft",
     .choices = (const NadirChoice[]){{"soft", N_("Soft")}, {"hard", N_("Hard")}, {0}}},
    {0},
};

typedef struct {
    int levels;
    const NadirNode **analyses; /* for each band; NULL for one that is left as it is */
} Detail;

/* As PyWavelets' dwt_max_level: the deepest at which a coefficient is clear of the edges. */
static int count_possible_levels(const NadirGrid *grid, int taps)
{
    int side = MIN(grid->width, grid->height);
    int levels = 0;
    while (levels < NADIR_MAX_WAVELET_LEVELS && side >> (levels + 1) >= taps - 1)
        levels++;
    return side >= WHOLE_SCENE_SIDE ? MAX(levels, WHOLE_SCENE_LEVELS) : levels;
}

static int choose_levels(const NadirBuild *build, const NadirGrid *grid, int taps)
{
    /* A preview has lost the finest levels, and BayesShrink leaves the others almost as they are.
     */
    if (build->exact != NULL) {
        if (isnan(nadir_build_number(build, "threshold")) && build->level > 0)
            return 0;
        const Detail *exact = build->exact->detail;
        return MAX(exact->levels - build->level, 0);
    }

    int wanted = (int)nadir_build_number(build, "levels");
    int possible = count_possible_levels(grid, taps);
    if (wanted > possible)
        nadir_build_note(build,
                         _("The wavelet levels are reduced from %d to %d, the most that %d × %d "
                           "pixels allow with %s."),
                         wanted, possible, grid->width, grid->height,
                         nadir_step_get(build->step, "wavelet")->text);
    return MIN(wanted, possible);
}

static const NadirImage *build_denoise(NadirBuild *build, const NadirImage *input, GError **error)
{
    NadirImage *output = nadir_filter_begin(build, input, error);
    if (output == NULL)
        return NULL;

    /* A preview's details are those of a coarser level, divided by its reduction. */
    double threshold = ldexp(nadir_build_number(build, "threshold"), -build->level);
    NadirShrinkage settings = {.wavelet = nadir_wavelet(nadir_build_choice(build, "wavelet")),
                               .is_hard = nadir_build_choice(build, "mode") == 1,
                               .threshold = isnan(threshold) ? 0 : (float)threshold};
    int count = choose_levels(build, &input->grid, settings.wavelet.taps);
    const NadirNode **analyses =
        nadir_arena_alloc(build->arena, const NadirNode *, input->band_count);
    build->detail = nadir_arena_copy(build->arena, &(Detail){.levels = count, .analyses = analyses},
                                     sizeof(Detail));

    for (int i = 0; count > 0 && i < input->band_count; i++) {
        if (!nadir_filter_takes(input, i))
            continue;
        NadirLevels levels =
            nadir_levels_decompose(build, input->signals[i], settings.wavelet, count);
        analyses[i] = nadir_bayes_shrink_new(build, &levels);
        output->signals[i] =
            nadir_levels_shrink(build, &levels, settings, isnan(threshold) ? analyses[i] : NULL);
    }
    return output;
}

/* Gives the noise only of bands whose thresholds the run has needed. */
static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    const Detail *detail = stage->detail;
    json_object_set_int_member(result, "levels", detail->levels);
    for (int i = 0; i < stage->input->band_count; i++) {
        const NadirBayesShrink *found = nadir_run_result_of(run, detail->analyses[i]);
        if (found != NULL)
            json_object_set_double_member(nadir_result_add_band(result, &stage->input->bands[i]),
                                          "noise", found->noise);
    }
    return TRUE;
}

static int compare_noise(const void *a, const void *b)
{
    double first = ((const NadirBayesShrink *)a)->noise;
    double second = ((const NadirBayesShrink *)b)->noise;
    return (first > second) - (first < second);
}

/* Of the bands on screen, or NULL if they differ. */
static const char *find_common_unit(const NadirImage *image, const NadirInsight *insight)
{
    const char *unit = NULL;
    for (int i = 0; i < image->band_count; i++) {
        if (!nadir_insight_wants(insight, i))
            continue;
        if (unit != NULL && !g_str_equal(unit, image->bands[i].unit))
            return NULL;
        unit = image->bands[i].unit;
    }
    return unit;
}

static gboolean explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                        GError **error)
{
    const Detail *detail = stage->detail;
    NadirBayesShrink found[MAX_EXPLAINED_BANDS];
    int count = 0;
    g_autoptr(GString) list = g_string_new(NULL);
    for (int i = 0; i < stage->input->band_count && count < MAX_EXPLAINED_BANDS; i++) {
        if (detail->analyses[i] == NULL || !nadir_insight_wants(insight, i))
            continue;
        const NadirBayesShrink *band = nadir_run_analyse(run, detail->analyses[i], error);
        if (band == NULL)
            return FALSE;
        g_string_append_printf(list, "%s%s %.3g", count > 0 ? " · " : "",
                               stage->input->bands[i].name, band->noise);
        found[count++] = *band;
    }
    if (count == 0)
        return TRUE;
    insight->summary = nadir_arena_printf(insight->arena, _("Noise: %s"), list->str);

    /* The middle band sets the scale, since one in kelvin would dwarf those in reflectance. */
    qsort(found, count, sizeof *found, compare_noise);
    const NadirBayesShrink *middle = &found[count / 2];
    const float *finest = middle->thresholds[0];
    if (middle->noise > 0) {
        insight->parameter = "threshold";
        insight->slider_unit =
            nadir_arena_string(insight->arena, find_common_unit(stage->input, insight));
        insight->slider_maximum = SLIDER_DEVIATIONS * middle->noise;
        insight->automatic_value =
            MIN(MIN(finest[0], finest[1]), MIN(finest[2], insight->slider_maximum));
    }
    return TRUE;
}

const NadirModule nadir_module_denoise = {
    .name = "denoise",
    .title = N_("Wavelet denoising"),
    .help = N_("Removes noise by thresholding the details of a wavelet transform."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--wavelet db4 --levels 4",
                                      "--wavelet sym6 --levels 2 --threshold 5", NULL},
    .is_per_band = TRUE,
    .is_costly_to_explain = TRUE,
    .build = build_denoise,
    .report = report,
    .explain = explain,
};
