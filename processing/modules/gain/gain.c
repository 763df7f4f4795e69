/* Absolute calibration. It is a transfer, so it runs inside the kernel that reads the band. */
#include "pipeline/build.h"
#include "raster/operations/pointwise.h"
#include "raster/packing.h"

static const NadirParameter parameters[] = {
    {"gain", N_("Gain"), N_("The factor: one number, or one for each band"),
     .type = NADIR_PARAMETER_PER_BAND, .default_value = "1", .range = NADIR_ANY_NUMBER,
     .slider = {0.1, 10}, .logarithmic = TRUE, .digits = 3},
    {"offset", N_("Offset"), N_("Added after the gain: one number, or one for each band"),
     .type = NADIR_PARAMETER_PER_BAND, .default_value = "0", .range = NADIR_ANY_NUMBER,
     .slider = {-50, 50}, .digits = 2},
    {"clamp", N_("Saturate at"), N_("Limits the result to the range from 0 to this"),
     .type = NADIR_PARAMETER_NUMBER, .range = {0, 1e30}},
    {0},
};

/* A gain that is nearer to the file's own scale than to 1, such as 0.0002 for a scale of 0.0001,
 * was meant to replace it. */
static void describe_result(NadirBand *band, NadirScale applied)
{
    double scale = band->calibration.product.gain;
    nadir_band_rescale_saturation(band, applied);
    if (band->legend != NULL)
        *band = nadir_band_derived(band->name, NADIR_QUANTITY_UNKNOWN);
    if (scale > 0 && scale < 0.01 && applied.gain > 0 && applied.gain < sqrt(scale))
        nadir_band_set_quantity(band, NADIR_QUANTITY_UNKNOWN);
}

/* The band's own scale and offset then apply to the result. */
static void apply_to_stored(const NadirBuild *build, NadirTransfer transfer, NadirBand *band,
                            NadirSignal *signal)
{
    gboolean was_unpacked = nadir_band_is_unpacked(band);
    nadir_band_pack(build->arena, band, signal);
    *signal = nadir_signal_transfer(build->arena, *signal, transfer, build->position);
    describe_result(band, (NadirScale){transfer.gain, transfer.offset});
    if (was_unpacked)
        nadir_band_unpack(build->arena, band, signal);
}

static void warn_of_thermal(const NadirBuild *build, const NadirImage *image,
                            const NadirValue *gains)
{
    int thermal = nadir_image_find_role(image, NADIR_ROLE_THERMAL, NULL);
    if (thermal >= 0 && image->band_count > 1 && gains->count == 1 && gains->numbers[0] != 1)
        nadir_build_note(build, _("The gain also scales the thermal band, and so its temperatures. "
                                  "A list gives each band its own."));
}

static const NadirImage *build_gain(NadirBuild *build, const NadirImage *input, GError **error)
{
    const NadirValue *gains = nadir_build_per_band(build, "gain", input, error);
    if (gains == NULL)
        return NULL;
    const NadirValue *offsets = nadir_build_per_band(build, "offset", input, error);
    if (offsets == NULL)
        return NULL;
    const NadirValue *ceiling = nadir_step_get(build->step, "clamp");

    NadirImage *output = nadir_image_copy(build->arena, input);
    for (int i = 0; i < input->band_count; i++) {
        NadirTransfer transfer = {
            .kind = ceiling != NULL ? NADIR_TRANSFER_CLAMPED : NADIR_TRANSFER_LINEAR,
            .gain = (float)nadir_value_for_band(gains, i),
            .offset = (float)nadir_value_for_band(offsets, i),
            .ceiling = ceiling != NULL ? (float)ceiling->numbers[0] : 0,
        };
        apply_to_stored(build, transfer, &output->bands[i], &output->signals[i]);
    }
    warn_of_thermal(build, input, gains);
    return output;
}

const NadirModule nadir_module_gain = {
    .name = "gain",
    .title = N_("Gain and offset"),
    .help = N_("Computes value × gain + offset on the stored numbers. Counts can still be "
               "calibrated, and a file's own scale still applies."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--gain 1.5 --offset -2",
                                      "--gain 1,2,3,4,5,1,2 --offset -20 --clamp 255", NULL},
    .is_per_band = TRUE,
    .build = build_gain,
};
