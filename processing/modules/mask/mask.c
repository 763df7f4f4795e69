/* Turns cloudy pixels into no data. */
#include "methods/clouds/clouds.h"
#include "methods/statistics/keep-where.h"

static const NadirParameter parameters[] = {
    {"remove", N_("Remove"),
     N_("Which pixels become no data. “all” also takes those that ACCA finds ambiguous"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "shadows",
     .choices = (const NadirChoice[]){{"clouds", N_("Clouds")},
                                      {"shadows", N_("Clouds and shadows")},
                                      {"all", N_("Clouds, shadows and snow")},
                                      {0}}},
    {0},
};

enum {
    CLOUDS = 1 << NADIR_WARM_CLOUD | 1 << NADIR_COLD_CLOUD,
    CLOUDS_AND_SHADOWS = CLOUDS | 1 << NADIR_SHADOW,
};

/* In the order of the choices: a bit for each code. */
static const int removals[] = {CLOUDS, CLOUDS_AND_SHADOWS, ~(1 << NADIR_CLEAR)};

static const NadirImage *build_mask(NadirBuild *build, const NadirImage *input, GError **error)
{
    static const NadirOperation operation = {.name = "mask-kept"};
    NadirCloudMethod method = nadir_build_cloud_method(build, input, "method");
    NadirShadowMode shadows = nadir_build_choice(build, "shadows");
    int removed = removals[nadir_build_choice(build, "remove")];
    if (removed == CLOUDS)
        shadows = NADIR_SHADOWS_NONE;
    else if (removed == CLOUDS_AND_SHADOWS && shadows == NADIR_SHADOWS_USUAL)
        shadows = NADIR_SHADOWS_SEARCH;
    const NadirImage *clouds = nadir_build_clouds(build, input, method, shadows, error);
    if (clouds == NULL)
        return NULL;
    NadirNode node = {.operation = &operation,
                      .inputs = clouds->signals,
                      .input_count = 1,
                      NADIR_SETTINGS(removed),
                      .encoding = {NADIR_UINT8}};
    return nadir_image_keep_where(build->arena, input, nadir_build_node(build, node),
                                  build->position);
}

const NadirModule nadir_module_mask = {
    .name = "mask",
    .title = N_("Mask clouds"),
    .help = N_("Turns clouds and their shadows into no data in every band."),
    .parameters =
        (const NadirParameter *const[]){nadir_cloud_method_parameter, parameters,
                                        NADIR_CLOUD_PARAMETERS, nadir_shadow_mode_parameter, NULL},
    .examples = (const char *const[]){"--method fmask --remove clouds --buffer 2",
                                      "--method acca-2000 --remove all", "--remove shadows", NULL},
    .family = "clouds",
    .build = build_mask,
    .report = nadir_report_cover,
    .explain = nadir_explain_cover,
};
