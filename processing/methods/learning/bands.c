#include "methods/learning/bands.h"

#include "methods/learning/model-maths.h"
#include "pipeline/stored-values.h"

#define SECTION .section = N_("Predictors")
#define PORT                                                                                       \
    N_("A raster or layer with further predictors, such as another date or a DEM"),                \
        .type = NADIR_PARAMETER_RASTER, SECTION

const NadirParameter nadir_learning_parameters[] = {
    {"bands", N_("Bands"),
     N_("The scene's bands that are used as predictors; all if there is no list"),
     .type = NADIR_PARAMETER_BANDS, SECTION},
    {"indices", N_("Indices"), N_("Spectral indices to add as predictors, such as ndvi,mndwi"),
     .type = NADIR_PARAMETER_TEXT, SECTION},
    {"with", N_("Extra raster"), PORT},
    {"with-2", N_("Second extra raster"), PORT},
    {"with-3", N_("Third extra raster"), PORT},
    {"with-values", N_("Extra raster values"),
     N_("What counts of those rasters, if they have a scale and an offset"), NADIR_SCALED_OR_STORED,
     SECTION},
    {0},
};

typedef struct {
    NadirImage *image;
    int count; /* may exceed the image's capacity */
} Stack;

static void add_band(Stack *stack, NadirBand band, NadirSignal signal)
{
    if (stack->count < stack->image->band_count) {
        stack->image->bands[stack->count] = band;
        stack->image->signals[stack->count] = signal;
    }
    stack->count++;
}

static void add_usable(Stack *stack, NadirArena *arena, const NadirImage *image, const char *port)
{
    for (int i = 0; i < image->band_count; i++) {
        NadirBand band = image->bands[i];
        if (port != NULL) {
            const char *name =
                band.role != NADIR_ROLE_NONE ? nadir_role_name(band.role) : band.name;
            band.name = nadir_arena_printf(arena, "%s.%s", port, name);
            band.role = NADIR_ROLE_NONE;
            band.alias = NULL;
        }
        if (!band.is_bad && image->bands[i].role != NADIR_ROLE_QUALITY)
            add_band(stack, band, image->signals[i]);
    }
}

static const NadirImage *build_module(const NadirBuild *build, const NadirImage *input,
                                      const char *module, const char *parameter, const char *text,
                                      GError **error)
{
    NadirStep *step =
        nadir_arena_keep(build->arena, nadir_step_new(nadir_module_find(module, NULL)),
                         (GDestroyNotify)nadir_step_free);
    NadirBuild nested = *build;
    nested.step = step;
    nested.exact = NULL;
    if (!nadir_step_set(step, parameter, text, error))
        return NULL;
    return step->module->build(&nested, input, error);
}

const NadirImage *nadir_build_learning_bands(const NadirBuild *build, const NadirImage *input,
                                             GError **error)
{
    Stack stack = {.image = nadir_image_new(build->arena, input, NADIR_MAX_MODEL_BANDS)};
    const NadirValue *list = nadir_step_get(build->step, "bands");
    if (list == NULL)
        add_usable(&stack, build->arena, input, NULL);
    for (int i = 0; list != NULL && i < list->count; i++) {
        int band = nadir_image_find_band(input, list->words[i], error);
        if (band < 0)
            return NULL;
        add_band(&stack, input->bands[band], input->signals[band]);
    }
    for (char **name = nadir_build_words(build, "indices"); name != NULL && *name != NULL; name++) {
        const NadirImage *index = build_module(build, input, "index", "name", *name, error);
        if (index == NULL)
            return NULL;
        add_usable(&stack, build->arena, index, NULL);
    }
    for (const NadirParameter *port = nadir_learning_parameters; port->name != NULL; port++) {
        if (port->type != NADIR_PARAMETER_RASTER || nadir_step_get(build->step, port->name) == NULL)
            continue;
        const NadirImage *other =
            nadir_build_aligned(build, port->name, &input->grid, NADIR_RESAMPLE_BILINEAR, error);
        if (other == NULL)
            return NULL;
        other = nadir_build_scaled_or_stored(build, "with-values", other);
        add_usable(&stack, build->arena, other, port->name);
    }
    if (stack.count < 1 || stack.count > NADIR_MAX_MODEL_BANDS) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("A model takes from 1 to %d bands, but here are %d."), NADIR_MAX_MODEL_BANDS,
                    stack.count);
        return NULL;
    }
    stack.image->band_count = stack.count;
    return stack.image;
}

/* Only the bands of the first one's kind are shown, since kelvin would flatten reflectance. */
NadirPlot nadir_plot_class_means(NadirArena *arena, const NadirImage *bands,
                                 const NadirLegend *legend, const double *means)
{
    const int count = bands->band_count;
    double *x = nadir_arena_alloc(arena, double, count);
    NadirCurve *curves = nadir_arena_alloc(arena, NadirCurve, legend->count);
    for (int band = 0; band < count; band++)
        x[band] = band + 1;
    for (ptrdiff_t i = 0; i < legend->count; i++) {
        double *y = nadir_arena_copy(arena, means + i * count, count * sizeof *y);
        for (int band = 0; band < count; band++)
            if (bands->bands[band].quantity != bands->bands->quantity)
                y[band] = NAN;
        curves[i] = (NadirCurve){.name = legend->classes[i].name,
                                 .x = x,
                                 .y = y,
                                 .count = count,
                                 .rgb = legend->classes[i].rgb};
    }
    return (NadirPlot){
        .x_title = _("Band"), .y_title = _("Mean"), .curves = curves, .curve_count = legend->count};
}
