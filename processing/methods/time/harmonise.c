#include "methods/time/harmonise.h"

#include "methods/classes/legends.h"
#include "methods/radiometry/calibration.h"
#include "methods/radiometry/temperature.h"
#include "methods/time/units.h"
#include "raster/operations/pointwise.h"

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

/* Other quantities have fixed units, and counts have none yet. */
static gboolean has_named_unit(const NadirBand *band)
{
    return (band->quantity == NADIR_QUANTITY_UNKNOWN || band->quantity == NADIR_QUANTITY_KELVIN) &&
           *band->unit != '\0' && band->calibration.product.gain == 0;
}

static void convert_to_first_unit(const NadirBuild *build, const Partners *partners, int index)
{
    const NadirBand *first = band_of(partners, 0);
    NadirBand *band = &partners->images[index]->bands[partners->bands[index]];
    NadirSignal *signal = &partners->images[index]->signals[partners->bands[index]];
    if (!has_named_unit(first) || !has_named_unit(band))
        return;
    const NadirScale scale = nadir_unit_conversion(band->unit, first->unit);
    if (scale.gain == 0) {
        nadir_build_note(build,
                         _("The scenes have different units, “%s” and “%s”, but their values are "
                           "joined as they are."),
                         first->unit, band->unit);
        return;
    }
    if (scale.gain == 1 && scale.offset == 0)
        return;
    const NadirTransfer transfer = {
        .kind = NADIR_TRANSFER_LINEAR, .gain = (float)scale.gain, .offset = (float)scale.offset};
    *signal = nadir_signal_transfer(build->arena, *signal, transfer, build->position);
    nadir_band_rescale_saturation(band, scale);
    nadir_band_set_quantity(band, first->quantity);
    band->unit = first->unit;
    band->nodata = NAN;
}

static char *keep_letters(const char *name)
{
    GString *letters = g_string_new(NULL);
    for (const char *at = name; *at != '\0'; at++)
        if (g_ascii_isalpha(*at))
            g_string_append_c(letters, g_ascii_tolower(*at));
    return g_string_free(letters, FALSE);
}

gboolean nadir_names_differ_in_letters(const char *a, const char *b)
{
    g_autofree char *first = keep_letters(a);
    g_autofree char *second = keep_letters(b);
    return !g_str_equal(first, second);
}

/* Bands without names are called B1, B2 and so on. */
static gboolean is_known_only_by_name(const NadirBand *band)
{
    return band->role == NADIR_ROLE_NONE && band->wavelength_nm == 0 && band->legend == NULL &&
           nadir_names_differ_in_letters(band->name, "B");
}

static void note_other_names(const NadirBuild *build, const Partners *partners)
{
    const NadirBand *first = band_of(partners, 0);
    for (int i = 1; i < partners->count; i++) {
        const NadirBand *band = band_of(partners, i);
        if (!is_known_only_by_name(first) || !is_known_only_by_name(band) ||
            nadir_band_is_called(band, first->name) ||
            !nadir_names_differ_in_letters(first->name, band->name))
            continue;
        nadir_build_note(
            build,
            _("Bands %s and %s have different names, and are joined only by their position."),
            first->name, band->name);
        return;
    }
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
    for (int band = 0; band < band_count; band++) {
        choose_band(&column, partners, band);
        for (int i = 1; i < count; i++)
            convert_to_first_unit(build, &column, i);
        if (band_count > 1)
            note_other_names(build, &column);
    }
}
