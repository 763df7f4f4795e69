/* Slope and aspect of a digital elevation model (DEM). */
#include "methods/topography/incidence.h"
#include "methods/topography/pixel-sides.h"
#include "modules/slope/slope-maths.h"

static const NadirParameter parameters[] = {
    {"output", N_("Output"),
     N_("The angle to the horizontal, or the direction downhill, clockwise from north"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "slope",
     .choices = (const NadirChoice[]){{"slope", N_("Slope")}, {"aspect", N_("Aspect")}, {0}}},
    {0},
};

static void find_map_axes(const NadirGrid *grid, NadirSlopeSettings *settings)
{
    for (int side = 0; side < 2; side++) {
        const double east = grid->transform[1 + side];
        const double north = grid->transform[4 + side];
        settings->east[side] = (float)(east / hypot(east, north));
        settings->north[side] = (float)(north / hypot(east, north));
    }
}

static const NadirImage *build_slope(NadirBuild *build, const NadirImage *input, GError **error)
{
    /* In the order of the choices. */
    static const NadirOperation operations[] = {{.name = "slope"}, {.name = "aspect"}};
    const NadirOperation *operation = &operations[nadir_build_choice(build, "output")];
    const NadirImage *dem = nadir_build_dem_in_metres(build, input, error);
    NadirSlopeSettings settings = {.width = input->grid.width, .height = input->grid.height};
    if (dem == NULL || !nadir_build_row_sides(build, &input->grid, &settings.rows, error))
        return NULL;
    find_map_axes(&input->grid, &settings);

    NadirBand band = nadir_band_derived(operation->name, NADIR_QUANTITY_UNKNOWN);
    band.unit = "degree";
    NadirNode node = {.operation = operation,
                      .inputs = dem->signals,
                      .input_count = 1,
                      NADIR_SETTINGS(settings),
                      .encoding = NADIR_VALUES,
                      .halo = 1};
    return nadir_image_new_single(build->arena, input, band, nadir_build_node(build, node));
}

const NadirModule nadir_module_slope = {
    .name = "slope",
    .title = N_("Slope and aspect"),
    .help = N_("Computes the slope or the aspect of a DEM in degrees, by Horn's method."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--output slope", "--output aspect", NULL},
    .example_input = "select --bands 4",
    .effect = NADIR_EFFECT_DERIVES,
    .follows_join = TRUE,
    .build = build_slope,
};
