#include "methods/time/harmonise.h"

#include "methods/classes/legends.h"
#include "methods/radiometry/calibration.h"
#include "methods/radiometry/temperature.h"

/* One band in each of the images. */
typedef struct {
    NadirImage *const *images;
    int *bands;
    int count;
} Partners;

static const NadirBand *band_of(const Partners *partners, int index)
{
    return &partners->images[index]->bands[partners->bands[index]];
}

static gboolean are_equal_numbers(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static gboolean are_equal_scales(NadirScale a, NadirScale b)
{
    return a.gain == b.gain && a.offset == b.offset;
}

/* Counts of sunlight also depend on the sun. */
static gboolean is_calibrated_like_first(const Partners *partners, int index)
{
    const NadirBand *first = band_of(partners, 0);
    const NadirBand *own = band_of(partners, index);
    const NadirCalibration *a = &first->calibration;
    const NadirCalibration *b = &own->calibration;
    if (first->quantity != own->quantity ||
        nadir_band_is_celsius(first) != nadir_band_is_celsius(own) ||
        !are_equal_scales(a->radiance, b->radiance) ||
        !are_equal_scales(a->reflectance, b->reflectance) ||
        !are_equal_scales(a->product, b->product) || a->k1 != b->k1 || a->k2 != b->k2)
        return FALSE;
    if (nadir_band_is_thermal(own) || (b->radiance.gain == 0 && b->reflectance.gain == 0))
        return TRUE;
    return are_equal_numbers(
        nadir_image_acquisition(partners->images[0], partners->bands[0])->sun_elevation,
        nadir_image_acquisition(partners->images[index], partners->bands[index])->sun_elevation);
}

static gboolean needs_calibration(const Partners *partners)
{
    gboolean is_convertible = FALSE;
    gboolean differs = FALSE;
    for (int i = 0; i < partners->count; i++) {
        const NadirBand *band = band_of(partners, i);
        is_convertible |= band->quantity == NADIR_QUANTITY_COUNTS || nadir_band_is_celsius(band);
        differs |= !is_calibrated_like_first(partners, i);
    }
    return is_convertible && differs;
}

/* Changes all of them or none. */
static gboolean calibrate_all(const NadirBuild *build, const Partners *partners, GError **error)
{
    g_autofree NadirImage **results = g_new(NadirImage *, partners->count);
    for (int i = 0; i < partners->count; i++) {
        const NadirImage *image = partners->images[i];
        results[i] = nadir_image_new_single(build->arena, image, *band_of(partners, i),
                                            image->signals[partners->bands[i]]);
        if (!nadir_calibrate_if_known(build, results[i], 0, error))
            return FALSE;
    }
    for (int i = 0; i < partners->count; i++) {
        partners->images[i]->bands[partners->bands[i]] = *results[i]->bands;
        partners->images[i]->signals[partners->bands[i]] = *results[i]->signals;
    }
    return TRUE;
}

static void choose_band(Partners *partners, const int *const *all, int band)
{
    for (int i = 0; i < partners->count; i++)
        partners->bands[i] = all[i][band];
}

void nadir_harmonise_scenes(const NadirBuild *build, NadirImage *const *images,
                            const int *const *partners, int count, int band_count)
{
    g_autofree int *bands = g_new0(int, count);
    Partners column = {.images = images, .bands = bands, .count = count};
    gboolean must_calibrate = FALSE;
    for (int band = 0; band < band_count; band++) {
        choose_band(&column, partners, band);
        nadir_build_common_legend(build, images, bands, count);
        must_calibrate |= needs_calibration(&column);
    }
    /* If one band needs it all are calibrated, so that the result has one kind of values. */
    for (int band = 0; must_calibrate && band < band_count; band++) {
        choose_band(&column, partners, band);
        g_autoptr(GError) cause = NULL;
        if (!calibrate_all(build, &column, &cause) && needs_calibration(&column))
            nadir_build_note(build,
                             _("The scenes are calibrated differently, but their counts are joined "
                               "as they are. %s"),
                             cause->message);
    }
}
