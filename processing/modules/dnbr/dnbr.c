/* Burn severity from the differenced normalised burn ratio. Its kernels are those of `index`,
 * `change` and `slice`. */
#include "methods/classes/slice-maths.h"
#include "methods/radiometry/indices.h"
#include "methods/time/pairing.h"
#include "pipeline/class-report.h"

enum {
    OUTPUT_CLASSES,
    OUTPUT_DNBR
};

static const NadirParameter parameters[] = {
    {"before", N_("Pre-fire scene"), N_("The scene from before the fire, or its NBR"),
     .type = NADIR_PARAMETER_RASTER},
    {"output", N_("Output"), N_("The severity classes of the USGS, or the dNBR itself"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "classes",
     .choices =
         (const NadirChoice[]){{"classes", N_("Severity classes")}, {"dnbr", N_("dNBR")}, {0}}},
    {0},
};

/* Key and Benson 2006. */
static const NadirSliceThresholds thresholds = {.count = 6,
                                                .at = {-0.25F, -0.1F, 0.1F, 0.27F, 0.44F, 0.66F}};
static const NadirClass severities[] = {
    {.code = 1, .name = N_("high regrowth"), .rgb = 0x7a8737},
    {.code = 2, .name = N_("low regrowth"), .rgb = 0xacbe4d},
    {.code = 3, .name = N_("unburned"), .rgb = 0x3fb760},
    {.code = 4, .name = N_("low severity"), .rgb = 0xf7e94a},
    {.code = 5, .name = N_("moderate-low severity"), .rgb = 0xffaf38},
    {.code = 6, .name = N_("moderate-high severity"), .rgb = 0xf0571b},
    {.code = 7, .name = N_("high severity"), .rgb = 0x9420c4},
};

static const NadirImage *find_nbr(const NadirBuild *build, const NadirImage *scene, GError **error)
{
    if (scene->band_count == 1 && nadir_band_is_called(scene->bands, "NBR"))
        return scene;
    return nadir_build_index(build, scene, "nbr", error);
}

/* The NBR after the fire and before it, both on the grid of the input. */
static const NadirImage **pair_dates(const NadirBuild *build, const NadirImage *input,
                                     GError **error)
{
    const NadirImage *before = nadir_build_raster(build, "before", error);
    if (before == NULL)
        return NULL;
    const char *name = nadir_step_get(build->step, "before")->raster->name;
    if (nadir_date_to_days(before->acquisition.date) > nadir_date_to_days(input->acquisition.date))
        nadir_build_note(build, _("The scene in --before is the later one, so burns look like "
                                  "regrowth."));
    const NadirImage *ratios[2] = {find_nbr(build, input, error)};
    if (ratios[0] == NULL)
        return NULL;
    ratios[1] = find_nbr(build, before, error);
    if (ratios[1] == NULL) {
        g_prefix_error(error, "%s: ", name);
        return NULL;
    }
    return nadir_build_pairing(build, ratios, (const char *[]){_("this scene"), name}, 2,
                               &input->grid, error);
}

static const NadirImage *build_dnbr(NadirBuild *build, const NadirImage *input, GError **error)
{
    static const NadirOperation second_minus_first = {.name = "change-difference"};
    static const NadirOperation slice = {.name = "slice"};
    static const NadirLegend legend = {.classes = severities, .count = G_N_ELEMENTS(severities)};
    const NadirImage **pair = pair_dates(build, input, error);
    if (pair == NULL)
        return NULL;
    const NadirSignal ratios[] = {*pair[0]->signals, *pair[1]->signals};
    const NadirSignal dnbr = nadir_build_node(build, (NadirNode){.operation = &second_minus_first,
                                                                 .inputs = ratios,
                                                                 .input_count = 2,
                                                                 .encoding = NADIR_VALUES});
    if (nadir_build_choice(build, "output") == OUTPUT_DNBR)
        return nadir_image_new_single(build->arena, input,
                                      nadir_band_derived("dNBR", NADIR_QUANTITY_INDEX), dnbr);
    NadirNode node = {.operation = &slice,
                      .inputs = &dnbr,
                      .input_count = 1,
                      NADIR_SETTINGS(thresholds),
                      .encoding = NADIR_CLASSES};
    return nadir_class_map_new(build, input, "severity", &legend, nadir_build_node(build, node));
}

static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    return nadir_image_legend(stage->output) == NULL ||
           nadir_report_classes(stage, run, result, error);
}

const NadirModule nadir_module_dnbr = {
    .name = "dnbr",
    .title = N_("Burn severity (dNBR)"),
    .help =
        N_("Subtracts this scene's normalised burn ratio from that before a fire, and classifies "
           "the severity."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--before nbr.tif", "--before nbr.tif --output dnbr", NULL},
    .effect = NADIR_EFFECT_CLASSIFIES,
    .build = build_dnbr,
    .report = report,
};
