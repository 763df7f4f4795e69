/* Keeps and orders bands. It only rewires the graph, so it has no kernel. */
#include "pipeline/build.h"

static const NadirParameter parameters[] = {
    {"bands", N_("Bands"), N_("The bands to keep, in order, by name, number or role"),
     .type = NADIR_PARAMETER_BANDS},
    {0},
};

static const NadirImage *build_select(NadirBuild *build, const NadirImage *input, GError **error)
{
    const NadirValue *list = nadir_step_get(build->step, "bands");
    if (list == NULL)
        return input;

    NadirImage *output = nadir_image_new(build->arena, input, list->count);
    for (int i = 0; i < list->count; i++) {
        const NadirImage *band = nadir_image_take_band(build->arena, input, list->words[i], error);
        if (band == NULL)
            return NULL;
        if (i == 0)
            output->grid = band->grid;
        band = nadir_image_align(build->arena, band, &output->grid, NADIR_RESAMPLE_BILINEAR,
                                 build->position, error);
        if (band == NULL)
            return NULL;
        output->bands[i] = *band->bands;
        output->signals[i] = *band->signals;
    }
    return output;
}

const NadirModule nadir_module_select = {
    .name = "select",
    .title = N_("Select bands"),
    .help = N_("Keeps and orders bands. An auxiliary band such as B8 or QA is chosen by its "
               "name. All get the grid of the first."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--bands nir,red,green", NULL},
    .build = build_select,
};
