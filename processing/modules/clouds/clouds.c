/* A cloud mask as a class map. The tests themselves are in methods/clouds/. */
#include "methods/clouds/clouds.h"

static const NadirImage *build_clouds(NadirBuild *build, const NadirImage *input, GError **error)
{
    return nadir_build_clouds(build, input, nadir_build_cloud_method(build, input, "method"),
                              nadir_build_choice(build, "shadows"), error);
}

const NadirModule nadir_module_clouds = {
    .name = "clouds",
    .title = N_("Clouds"),
    .help =
        N_("Makes a cloud mask: 0 clear, 1 ambiguous, 2 warm cloud or just cloud, 3 cold cloud, "
           "4 snow, 5 shadow."),
    .parameters =
        (const NadirParameter *const[]){nadir_cloud_method_parameter, NADIR_CLOUD_PARAMETERS,
                                        nadir_shadow_mode_parameter, NULL},
    .examples = (const char *const[]){"--method acca-2000", "--method acca",
                                      "--method fmask --threshold 0.1 --buffer 3",
                                      ("--method threshold --thresholds 80,40,40,40,40,130,20 "
                                       "--below thermal"),
                                      "--mask old-mask.tif", "--method qa --confidence medium",
                                      "--method auto --least-cloud 20000 --shadow 0.9", NULL},
    .effect = NADIR_EFFECT_CLASSIFIES,
    .family = "clouds",
    .build = build_clouds,
    .report = nadir_report_cover,
    .explain = nadir_explain_cover,
};
