/* The distance on the ground to the nearest pixel of some classes. */
#include "methods/classes/codes.h"
#include "methods/classes/proximity.h"

static const NadirImage *build_distance(NadirBuild *build, const NadirImage *input, GError **error)
{
    const NadirImage *map = nadir_build_codes(build, input, error);
    NadirSignal metres;
    if (map == NULL || !nadir_build_distance(build, map, &metres, error))
        return NULL;
    NadirBand band = nadir_band_derived("distance", NADIR_QUANTITY_UNKNOWN);
    band.unit = "m";
    return nadir_image_new_single(build->arena, map, band, metres);
}

const NadirModule nadir_module_distance = {
    .name = "distance",
    .title = N_("Distance"),
    .help = N_("Gives the Euclidean distance in metres to the nearest pixel of some classes: a "
               "proximity map."),
    .parameters = (const NadirParameter *const[]){nadir_proximity_parameters, NULL},
    .examples = (const char *const[]){"--classes water", NULL},
    .example_input = "slice --band nir --limits 30,90 --names water,land,bright",
    .effect = NADIR_EFFECT_DERIVES,
    .takes_classes = TRUE,
    .build = build_distance,
    .check = nadir_check_proximity,
};
