#include "source/products/evidence.h"

#include "base/date-in-name.h"
#include "base/error.h"
#include "base/number.h"
#include "raster/stack.h"
#include "raster/sun.h"
#include "source/formats/pixel-sample.h"
#include "source/formats/validity.h"
#include "source/formats/wavelengths.h"
#include "source/products/sentinel-offset.h"

enum {
    ENOUGH_VALUES = 10000,
    MIN_CUBE_BANDS = 16,
};

static const double max_reflectance = 2.5, kelvin_range[] = {200, 400};

/* What a sample of a product's pixels shows. */
typedef struct {
    const char *implausible_band; /* the name of a band that cannot be the product's counts */
    double implausible_value;
    NadirDarkestCounts darkest;
} SampleChecks;

static gboolean has_own_calibration(const NadirBand *band)
{
    NadirQuantity scaled_quantity;
    return band->quantity > NADIR_QUANTITY_COUNTS ||
           nadir_band_scale(band, &scaled_quantity).gain != 0;
}

static gboolean has_role_by_name(const NadirBand *band)
{
    return band->role != NADIR_ROLE_NONE && band->wavelength_nm == 0 &&
           band->role == nadir_role_from_name(band->name);
}

static void record_file_evidence(NadirImage *image)
{
    const NadirAcquisition *acquisition = &image->acquisition;
    if (acquisition->date != NULL || acquisition->sensor != NULL)
        image->acquisition.evidence = NADIR_EVIDENCE_FILE;
    gboolean has_bytes =
        acquisition->sensor != NULL && strstr(acquisition->sensor, "TM") != NULL &&
        (acquisition->level == NULL || !g_str_has_prefix(acquisition->level, "L2"));
    for (NadirBand *band = image->bands; band < image->bands + image->band_count; band++) {
        if (has_role_by_name(band))
            band->role_evidence = NADIR_EVIDENCE_NAME;
        else if (band->role != NADIR_ROLE_NONE || band->wavelength_nm > 0)
            band->role_evidence = NADIR_EVIDENCE_FILE;
        band->value_evidence =
            has_own_calibration(band) ? NADIR_EVIDENCE_FILE : NADIR_EVIDENCE_NONE;
        /* Exports of the first format do not state their saturation. */
        if (band->quantity == NADIR_QUANTITY_COUNTS && band->saturation == 0 &&
            acquisition->sensor != NULL)
            band->saturation = has_bytes ? G_MAXUINT8 : G_MAXUINT16;
    }
}

static void complete_acquisition(NadirAcquisition *own, const NadirProduct *product)
{
    const NadirAcquisition *known = &product->acquisition;
    if (own->date == NULL && (known->date != NULL || own->sensor == NULL))
        own->evidence = product->evidence;
    /* HLS has the level of the scenes that it was made from. */
    if (own->sensor == NULL && known->level != NULL)
        own->level = known->level;
    if (own->spacecraft == NULL)
        own->spacecraft = known->spacecraft;
    if (own->sensor == NULL)
        own->sensor = known->sensor;
    if (own->date == NULL)
        own->date = known->date;
    if (own->time == NULL)
        own->time = known->time;
    if (own->version == NULL)
        own->version = known->version;
    if (isnan(own->sun_elevation))
        own->sun_elevation = known->sun_elevation;
    if (isnan(own->sun_azimuth))
        own->sun_azimuth = known->sun_azimuth;
    if (isnan(own->earth_sun_distance))
        own->earth_sun_distance = known->earth_sun_distance;
    own->is_simulated |= known->is_simulated;
    own->is_dehazed |= known->is_dehazed;
}

static void apply_product_role(NadirScene *scene, const NadirRasterMatch *match, int index)
{
    NadirBand *band = &match->raster->image->bands[index];
    const NadirBand *known = &match->entries[index]->band;
    band->alias = known->name;
    band->is_bad |= known->is_bad;
    if (band->role != NADIR_ROLE_NONE && known->role != NADIR_ROLE_NONE &&
        band->role != known->role) {
        nadir_scene_note(scene,
                         _("%s: The file calls band %s %s, and its product calls it %s. The file's "
                           "word is taken; “describe” sets another."),
                         match->raster->title, known->name, nadir_role_title(band->role),
                         nadir_role_title(known->role));
        return;
    }
    gboolean is_known = known->role != NADIR_ROLE_NONE || known->wavelength_nm > 0;
    if (is_known && band->role_evidence < match->product->evidence)
        band->role_evidence = match->product->evidence;
    if (band->role == NADIR_ROLE_NONE)
        band->role = known->role;
    if (band->wavelength_nm <= 0) {
        band->wavelength_nm = known->wavelength_nm;
        band->fwhm_nm = known->fwhm_nm;
    }
}

/* All bands of a product that have fill values have the same ones. */
static void mask_fill_values(NadirArena *arena, const NadirRasterMatch *match)
{
    NadirImage *image = match->raster->image;
    g_autofree gboolean *is_chosen = g_new0(gboolean, image->band_count);
    const NadirProductBand *model = NULL;
    for (int i = 0; i < image->band_count; i++) {
        const NadirProductBand *entry = match->entries[i];
        is_chosen[i] = entry != NULL && entry->gap_count > 0 &&
                       image->bands[i].quantity <= NADIR_QUANTITY_COUNTS;
        if (is_chosen[i])
            model = entry;
    }
    if (model != NULL)
        nadir_image_add_gaps(arena, image, is_chosen, model->gaps, model->gap_count);
}

/* Whether the pixels must confirm that a band holds its product's counts. */
static gboolean needs_sample(const NadirRasterMatch *match, int index)
{
    const NadirImage *image = match->raster->image;
    const NadirProductBand *entry = match->entries[index];
    if (entry == NULL || entry->band.role == NADIR_ROLE_QUALITY || entry->band.is_bad ||
        has_own_calibration(&image->bands[index]))
        return FALSE;
    const NadirProduct *product = match->product;
    gboolean is_offset_known =
        product->offset == NADIR_OFFSET_FIXED || product->evidence > NADIR_EVIDENCE_NAME;
    NadirSampleType type = nadir_signal_stored(image->signals[index]).node->encoding.type;
    return !match->is_as_delivered || !is_offset_known || type != product->type;
}

/* One for each band. Those that need no sample have no values. */
static const NadirPixelSample *sample_bands(NadirArena *arena, const NadirRasterMatch *match)
{
    const NadirImage *image = match->raster->image;
    NadirPixelSample *samples = nadir_arena_alloc(arena, NadirPixelSample, image->band_count);
    NadirSignal *signals = nadir_arena_alloc(arena, NadirSignal, image->band_count);
    int count = 0;
    for (int i = 0; i < image->band_count; i++)
        if (needs_sample(match, i))
            signals[count++] = image->signals[i];
    const NadirPixelSample *seen = nadir_sample_pixels(arena, signals, count, ENOUGH_VALUES);
    for (int i = 0; i < image->band_count; i++)
        if (needs_sample(match, i))
            samples[i] = *seen++;
    return samples;
}

/* Reflectance or kelvin, if the values are that already. Resampled counts of 8 bits have fractions
 * too, but reach no ground's temperature. */
static NadirQuantity detect_physical_quantity(const NadirProductBand *entry,
                                              NadirPixelSample sample)
{
    if (sample.count <= 0)
        return NADIR_QUANTITY_UNKNOWN;
    if (!nadir_band_is_thermal(&entry->band)) {
        gboolean is_reflectance =
            sample.has_fractions && MAX(sample.high, -sample.low) <= max_reflectance;
        return is_reflectance ? NADIR_QUANTITY_REFLECTANCE : NADIR_QUANTITY_UNKNOWN;
    }
    double lowest_median = kelvin_range[0];
    if (entry->band.saturation == G_MAXUINT8)
        lowest_median = sample.has_fractions ? G_MAXUINT8 - 25 : G_MAXUINT8;
    gboolean is_kelvin = sample.median > lowest_median && sample.high < kelvin_range[1];
    return is_kelvin ? NADIR_QUANTITY_KELVIN : NADIR_QUANTITY_UNKNOWN;
}

/* Counts do not pass the sensor's highest, nor lie mostly far below that of black. */
static gboolean can_be_counts(const NadirProductBand *entry, NadirPixelSample sample,
                              gboolean offset_is_fixed)
{
    const double overshoot = 1.2; /* of a cubic kernel */
    NadirQuantity quantity;
    NadirScale scale = nadir_band_scale(&entry->band, &quantity);
    if (entry->band.saturation > 0 && sample.high > overshoot * entry->band.saturation)
        return FALSE;
    if (nadir_band_is_thermal(&entry->band))
        return entry->band.saturation != G_MAXUINT16 || sample.median > kelvin_range[1];
    return !offset_is_fixed || entry->band.saturation != G_MAXUINT16 || scale.offset >= 0 ||
           sample.median * scale.gain > -scale.offset / 2;
}

static void check_samples(const NadirRasterMatch *match, const NadirPixelSample *samples,
                          SampleChecks *checks)
{
    for (int i = 0; i < match->raster->image->band_count; i++) {
        const NadirProductBand *entry = match->entries[i];
        if (samples[i].count <= 0 ||
            detect_physical_quantity(entry, samples[i]) != NADIR_QUANTITY_UNKNOWN ||
            nadir_band_is_thermal(&entry->band))
            continue;
        checks->darkest.first_percentile = MIN(checks->darkest.first_percentile, samples[i].low);
        checks->darkest.median = MIN(checks->darkest.median, samples[i].median);
        gboolean offset_is_fixed = match->product->offset == NADIR_OFFSET_FIXED;
        if (checks->implausible_band == NULL &&
            !can_be_counts(entry, samples[i], offset_is_fixed)) {
            checks->implausible_band = entry->band.name;
            checks->implausible_value = samples[i].median;
        }
    }
}

static gboolean are_close(double a, double b)
{
    return fabs(a - b) <= 1e-5 * fabs(b);
}

/* A copy of a MODIS band may give the divisor for its scale. HLS has degrees Celsius. */
static void apply_file_scale(NadirScene *scene, const NadirRasterMatch *match, NadirBand *band,
                             const NadirBand *known)
{
    NadirScale own = band->calibration.product, usual = known->calibration.product;
    if (band->quantity != NADIR_QUANTITY_UNKNOWN || usual.gain == 0)
        return;
    gboolean is_divisor = are_close(1 / own.gain, usual.gain);
    gboolean is_celsius = nadir_band_is_thermal(known) && are_close(own.gain, usual.gain);
    if (own.offset == 0 && (is_divisor || is_celsius))
        own = usual;
    gboolean offset_fits =
        are_close(own.offset, usual.offset) || match->product->offset == NADIR_OFFSET_OPEN;
    if (!are_close(own.gain, usual.gain) || !offset_fits)
        nadir_scene_note(scene,
                         _("The file's own scale and offset, %s and %s, are not its product's, %s "
                           "and %s. The file's are taken; “describe” sets others."),
                         nadir_number_text(own.gain).text, nadir_number_text(own.offset).text,
                         nadir_number_text(usual.gain).text, nadir_number_text(usual.offset).text);
    nadir_band_set_quantity(band, NADIR_QUANTITY_COUNTS);
    band->calibration.product = own;
    band->saturation = known->saturation;
}

/* Copernicus Browser stretches reflectance over the range of an integer type. Temperatures do not
 * fit that. */
static void apply_full_range_scale(NadirScene *scene, NadirBand *band, NadirSampleType type)
{
    if (nadir_band_is_thermal(band) || (type != NADIR_UINT8 && type != NADIR_UINT16)) {
        nadir_scene_note(scene,
                         _("%s is named like a raw band from Copernicus Browser, but does not hold "
                           "reflectance as that stores it. Download it as 32-bit floats, or use "
                           "“describe --quantity” and “--scale”."),
                         band->alias);
        nadir_band_set_quantity(band, NADIR_QUANTITY_COUNTS);
        return;
    }
    nadir_band_set_quantity(band, NADIR_QUANTITY_COUNTS);
    band->saturation = nadir_sample_maximum(type);
    band->calibration.product.gain = 1 / band->saturation;
    band->value_evidence = NADIR_EVIDENCE_NAME;
}

static void choose_calibration(NadirScene *scene, const NadirRasterMatch *match, int index,
                               NadirPixelSample sample, SampleChecks checks)
{
    NadirBand *band = &match->raster->image->bands[index];
    const NadirProductBand *entry = match->entries[index];
    NadirSampleType type =
        nadir_signal_stored(match->raster->image->signals[index]).node->encoding.type;
    NadirQuantity physical = detect_physical_quantity(entry, sample);
    /* A thermal band is judged by itself. */
    if (nadir_band_is_thermal(&entry->band)) {
        checks = (SampleChecks){.implausible_value = sample.median};
        if (sample.count > 0 && !can_be_counts(entry, sample, TRUE))
            checks.implausible_band = entry->band.name;
    }

    if (has_own_calibration(band)) {
        apply_file_scale(scene, match, band, &entry->band);
    } else if (match->product->is_full_range && nadir_sample_is_float(type) &&
               (physical != NADIR_QUANTITY_UNKNOWN || sample.count <= 0)) {
        nadir_band_set_quantity(band, nadir_band_is_thermal(band) ? NADIR_QUANTITY_KELVIN
                                                                  : NADIR_QUANTITY_REFLECTANCE);
        band->value_evidence = NADIR_EVIDENCE_NAME;
    } else if (match->product->is_full_range) {
        apply_full_range_scale(scene, band, type);
    } else if (physical != NADIR_QUANTITY_UNKNOWN) {
        nadir_band_set_quantity(band, physical);
        band->value_evidence = NADIR_EVIDENCE_PIXELS;
        nadir_scene_note(scene,
                         _("The bands are named like a product's counts, but hold reflectance or "
                           "kelvin already, so they are not calibrated again."));
    } else if (checks.implausible_band != NULL) {
        nadir_scene_note(
            scene,
            _("Band %s is named like a product's counts, but its values, about %.4g, cannot be "
              "those. So the product's gains are not used. “describe” says what the values are."),
            checks.implausible_band, checks.implausible_value);
    } else {
        nadir_band_set_quantity(band, NADIR_QUANTITY_COUNTS);
        band->calibration = entry->band.calibration;
        band->saturation = entry->band.saturation;
        band->value_evidence = match->product->evidence;
        nadir_sentinel_resolve_offset(scene, match->product->offset, checks.darkest, band);
        if (match->product->note != NULL)
            nadir_scene_note(scene, "%s", match->product->note);
        if (sample.has_fractions && entry->band.saturation == G_MAXUINT8)
            nadir_scene_note(scene, _("The bands hold fractions, and are taken for resampled "
                                      "counts. If they are radiance, say so with “describe”."));
    }
}

/* GDAL calls any three bands of bytes RGB, so whatever else is known comes first. */
static void set_roles_from_colours(NadirImage *image)
{
    for (int i = 0; i < image->band_count; i++)
        if (image->bands[i].role != NADIR_ROLE_NONE || image->bands[i].wavelength_nm > 0)
            return;
    for (NadirBand *band = image->bands; band < image->bands + image->band_count; band++) {
        band->role = nadir_role_from_name(band->colour);
        band->role_evidence =
            band->role != NADIR_ROLE_NONE ? NADIR_EVIDENCE_FILE : NADIR_EVIDENCE_NONE;
    }
}

static gboolean are_same_product(const NadirProduct *a, const NadirProduct *b)
{
    return a == b || (a != NULL && b != NULL && g_str_equal(a->format, b->format) &&
                      g_strcmp0(a->id, b->id) == 0);
}

/* The good band with the shortest wavelength among a product's rasters, where the atmosphere alone
 * is too bright for a count of 0. Its node is NULL if there is none. */
static NadirSignal find_brightest_band(const NadirRasterMatch *matches, int count,
                                       const NadirProduct *product)
{
    NadirSignal found = {0};
    double shortest_nm = INFINITY;
    for (const NadirRasterMatch *match = matches; match < matches + count; match++) {
        const NadirImage *image = match->raster->image;
        for (int i = 0; are_same_product(match->product, product) && i < image->band_count; i++) {
            const NadirProductBand *entry = match->entries[i];
            if (entry == NULL || entry->band.is_bad || entry->band.wavelength_nm >= shortest_nm)
                continue;
            shortest_nm = entry->band.wavelength_nm;
            found = nadir_signal_stored(image->signals[i]);
        }
    }
    return found;
}

static void mask_common_fill(NadirArena *arena, const NadirRasterMatch *match, NadirSignal validity)
{
    NadirImage *image = match->raster->image;
    if (validity.node == NULL || validity.node->width != image->grid.width ||
        validity.node->height != image->grid.height)
        return;
    for (int i = 0; i < image->band_count; i++) {
        gboolean is_unmasked = image->signals[i].node->operation->read != NULL;
        if (match->entries[i] != NULL && match->entries[i]->gap_count == 0 && is_unmasked)
            nadir_image_mask_band(arena, image, i, validity);
    }
}

/* Earth Engine's QA60 holds nothing between these days. */
static gboolean may_lack_qa60(NadirArena *arena, const NadirRaster *raster)
{
    const char *date = raster->image->acquisition.date;
    if (date == NULL)
        date = nadir_date_in_name(arena, raster->title);
    return date == NULL || (strcmp(date, "2022-01-25") >= 0 && strcmp(date, "2024-02-28") <= 0);
}

/* A quality band that says nothing is bad, so that no scene passes for clear because of it. */
static void mark_empty_quality(const NadirRasterMatch *match)
{
    const double highest_scl_class = 11;
    g_autoptr(NadirArena) arena = nadir_arena_new();
    NadirImage *image = match->raster->image;
    for (int i = 0; i < image->band_count; i++) {
        NadirBand *band = &image->bands[i];
        if (nadir_band_is_called(band, "QA60") && may_lack_qa60(arena, match->raster)) {
            NadirPixelSample sample = *nadir_sample_pixels(arena, &image->signals[i], 1, G_MAXINT);
            band->is_bad = sample.count == 0 || sample.maximum == 0;
        } else if (nadir_band_is_called(band, "SCL") && match->product != NULL &&
                   match->product->is_full_range) {
            /* As integers, all its classes are stretched to the highest number. */
            band->is_bad = nadir_sample_pixels(arena, &image->signals[i], 1, G_MAXINT)->maximum >
                           highest_scl_class;
        }
    }
}

static void describe_bands(NadirScene *scene, const NadirRasterMatch *match,
                           const NadirPixelSample *samples, SampleChecks checks)
{
    for (int i = 0; i < match->raster->image->band_count; i++) {
        if (match->entries[i] == NULL)
            continue;
        apply_product_role(scene, match, i);
        if (match->entries[i]->band.role != NADIR_ROLE_QUALITY)
            choose_calibration(scene, match, i, samples[i], checks);
    }
}

void nadir_describe_rasters(NadirScene *scene, const NadirRasterMatch *matches, int count)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirPixelSample **samples = nadir_arena_alloc(arena, const NadirPixelSample *, count);
    for (int i = 0; i < count; i++) {
        NadirImage *image = matches[i].raster->image;
        nadir_bands_read_names(image->bands, image->band_count);
        record_file_evidence(image);
        if (matches[i].product == NULL)
            continue;
        complete_acquisition(&image->acquisition, matches[i].product);
        mask_fill_values(scene->arena, &matches[i]);
        samples[i] = sample_bands(arena, &matches[i]);
    }

    for (const NadirRasterMatch *match = matches; match < matches + count; match++) {
        SampleChecks checks = {.darkest = {.first_percentile = INFINITY, .median = INFINITY}};
        for (int i = 0; match->product != NULL && i < count; i++)
            if (are_same_product(matches[i].product, match->product))
                check_samples(&matches[i], samples[i], &checks);
        NadirImage *image = match->raster->image;
        if (match->product != NULL)
            describe_bands(scene, match, samples[match - matches], checks);
        if (match->product != NULL && match->product->has_common_fill)
            mask_common_fill(scene->arena, match,
                             find_brightest_band(matches, count, match->product));
        mark_empty_quality(match);
        set_roles_from_colours(image);
        if (isnan(image->acquisition.earth_sun_distance))
            image->acquisition.earth_sun_distance = nadir_sun_distance_on(image->acquisition.date);
    }
}

/* Besides no data, cubes fill their dead bands with zeros or with a number such as −9999. */
static gboolean is_fill(const NadirBand *band, NadirPixelSample sample)
{
    return sample.count == 0 || (band->wavelength_nm > 0 && sample.low == sample.high &&
                                 (sample.low == 0 || sample.low <= -999));
}

static int count_empty_bands(const NadirImage *image, const NadirPixelSample *samples)
{
    int count = 0;
    for (int i = 0; i < image->band_count; i++)
        count += !image->bands[i].is_bad && is_fill(&image->bands[i], samples[i]);
    return count;
}

/* One band without data would leave no pixel with a whole spectrum. A band that is empty in one
 * block is sampled in all places. */
static void mark_empty_bands(NadirScene *scene, NadirImage *image)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    if (!image->bands->has_nodata && image->bands->wavelength_nm == 0)
        return;
    /* In a stack of dates an empty band is a cloudy day. */
    int date_count;
    if (nadir_stack_split(arena, image, &date_count) != NULL)
        return;
    const NadirPixelSample *first_blocks =
        nadir_sample_pixels(arena, image->signals, image->band_count, 1);
    if (count_empty_bands(image, first_blocks) == 0)
        return;
    const NadirPixelSample *samples =
        nadir_sample_pixels(arena, image->signals, image->band_count, G_MAXINT);
    if (2 * count_empty_bands(image, samples) >= image->band_count)
        return;
    g_autoptr(GString) numbers = g_string_new(NULL);
    for (int i = 0; i < image->band_count; i++) {
        if (image->bands[i].is_bad || !is_fill(&image->bands[i], samples[i]))
            continue;
        image->bands[i].is_bad = TRUE;
        g_string_append_printf(numbers, "%s%d", numbers->len > 0 ? ", " : "", i + 1);
    }
    if (numbers->len > 0)
        nadir_scene_note(scene,
                         _("These bands have no data where the others have, and count as bad: %s."),
                         numbers->str);
}

void nadir_scene_complete_bands(NadirScene *scene, NadirImage *image)
{
    if (image->band_count >= MIN_CUBE_BANDS && image->signals->node != NULL)
        mark_empty_bands(scene, image);
    /* Landsat's second thermal band does not stand in for its first. */
    if (!g_str_equal(scene->format, "landsat"))
        nadir_bands_assign_roles(image->bands, image->band_count);
}
