/* The sensor-neutral cloud test: a threshold in every band. */
#include "methods/clouds/methods.h"

const NadirParameter nadir_threshold_parameters[] = {
    {"thresholds", N_("Threshold"), N_("Cloud where value / solar reaches this in every band"),
     .type = NADIR_PARAMETER_PER_BAND, .default_value = "0.25", .range = NADIR_ANY_NUMBER,
     .slider = {0, 1}, .digits = 3, .only_with = "threshold"},
    {"solar", N_("Solar divisor"), N_("What each band is divided by first"),
     .type = NADIR_PARAMETER_PER_BAND, .default_value = "1", .range = {1e-30, 1e30},
     .slider = {0.1, 2000}, .logarithmic = TRUE, .digits = 2, .only_with = "threshold"},
    {"below", N_("Inverted bands"), N_("Bands in which cloud is at most the threshold"),
     .type = NADIR_PARAMETER_BANDS, .only_with = "threshold"},
    {0},
};

gboolean nadir_build_threshold(const NadirBuild *build, const NadirImage *image,
                               NadirClouds *clouds, GError **error)
{
    static const NadirOperation operation = {.name = "clouds-threshold"};
    const NadirValue *thresholds = nadir_build_per_band(build, "thresholds", image, error);
    if (thresholds == NULL)
        return FALSE;
    const NadirValue *solar = nadir_build_per_band(build, "solar", image, error);
    if (solar == NULL)
        return FALSE;

    g_autofree NadirBandTest *tests = g_new0(NadirBandTest, image->band_count);
    gboolean all_counts_pass = TRUE;
    for (int i = 0; i < image->band_count; i++) {
        tests[i].solar = (float)nadir_value_for_band(solar, i);
        tests[i].threshold = (float)nadir_value_for_band(thresholds, i);
        all_counts_pass = all_counts_pass && image->bands[i].quantity == NADIR_QUANTITY_COUNTS &&
                          tests[i].solar * tests[i].threshold <= 1;
    }
    if (all_counts_pass)
        nadir_build_note(build,
                         _("The bands hold counts, and every count reaches these thresholds. "
                           "Calibrate first, or give thresholds in counts."));

    const NadirValue *below = nadir_step_get(build->step, "below");
    for (int i = 0; below != NULL && i < below->count; i++) {
        int band = nadir_image_find_band(image, below->words[i], error);
        if (band < 0)
            return FALSE;
        tests[band].below = TRUE;
    }
    clouds->tested = 1 << NADIR_WARM_CLOUD;
    clouds->codes =
        nadir_build_node(build, (NadirNode){.operation = &operation,
                                            .inputs = image->signals,
                                            .input_count = image->band_count,
                                            .settings = tests,
                                            .settings_size = image->band_count * sizeof *tests,
                                            .encoding = NADIR_CLASSES});
    return TRUE;
}
