/* Band arithmetic. */
#include "modules/math/expression.h"
#include "pipeline/build.h"

static void *load_expression(const char *text, GError **error)
{
    return nadir_expression_parse(text, error);
}

static const NadirParameter parameters[] = {
    {"expr", N_("Expression"), N_("Over band names and roles, such as (nir - red) / (nir + red)"),
     .type = NADIR_PARAMETER_TEXT, .load = load_expression,
     .unload = (GDestroyNotify)nadir_expression_free},
    {"name", N_("Band name"), N_("The name of the result"), .type = NADIR_PARAMETER_TEXT,
     .fallback = "math"},
    {0},
};

static gboolean find_input(const NadirImage *image, const char *word, NadirSignal *signal,
                           GError **error)
{
    const NadirImage *layer = nadir_image_find_layer(image, word);
    if (layer != NULL && !nadir_grid_matches(&layer->grid, &image->grid))
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("%s lies on another grid. Select it first, by itself."), word);
    if (layer != NULL)
        image = layer;
    int band = nadir_image_find_band(image, word, error);
    if (band >= 0)
        *signal = image->signals[band];
    return band >= 0;
}

static const NadirImage *build_math(NadirBuild *build, const NadirImage *input, GError **error)
{
    static const NadirOperation operation = {.name = "math"};
    const NadirValue *value = nadir_step_get(build->step, "expr");
    const NadirExpression *expression = value != NULL ? value->contents : NULL;
    if (expression == NULL || expression->program->len == 0) {
        nadir_build_note(build, _("There is no expression, so the bands are left as they are."));
        return input;
    }

    NadirSignal *inputs = nadir_arena_alloc(build->arena, NadirSignal, expression->bands->len);
    for (guint i = 0; i < expression->bands->len; i++) {
        const NadirExpressionBand *band = &g_array_index(expression->bands, NadirExpressionBand, i);
        if (!find_input(input, band->name, &inputs[i], error)) {
            nadir_expression_locate_error(expression, band->offset, error);
            return NULL;
        }
    }
    NadirNode node = {.operation = &operation,
                      .inputs = inputs,
                      .input_count = (int)expression->bands->len,
                      .settings = expression->program->data,
                      .settings_size = expression->program->len * sizeof(NadirMathInstruction),
                      .encoding = NADIR_VALUES,
                      .width = input->grid.width,
                      .height = input->grid.height};
    const char *name = nadir_step_get(build->step, "name")->text;
    name = nadir_arena_string(build->arena, *name != '\0' ? name : "B1");
    NadirBand band = nadir_band_derived(name, NADIR_QUANTITY_UNKNOWN);
    band.role = nadir_role_from_name(name);
    return nadir_image_new_single(build->arena, input, band, nadir_build_node(build, node));
}

const NadirModule nadir_module_math = {
    .name = "math",
    .title = N_("Band arithmetic"),
    .help = N_("Computes one band from an expression over the others, with their values as they "
               "are."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--expr '(nir - red) / (nir + red)'",
                                      "--expr 'B5 > 40 ? sqrt(B4^2 + B3^2) : nodata'", NULL},
    .build = build_math,
};
