/* Spectral indices of reflectance. */
#include "methods/radiometry/indices.h"

static const NadirParameter parameters[] = {
    {"name", N_("Index"), N_("Which index to compute"), .type = NADIR_PARAMETER_CHOICE,
     .default_value = "ndvi", .is_offered = TRUE, .choices = nadir_index_choices},
    {0},
};

static const NadirImage *build_index(NadirBuild *build, const NadirImage *input, GError **error)
{
    const NadirChoice *choice = &nadir_index_choices[nadir_build_choice(build, "name")];
    return nadir_build_index(build, input, choice->word, error);
}

const NadirModule nadir_module_index = {
    .name = "index",
    .title = N_("Spectral index"),
    .help = N_("Computes an index of vegetation, moisture, snow, water, soil, built-up land or "
               "burning from reflectance."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples =
        (const char *const[]){"--name ndvi", "--name evi", "--name msavi", "--name bsi", NULL},
    .effect = NADIR_EFFECT_DERIVES,
    .build = build_index,
};
