/* Band arithmetic. */
#include "modules/math/expression.h"
#include "pipeline/stored-values.h"

static void *load_expression(const char *text, GError **error)
{
    return nadir_expression_parse(text, error);
}

static const NadirParameter parameters[] = {
    {"expr", N_("Expression"),
     N_("Over band names and roles, such as (nir - red) / (nir + red), or other layers, as in "
        "after.nir - before.nir"),
     .names_layers = TRUE, .type = NADIR_PARAMETER_TEXT, .load = load_expression,
     .unload = (GDestroyNotify)nadir_expression_free},
    {"name", N_("Band name"), N_("The name of the result"), .type = NADIR_PARAMETER_TEXT,
     .default_value = "math"},
    {"values", N_("Values"),
     N_("What the expression sees of bands that have a scale and an offset"),
     NADIR_SCALED_OR_STORED},
    {0},
};

/* The band of a layer, or NULL without an error if the word names none. The step's own layer is
 * its input. */
static const NadirImage *take_from_layer(const NadirBuild *build, const NadirImage *input,
                                         const char *word, GError **error)
{
    const char *band;
    g_autofree char *name = nadir_names_split(build->names, word, &band);
    if (name == NULL)
        return NULL;
    const NadirImage *image =
        g_strcmp0(name, build->names->layer_name) == 0
            ? input
            : build->names->find_layer(build->names, name, build->level, build->run, error);
    if (image == NULL)
        return NULL;
    if (band == NULL && image->band_count > 1) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("The layer “%s” has %d bands. Name one, as in %s.%s."), name,
                    image->band_count, name, image->bands->name);
        return NULL;
    }
    image = nadir_image_take_band(build->arena, image, band != NULL ? band : "1", error);
    if (image != NULL && image->bands->quantity == NADIR_QUANTITY_COUNTS)
        nadir_build_note(
            build, _("“%s” holds counts, which do not compare between scenes. Calibrate it first."),
            name);
    return image;
}

static gboolean find_input(const NadirBuild *build, const NadirImage *image, const char *word,
                           NadirSignal *signal, GError **error)
{
    g_autoptr(GError) missing = NULL;
    g_autoptr(GError) cause = NULL;
    const NadirImage *band = nadir_image_take_band(build->arena, image, word, &missing);
    if (band == NULL)
        band = take_from_layer(build, image, word, &cause);
    if (band == NULL && cause == NULL && strchr(word, '.') != NULL) {
        g_autofree char *name = g_strndup(word, strrchr(word, '.') - word);
        if (build->names != NULL)
            build->names->find_layer(build->names, name, build->level, NULL, &cause);
        else
            nadir_names_fail(name, &cause);
    }
    if (band == NULL) {
        g_propagate_error(error, g_error_copy(cause != NULL ? cause : missing));
        return FALSE;
    }
    band = nadir_build_scaled_or_stored(build, "values", band);
    band = nadir_build_align(build, band, word, &image->grid, NADIR_RESAMPLE_BILINEAR, error);
    if (band == NULL)
        return FALSE;
    *signal = *band->signals;
    return TRUE;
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
        if (!find_input(build, input, band->name, &inputs[i], error)) {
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
    .title = N_("Band math"),
    .help = N_("Computes one band from an expression over the others."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--expr '(nir - red) / (nir + red)'",
                                      "--expr 'B5 > 40 ? sqrt(B4^2 + B3^2) : nodata'", NULL},
    .effect = NADIR_EFFECT_DERIVES,
    .build = build_math,
};
