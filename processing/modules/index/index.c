/* Spectral indices of reflectance. */
#include "methods/radiometry/calibration.h"
#include "methods/radiometry/index-maths.h"

#define NORMALISED_DIFFERENCE                                                                      \
    {                                                                                              \
        1, 1, 0, 0                                                                                 \
    }

/* In the order of the choices. */
static const struct {
    const char *band_name;
    NadirRole roles[3];
    NadirIndexFormula formula;
} indices[] = {
    {"NDVI", {NADIR_ROLE_NIR, NADIR_ROLE_RED}, NORMALISED_DIFFERENCE},
    {"NDWI", {NADIR_ROLE_NIR, NADIR_ROLE_SWIR1}, NORMALISED_DIFFERENCE}, /* Gao 1996 */
    {"NDSI", {NADIR_ROLE_GREEN, NADIR_ROLE_SWIR1}, NORMALISED_DIFFERENCE},
    {"MNDWI", {NADIR_ROLE_GREEN, NADIR_ROLE_SWIR1}, NORMALISED_DIFFERENCE},
    {"NBR", {NADIR_ROLE_NIR, NADIR_ROLE_SWIR2}, NORMALISED_DIFFERENCE},
    {"EVI", {NADIR_ROLE_NIR, NADIR_ROLE_RED, NADIR_ROLE_BLUE}, {2.5F, 6, -7.5F, 1}},
    {"SAVI", {NADIR_ROLE_NIR, NADIR_ROLE_RED}, {1.5F, 1, 0, 0.5F}},
};

static const NadirParameter parameters[] = {
    {"name", N_("Index"), N_("Which index to compute"), .type = NADIR_PARAMETER_CHOICE,
     .default_value = "ndvi", .is_offered = TRUE,
     .choices = (const NadirChoice[]){{"ndvi", N_("NDVI, vegetation")},
                                      {"ndwi", N_("NDWI, moisture")},
                                      {"ndsi", N_("NDSI, snow")},
                                      {"mndwi", N_("MNDWI, open water")},
                                      {"nbr", N_("NBR, burns")},
                                      {"evi", N_("EVI, dense vegetation")},
                                      {"savi", N_("SAVI, sparse vegetation")},
                                      {0}}},
    {0},
};

static const NadirImage *build_index(NadirBuild *build, const NadirImage *input, GError **error)
{
    static const NadirOperation operation = {.name = "index"};
    int choice = nadir_build_choice(build, "name");
    int count = indices[choice].roles[2] != NADIR_ROLE_NONE ? 3 : 2;
    NadirSignal inputs[3];
    const NadirRole *roles = indices[choice].roles;
    const gboolean is_ratio = indices[choice].formula.constant == 0;
    const gboolean is_calibrated =
        is_ratio ? nadir_calibrate_roles_for_ratio(build, input, roles, count, inputs, error)
                 : nadir_calibrate_roles(build, input, roles, count, inputs, error);
    if (!is_calibrated)
        return NULL;

    NadirNode node = {.operation = &operation,
                      .inputs = inputs,
                      .input_count = count,
                      NADIR_SETTINGS(indices[choice].formula),
                      .encoding = NADIR_VALUES};
    return nadir_image_new_single(
        build->arena, input, nadir_band_derived(indices[choice].band_name, NADIR_QUANTITY_INDEX),
        nadir_build_node(build, node));
}

const NadirModule nadir_module_index = {
    .name = "index",
    .title = N_("Spectral index"),
    .help = N_("Computes an index of vegetation, moisture, snow, water or burning from "
               "reflectance."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--name ndvi", "--name evi", NULL},
    .effect = NADIR_EFFECT_DERIVES,
    .build = build_index,
};
