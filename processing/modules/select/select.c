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
        const NadirImage *layer = nadir_image_find_layer(input, list->words[i]);
        const NadirImage *source = layer != NULL ? layer : input;
        int band = layer != NULL ? 0 : nadir_image_find_band(input, list->words[i], error);
        if (band < 0)
            return NULL;

        if (i == 0)
            output->grid = source->grid;
        if (!nadir_grid_matches(&output->grid, &source->grid)) {
            g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                        _("%s and %s lie on different grids, so they cannot be in one image."),
                        output->bands[0].name, source->bands[band].name);
            return NULL;
        }
        output->bands[i] = source->bands[band];
        output->signals[i] = source->signals[band];
    }
    return output;
}

const NadirModule nadir_module_select = {
    .name = "select",
    .title = N_("Select bands"),
    .help = N_("Keeps and orders bands. A layer such as B8 or QA is chosen by its name."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--bands nir,red,green", NULL},
    .build = build_select,
};
