/* Statistics of a square window around each pixel. */
#include "methods/classes/codes.h"
#include "modules/focal/focal-maths.h"
#include "pipeline/class-report.h"

/* In the order of the choices. */
typedef enum {
    AUTOMATIC,
    MEAN,
    MEDIAN,
    MINIMUM,
    MAXIMUM,
    DEVIATION,
    MAJORITY
} Method;

static const NadirOperation operations[] = {
    [MEAN] = {.name = "focal-mean"},           [MEDIAN] = {.name = "focal-median"},
    [MINIMUM] = {.name = "focal-minimum"},     [MAXIMUM] = {.name = "focal-maximum"},
    [DEVIATION] = {.name = "focal-deviation"}, [MAJORITY] = {.name = "focal-majority"},
};

static const NadirParameter parameters[] = {
    {"method", N_("Statistic"),
     N_("The automatic one is the majority of classes, or else the mean"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "auto",
     .choices = (const NadirChoice[]){{"auto", N_("Automatic")},
                                      {"mean", N_("Mean")},
                                      {"median", N_("Median")},
                                      {"minimum", N_("Minimum")},
                                      {"maximum", N_("Maximum")},
                                      {"deviation", N_("Standard deviation")},
                                      {"majority", N_("Majority")},
                                      {0}}},
    {"size", N_("Window size"), N_("The side of the square, an odd number"),
     .type = NADIR_PARAMETER_INTEGER, .default_value = "3", .unit = "px",
     .range = {1, NADIR_MAX_FOCAL_SIZE}, .slider = {3, NADIR_MAX_MEDIAN_SIZE}, .stride = 2},
    {"nodata", N_("No data"), N_("Whether a pixel without data gets the result of its window"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "keep",
     .choices = (const NadirChoice[]){{"keep", N_("Keep")}, {"fill", N_("Fill")}, {0}}},
    {0},
};

static gboolean read_settings(const NadirBuild *build, Method method, NadirFocalSettings *settings,
                              GError **error)
{
    const int size = (int)nadir_build_number(build, "size");
    if (size % 2 == 0)
        return nadir_fail(error, NADIR_ERROR_USAGE,
                          _("--size must be odd, so that the window has a centre. Use %d or %d."),
                          size - 1, size + 1);
    if (method == MEDIAN && size > NADIR_MAX_MEDIAN_SIZE)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("For the median, --size can be at most %d."),
                          NADIR_MAX_MEDIAN_SIZE);
    int radius = (size >> build->level) / 2;
    /* A preview of single pixels would deviate nowhere. */
    if (method == DEVIATION && size > 1)
        radius = MAX(radius, 1);
    *settings = (NadirFocalSettings){.size = 2 * radius + 1,
                                     .fills_nodata = nadir_build_choice(build, "nodata")};
    return TRUE;
}

static NadirSignal filter(const NadirBuild *build, Method method, NadirFocalSettings settings,
                          NadirSignal signal)
{
    return nadir_build_node(
        build, (NadirNode){.operation = &operations[method],
                           .inputs = &signal,
                           .input_count = 1,
                           NADIR_SETTINGS(settings),
                           .encoding = method == MAJORITY ? signal.node->encoding : NADIR_VALUES,
                           .halo = settings.size / 2});
}

static const NadirImage *build_majority(const NadirBuild *build, const NadirImage *input,
                                        NadirFocalSettings settings, GError **error)
{
    const NadirImage *map = nadir_build_codes(build, input, error);
    if (map == NULL)
        return NULL;
    NadirImage *output = nadir_image_copy(build->arena, map);
    output->bands->grid = NULL;
    *output->signals = filter(build, MAJORITY, settings, *map->signals);
    return output;
}

static NadirBand describe_result(const NadirBuild *build, Method method, NadirBand band)
{
    if (band.legend != NULL) {
        nadir_build_note(build, _("The codes of classes are taken as numbers. To smooth a class "
                                  "map, use the majority."));
        return nadir_band_derived(band.name, NADIR_QUANTITY_UNKNOWN);
    }
    if (method == DEVIATION) {
        NadirBand deviation = nadir_band_derived(
            nadir_arena_printf(build->arena, "%s_deviation", band.name), NADIR_QUANTITY_UNKNOWN);
        deviation.unit = band.unit;
        return deviation;
    }
    band.grid = NULL;
    band.nodata = NAN;
    return band;
}

static const NadirImage *build_focal(NadirBuild *build, const NadirImage *input, GError **error)
{
    Method method = nadir_build_choice(build, "method");
    if (method == AUTOMATIC)
        method = nadir_image_legend(input) != NULL ? MAJORITY : MEAN;
    NadirFocalSettings settings = {0};
    if (!read_settings(build, method, &settings, error))
        return NULL;
    if (method == MAJORITY)
        return build_majority(build, input, settings, error);

    NadirImage *output = nadir_image_copy(build->arena, input);
    for (int i = 0; i < input->band_count; i++) {
        const NadirBand *band = &input->bands[i];
        const gboolean holds_codes = band->role == NADIR_ROLE_QUALITY || band->legend != NULL;
        if (holds_codes && input->band_count > 1)
            continue;
        output->bands[i] = describe_result(build, method, *band);
        output->signals[i] = filter(build, method, settings, input->signals[i]);
    }
    return output;
}

static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    return nadir_image_legend(stage->output) == NULL ||
           nadir_report_classes(stage, run, result, error);
}

const NadirModule nadir_module_focal = {
    .name = "focal",
    .title = N_("Focal statistics"),
    .help = N_("Filters by the mean, median, minimum, maximum, standard deviation or majority of a "
               "moving window."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--method mean --size 5", "--method median --size 3",
                                      "--method minimum --size 7 --nodata fill",
                                      "--method maximum --size 3", "--method deviation --size 5",
                                      "--method majority --size 5", NULL},
    .example_input = "math --expr 'floor(nir / 8)'",
    .effect = NADIR_EFFECT_DERIVES,
    .follows_join = TRUE,
    .build = build_focal,
    .report = report,
};
