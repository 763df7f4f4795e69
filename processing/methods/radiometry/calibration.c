/* Counts to radiance, top-of-atmosphere reflectance and brightness temperature, after Chander,
 * Markham and Helder 2009. Each is a transfer, so it runs inside the kernel that reads the band. */
#include "methods/radiometry/calibration.h"

#include "base/number.h"
#include "methods/radiometry/temperature.h"
#include "raster/operations/pointwise.h"
#include "raster/packing.h"
#include "raster/stack.h"

/* A band of an image that is still being made. */
typedef struct {
    const NadirBuild *build;
    const NadirAcquisition *acquisition;
    NadirBand *band;
    NadirSignal *signal;
} BandRef;

static gboolean convert(BandRef target, NadirScale scale, NadirTransferKind kind,
                        NadirQuantity quantity)
{
    NadirTransfer transfer = {
        .kind = kind, .gain = (float)scale.gain, .offset = (float)scale.offset};
    if (kind == NADIR_TRANSFER_PLANCK) {
        transfer.k1 = (float)target.band->calibration.k1;
        transfer.k2 = (float)target.band->calibration.k2;
        target.band->has_nodata = TRUE;
    }
    *target.signal = nadir_signal_transfer(target.build->arena, *target.signal, transfer,
                                           target.build->position);
    nadir_band_rescale_saturation(target.band,
                                  kind == NADIR_TRANSFER_LINEAR ? scale : (NadirScale){0});
    nadir_band_set_quantity(target.band, quantity);
    target.band->nodata = NAN;
    return TRUE;
}

/* A calibrated band has no stored numbers to go back to. */
static void apply_packing(BandRef target)
{
    if (!nadir_band_has_packing(target.band))
        return;
    nadir_band_unpack(target.build->arena, target.band, target.signal);
    target.band->packing = (NadirPacking){0};
    target.band->nodata = NAN;
}

static gboolean needs_only_its_packing(const NadirBand *band)
{
    return nadir_band_has_packing(band) && band->quantity != NADIR_QUANTITY_RADIANCE;
}

static gboolean fail_uncalibrated(const NadirBand *band, GError **error)
{
    return nadir_fail(error, NADIR_ERROR_SCENE,
                      nadir_band_is_thermal(band)
                          ? _("The thermal data is missing: band %s has no calibration.")
                          : _("Band %s has no calibration. A Landsat scene needs its MTL file, and "
                              "“describe --scale” and “--offset” give any scene one."),
                      band->name);
}

static gboolean to_radiance(BandRef target, GError **error)
{
    NadirBand *band = target.band;
    if (band->quantity == NADIR_QUANTITY_RADIANCE) {
        apply_packing(target);
        return TRUE;
    }
    /* Radiance is calibrated from counts, which may also have a scale to reflectance. */
    nadir_band_pack(target.build->arena, band, target.signal);
    NadirCalibration old = band->calibration;
    if (band->quantity == NADIR_QUANTITY_REFLECTANCE || band->quantity == NADIR_QUANTITY_KELVIN)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("Band %s is already reflectance or kelvin. Radiance needs counts."),
                          band->name);
    if (old.radiance.gain == 0 && old.product.gain != 0)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("Band %s is a finished product, such as Level-2, and has no radiance."),
                          band->name);
    if (old.radiance.gain == 0)
        return fail_uncalibrated(band, error);

    convert(target, old.radiance, NADIR_TRANSFER_LINEAR, NADIR_QUANTITY_RADIANCE);
    double per_radiance = old.reflectance.gain / old.radiance.gain;
    band->calibration = old;
    band->calibration.radiance = (NadirScale){1, 0};
    band->calibration.reflectance =
        (NadirScale){per_radiance, old.reflectance.offset - old.radiance.offset * per_radiance};
    return TRUE;
}

static gboolean to_kelvin(BandRef target, GError **error)
{
    const NadirCalibration *calibration = &target.band->calibration;
    if (calibration->radiance.gain == 0 || calibration->k1 <= 0 || calibration->k2 <= 0)
        return fail_uncalibrated(target.band, error);
    return convert(target, calibration->radiance, NADIR_TRANSFER_PLANCK, NADIR_QUANTITY_KELVIN);
}

static gboolean to_reflectance(BandRef target, GError **error)
{
    const NadirCalibration *calibration = &target.band->calibration;
    NadirScale scale = calibration->reflectance;
    if (scale.gain == 0 && calibration->solar_irradiance > 0) {
        double factor =
            G_PI * pow(target.acquisition->earth_sun_distance, 2) / calibration->solar_irradiance;
        scale = (NadirScale){calibration->radiance.gain * factor,
                             calibration->radiance.offset * factor};
    }
    if (scale.gain == 0)
        return fail_uncalibrated(target.band, error);

    double elevation = target.acquisition->sun_elevation;
    if (isnan(elevation))
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("Reflectance needs the sun's elevation, which this scene does not "
                            "give. Add its MTL file, or calibrate with --sun-elevation."));
    if (elevation <= 0)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("This is a night scene: the sun is below the horizon (elevation %s°), "
                            "so there is no reflectance. Temperature still works."),
                          nadir_number_text(round(elevation * 10) / 10).text);
    if (isnan(scale.gain))
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("Reflectance needs the date of the scene, which is not known."));

    double sine = sin(elevation * G_PI / 180);
    return convert(target, (NadirScale){scale.gain / sine, scale.offset / sine},
                   NADIR_TRANSFER_LINEAR, NADIR_QUANTITY_REFLECTANCE);
}

static gboolean to_physical(BandRef target, GError **error)
{
    NadirBand *band = target.band;
    if (needs_only_its_packing(band) || band->quantity == NADIR_QUANTITY_REFLECTANCE ||
        band->quantity == NADIR_QUANTITY_KELVIN) {
        apply_packing(target);
        nadir_build_kelvin(target.build, band, target.signal);
        return TRUE;
    }
    nadir_band_unpack(target.build->arena, band, target.signal);
    return nadir_band_is_thermal(band) ? to_kelvin(target, error) : to_reflectance(target, error);
}

gboolean nadir_calibrate_band(const NadirBuild *build, NadirImage *image, int index, GError **error)
{
    return to_physical((BandRef){.build = build,
                                 .acquisition = nadir_image_acquisition(image, index),
                                 .band = &image->bands[index],
                                 .signal = &image->signals[index]},
                       error);
}

gboolean nadir_calibrate_if_known(const NadirBuild *build, NadirImage *image, int index,
                                  GError **error)
{
    const NadirBand *band = &image->bands[index];
    gboolean is_measured = band->quantity == NADIR_QUANTITY_COUNTS ||
                           band->quantity == NADIR_QUANTITY_RADIANCE ||
                           nadir_band_has_packing(band) || nadir_band_is_celsius(band);
    return !is_measured || band->role == NADIR_ROLE_QUALITY ||
           nadir_calibrate_band(build, image, index, error);
}

/* A role stands for its first band, so in a stack of dates the others are passed over. */
static void note_other_dates(const NadirBuild *build, const NadirImage *image, int index)
{
    const NadirBand *used = &image->bands[index];
    for (const NadirBand *other = used + 1; other < image->bands + image->band_count; other++) {
        if (other->role != used->role || g_strcmp0(nadir_band_date(build->arena, other),
                                                   nadir_band_date(build->arena, used)) == 0)
            continue;
        nadir_build_note(build,
                         _("The bands are of several dates, and only the first is used. With "
                           "“composite” or “trend” after it, this step runs for each date."));
        return;
    }
}

gboolean nadir_calibrate_roles(const NadirBuild *build, const NadirImage *image,
                               const NadirRole *roles, int count, NadirSignal *signals,
                               GError **error)
{
    for (int i = 0; i < count; i++) {
        int index = nadir_image_find_role(image, roles[i], error);
        if (index < 0)
            return FALSE;
        note_other_dates(build, image, index);
        NadirBand band = image->bands[index];
        signals[i] = image->signals[index];

        if (band.quantity != NADIR_QUANTITY_UNKNOWN || nadir_band_has_packing(&band)) {
            if (!to_physical((BandRef){.build = build,
                                       .acquisition = nadir_image_acquisition(image, index),
                                       .band = &band,
                                       .signal = &signals[i]},
                             error))
                return FALSE;
        } else if (!nadir_sample_is_float(signals[i].node->encoding.type) &&
                   signals[i].transfer.kind == NADIR_TRANSFER_NONE) {
            nadir_build_note(build,
                             _("The scene holds whole numbers without a calibration, so they "
                               "are taken as reflectance or kelvin as they are."));
        }
    }
    return TRUE;
}

static NadirAcquisition assume_sun(NadirAcquisition acquisition)
{
    if (isnan(acquisition.sun_elevation))
        acquisition.sun_elevation = 45;
    if (isnan(acquisition.earth_sun_distance))
        acquisition.earth_sun_distance = 1;
    return acquisition;
}

/* A band that is reflectance already has had its true sun, so none can be assumed beside it. */
gboolean nadir_calibrate_roles_for_ratio(const NadirBuild *build, const NadirImage *image,
                                         const NadirRole *roles, int count, NadirSignal *signals,
                                         GError **error)
{
    NadirImage *with_sun = nadir_image_copy(build->arena, image);
    for (int i = 0; i < count; i++) {
        int index = nadir_image_find_role(image, roles[i], error);
        if (index < 0)
            return FALSE;
        NadirBand *band = &with_sun->bands[index];
        if (band->quantity == NADIR_QUANTITY_REFLECTANCE || needs_only_its_packing(band))
            return nadir_calibrate_roles(build, image, roles, count, signals, error);
        NadirAcquisition assumed = assume_sun(*nadir_image_acquisition(image, index));
        band->acquisition = nadir_arena_copy(build->arena, &assumed, sizeof assumed);
    }
    return nadir_calibrate_roles(build, with_sun, roles, count, signals, error);
}

gboolean nadir_calibrate_to_radiance(const NadirBuild *build, NadirImage *image, int index,
                                     GError **error)
{
    return to_radiance((BandRef){.build = build,
                                 .acquisition = nadir_image_acquisition(image, index),
                                 .band = &image->bands[index],
                                 .signal = &image->signals[index]},
                       error);
}
