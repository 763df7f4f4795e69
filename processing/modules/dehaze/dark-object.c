/* Dark-object subtraction, after Chavez 1988. */
#include "base/json-rows.h"
#include "base/json.h"
#include "engine/analysis.h"
#include "methods/radiometry/calibration.h"
#include "methods/statistics/quantile.h"
#include "modules/dehaze/dehaze-maths.h"
#include "modules/dehaze/methods.h"

static gboolean is_visible(const NadirBand *band)
{
    return (band->role >= NADIR_ROLE_BLUE && band->role <= NADIR_ROLE_RED) ||
           band->role == NADIR_ROLE_COASTAL ||
           (band->role == NADIR_ROLE_NONE && band->wavelength_nm > 0 && band->wavelength_nm < 700);
}

const NadirImage *nadir_dark_object_build(NadirBuild *build, const NadirImage *input,
                                          GError **error)
{
    static const NadirOperation operation = {.name = "dark-object"};
    NadirImage *output = nadir_image_copy(build->arena, input);
    for (int i = 0; i < input->band_count; i++) {
        if (!nadir_calibrate_if_known(build, output, i, error))
            return NULL;
        if (!is_visible(&input->bands[i]))
            continue;
        if (!nadir_dehaze_check_reflectance(output, i, error))
            return NULL;
        const NadirNode *darkest = nadir_quantile_node(
            build->arena, output->signals[i], (NadirSignal){0}, nadir_grid_bounds(&input->grid),
            nadir_build_number(build, "percentile") / 100);
        NadirNode node = {.operation = &operation,
                          .inputs = &output->signals[i],
                          .input_count = 1,
                          .analysis = darkest,
                          .encoding = NADIR_VALUES};
        output->signals[i] = nadir_build_node(build, node);
        output->bands[i].saturation = 0;
        output->acquisition.is_dehazed = TRUE;
    }
    if (output->acquisition.is_dehazed)
        return output;
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                _("No band is known to be of visible light. “describe” gives bands their roles."));
    return NULL;
}

gboolean nadir_dark_object_report(const NadirStage *stage, NadirRun *run, JsonArray *bands,
                                  GError **error)
{
    for (int i = 0; i < stage->output->band_count; i++) {
        if (!is_visible(&stage->input->bands[i]))
            continue;
        const NadirQuantile *darkest =
            nadir_run_analyse(run, stage->output->signals[i].node->analysis, error);
        if (darkest == NULL)
            return FALSE;
        JsonObject *entry = nadir_rows_add(bands);
        nadir_json_set_string(entry, "name", stage->output->bands[i].name);
        nadir_json_set_number(entry, "haze", nadir_haze(darkest->value));
    }
    return TRUE;
}
