/* The pixels within an outline on the scatter plot of two bands. */
#include "modules/lasso/lasso-maths.h"
#include "pipeline/class-report.h"

static const NadirParameter parameters[] = {
    {"bands", N_("Bands"), N_("The two that span the plot"), .type = NADIR_PARAMETER_BANDS},
    {"outline", N_("Outline"), N_("The values of both bands at each corner"),
     .type = NADIR_PARAMETER_LIST, .range = NADIR_ANY_NUMBER},
    {0},
};

static const NadirImage *build_lasso(NadirBuild *build, const NadirImage *input, GError **error)
{
    static const NadirOperation operation = {.name = "lasso"};
    static const NadirClass inside = {.code = 1, .name = N_("in the lasso"), .rgb = 0xff2bd6};
    static const NadirLegend legend = {&inside, 1};
    const NadirValue *bands = nadir_step_get(build->step, "bands");
    const NadirValue *outline = nadir_step_get(build->step, "outline");
    if (bands == NULL || bands->count != 2 || outline == NULL || outline->count % 2 != 0 ||
        outline->count < 6 || outline->count > 2 * NADIR_MAX_LASSO_CORNERS) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE,
                    _("Give two bands, and an outline of 3 to %d pairs of their values."),
                    NADIR_MAX_LASSO_CORNERS);
        return NULL;
    }
    NadirSignal inputs[2];
    for (int i = 0; i < 2; i++) {
        int band = nadir_image_find_band(input, bands->words[i], error);
        if (band < 0)
            return NULL;
        inputs[i] = input->signals[band];
    }
    NadirLasso lasso = {.count = outline->count / 2};
    for (ptrdiff_t i = 0; i < lasso.count; i++) {
        const double *from = outline->numbers + 2 * i;
        const double *to = outline->numbers + (2 * i + 2) % outline->count;
        lasso.edges[i] = (NadirLassoEdge){
            .x = (float)from[0],
            .y = (float)from[1],
            .end_y = (float)to[1],
            .dx_per_dy = to[1] != from[1] ? (float)((to[0] - from[0]) / (to[1] - from[1])) : 0};
    }
    NadirNode node = {.operation = &operation,
                      .inputs = inputs,
                      .input_count = 2,
                      NADIR_SETTINGS(lasso),
                      .encoding = NADIR_CLASSES};
    return nadir_class_map_new(build, input, "lasso", &legend, nadir_build_node(build, node));
}

const NadirModule nadir_module_lasso = {
    .name = "lasso",
    .title = N_("Lasso"),
    .help = N_("Marks the pixels whose values in two bands lie within an outline. The others have "
               "no data."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--bands 3,4 --outline 10,40,60,30,35,120", NULL},
    .effect = NADIR_EFFECT_CLASSIFIES,
    .build = build_lasso,
};
