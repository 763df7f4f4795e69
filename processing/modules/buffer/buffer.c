/* Grows classes by a distance on the ground. */
#include "methods/classes/codes.h"
#include "methods/classes/proximity.h"
#include "pipeline/class-report.h"

static const NadirParameter parameters[] = {
    {"distance", N_("Distance"), N_("Pixels within it take the nearest of the chosen classes"),
     .type = NADIR_PARAMETER_NUMBER, .default_value = "100", .unit = "m", .range = {0, 1e8},
     .slider = {10, 10000}, .logarithmic = TRUE},
    {0},
};

static const NadirImage *build_buffer(NadirBuild *build, const NadirImage *input, GError **error)
{
    const NadirImage *map = nadir_build_codes(build, input, error);
    if (map == NULL)
        return NULL;
    NadirImage *output = nadir_image_copy(build->arena, map);
    output->bands->grid = NULL;
    if (!nadir_build_buffer(build, map, nadir_build_number(build, "distance"), output->signals,
                            error))
        return NULL;
    return output;
}

const NadirModule nadir_module_buffer = {
    .name = "buffer",
    .title = N_("Buffer"),
    .help = N_("Grows some classes of a class map by a distance in metres."),
    .parameters = (const NadirParameter *const[]){parameters, nadir_proximity_parameters, NULL},
    .examples = (const char *const[]){"--classes water,bright --distance 150", NULL},
    .example_input = "slice --band nir --limits 30,90 --names water,land,bright",
    .effect = NADIR_EFFECT_CLASSIFIES,
    .takes_classes = TRUE,
    .build = build_buffer,
    .check = nadir_check_proximity,
    .report = nadir_report_classes,
};
