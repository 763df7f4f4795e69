#include "formats/envi.h"

#include "core/error.h"
#include "core/number.h"
#include "formats/envi-data.h"
#include "formats/envi-map.h"
#include "formats/wavelengths.h"

static void read_spectral_axis(const NadirEnviHeader *header, NadirImage *image, GPtrArray *notes)
{
    int count = image->band_count;
    double *wavelengths = nadir_envi_numbers(header, "wavelength", count, notes);
    double *widths = nadir_envi_numbers(header, "fwhm", count, notes);
    const double *good = nadir_envi_numbers(header, "bbl", count, notes);
    gboolean known = wavelengths != NULL &&
                     nadir_wavelengths_convert(wavelengths, widths, count,
                                               nadir_envi_text(header, "wavelength units"));
    for (int i = 0; i < count; i++) {
        image->bands[i].wavelength_nm = known ? wavelengths[i] : 0;
        image->bands[i].fwhm_nm = known && widths != NULL ? widths[i] : 0;
        image->bands[i].is_bad = good != NULL && good[i] == 0;
    }
}

static void read_scales(const NadirEnviHeader *header, NadirImage *image, GPtrArray *notes)
{
    const double *gains = nadir_envi_numbers(header, "data gain values", image->band_count, notes);
    const double *offsets =
        nadir_envi_numbers(header, "data offset values", image->band_count, notes);
    double divisor = nadir_envi_number(header, "reflectance scale factor", 1);
    divisor = isnormal(divisor) && divisor > 0 ? divisor : 1;
    for (int i = 0; i < image->band_count; i++) {
        NadirScale scale = {(gains != NULL ? gains[i] : 1) / divisor,
                            (offsets != NULL ? offsets[i] : 0) / divisor};
        if (divisor != 1)
            nadir_band_set_quantity(&image->bands[i], NADIR_QUANTITY_COUNTS);
        if (scale.gain != 1 || scale.offset != 0)
            image->bands[i].calibration.product = scale;
    }
}

static const NadirLegend *read_classes(const NadirEnviHeader *header)
{
    int name_count, level_count;
    const char *const *names = nadir_envi_list(header, "class names", &name_count);
    const char *const *levels = nadir_envi_list(header, "class lookup", &level_count);
    int count = MIN(level_count / 3, 256);
    NadirClass *classes = nadir_arena_alloc(header->arena, NadirClass, count);
    for (int i = 0; i < count; i++) {
        classes[i] = (NadirClass){.code = i, .name = i < name_count ? names[i] : NULL};
        for (int channel = 0; channel < 3; channel++)
            classes[i].rgb = classes[i].rgb << 8 | (g_ascii_strtoull(*levels++, NULL, 10) & 255);
    }
    NadirLegend legend = {classes, count};
    return count > 0 ? nadir_arena_copy(header->arena, &legend, sizeof legend) : NULL;
}

static void describe_bands(const NadirEnviHeader *header, const NadirRawLayout *layout,
                           NadirImage *image, GPtrArray *notes)
{
    int name_count;
    const char *const *names = nadir_envi_list(header, "band names", &name_count);
    for (int i = 0; i < image->band_count; i++) {
        const char *name = name_count == image->band_count && *names[i] != '\0'
                               ? names[i]
                               : nadir_arena_printf(header->arena, "B%d", i + 1);
        image->bands[i] = (NadirBand){.name = name,
                                      .unit = "",
                                      .role = nadir_role_from_name(name),
                                      .has_nodata = nadir_sample_is_float(layout->encoding.type) ||
                                                    layout->encoding.has_fill,
                                      .nodata = layout->nodata.value};
    }
    read_spectral_axis(header, image, notes);
    read_scales(header, image, notes);
    nadir_bands_infer(image->bands, image->band_count);
    if (image->band_count == 1 && layout->encoding.type == NADIR_UINT8)
        image->bands->legend = read_classes(header);
}

static NadirAcquisition read_acquisition(const NadirEnviHeader *header)
{
    NadirAcquisition acquisition = nadir_acquisition_unknown();
    const char *sensor = nadir_envi_text(header, "sensor type");
    const char *time = nadir_envi_text(header, "acquisition time");
    const char *description = nadir_envi_text(header, "description");
    if (sensor != NULL && g_ascii_strcasecmp(sensor, "Unknown") != 0)
        acquisition.sensor = sensor;
    if (time != NULL && g_regex_match_simple("^\\d{4}-\\d\\d-\\d\\d", time, G_REGEX_RAW, 0))
        acquisition.date = nadir_arena_printf(header->arena, "%.10s", time);
    acquisition.sun_elevation = nadir_envi_number(header, "sun elevation", NAN);
    acquisition.sun_azimuth = nadir_envi_number(header, "sun azimuth", NAN);
    acquisition.is_simulated =
        description != NULL && g_ascii_strncasecmp(description, "Simulated", 9) == 0;
    return acquisition;
}

NadirImage *nadir_envi_open(NadirScene *scene, const char *path, GError **error)
{
    g_autofree char *header_path = nadir_envi_find_header(path);
    const NadirEnviHeader *header = nadir_envi_header_load(scene->arena, header_path, error);
    if (header != NULL && nadir_envi_is_library(header)) {
        nadir_set_file_error(error, path, _("This is a spectral library or a table, not a scene."));
        return NULL;
    }
    NadirRawLayout layout;
    if (header == NULL || !nadir_envi_open_data(header, path, &layout, error))
        return NULL;
    nadir_scene_add_file(scene, header->path);
    nadir_scene_add_file(scene, layout.file->path);

    NadirImage like = {.grid = {.width = layout.width, .height = layout.height},
                       .acquisition = read_acquisition(header)};
    NadirImage *image = nadir_image_new(scene->arena, &like, layout.band_count);
    memcpy(image->signals, nadir_raw_signals(scene->arena, &layout),
           layout.band_count * sizeof(NadirSignal));
    if (!nadir_envi_read_map(header, &image->grid, scene->notes, error))
        return NULL;
    describe_bands(header, &layout, image, scene->notes);
    return image;
}
