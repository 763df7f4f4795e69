#include "source/formats/envi.h"

#include "base/error.h"
#include "base/number.h"
#include "source/formats/envi-data.h"
#include "source/formats/envi-map.h"
#include "source/formats/validity.h"
#include "source/formats/wavelengths.h"
#include "source/location.h"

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
        if (known)
            image->bands[i].wavelength_nm = wavelengths[i];
        if (known && widths != NULL)
            image->bands[i].fwhm_nm = widths[i];
        image->bands[i].is_bad |= good != NULL && good[i] == 0;
    }
}

static NadirScale scale_at(const double *gains, const double *offsets, int band, double divisor)
{
    return (NadirScale){.gain = (gains != NULL ? gains[band] : 1) / divisor,
                        .offset = (offsets != NULL ? offsets[band] : 0) / divisor};
}

/* The plain gains lead to radiance if the header also has a way to reflectance. Those to
 * reflectance are, as in an MTL file, before the correction for the sun if that is given. */
static void read_scales(const NadirEnviHeader *header, NadirImage *image, GPtrArray *notes)
{
    const double *gains = nadir_envi_numbers(header, "data gain values", image->band_count, notes);
    const double *offsets =
        nadir_envi_numbers(header, "data offset values", image->band_count, notes);
    const double *reflectance_gains =
        nadir_envi_numbers(header, "data reflectance gain values", image->band_count, notes);
    const double *reflectance_offsets =
        nadir_envi_numbers(header, "data reflectance offset values", image->band_count, notes);
    const double *irradiances =
        nadir_envi_numbers(header, "solar irradiance", image->band_count, notes);
    double divisor = nadir_envi_number(header, "reflectance scale factor", 1);
    if (!isnormal(divisor) || divisor < 0)
        divisor = 1;

    for (int i = 0; i < image->band_count; i++) {
        NadirBand *band = &image->bands[i];
        NadirScale plain = scale_at(gains, offsets, i, divisor);
        gboolean has_radiance =
            gains != NULL && divisor == 1 && (reflectance_gains != NULL || irradiances != NULL);
        if (band->calibration.product.gain != 0 || band->quantity != NADIR_QUANTITY_UNKNOWN)
            continue;
        if (divisor != 1 || has_radiance || reflectance_gains != NULL)
            nadir_band_set_quantity(band, NADIR_QUANTITY_COUNTS);
        if (has_radiance) {
            band->calibration.radiance = plain;
            band->calibration.solar_irradiance = irradiances != NULL ? irradiances[i] : 0;
        } else if (reflectance_gains == NULL && (plain.gain != 1 || plain.offset != 0)) {
            band->calibration.product = plain;
        }
        if (reflectance_gains != NULL && isnan(image->acquisition.sun_elevation))
            band->calibration.product =
                scale_at(reflectance_gains, reflectance_offsets, i, divisor);
        else if (reflectance_gains != NULL)
            band->calibration.reflectance =
                scale_at(reflectance_gains, reflectance_offsets, i, divisor);
    }
}

static const NadirLegend *read_classes(const NadirEnviHeader *header, NadirSampleType type)
{
    NadirClassTable *table = nadir_class_table_new(header->arena);
    int count;
    const char *const *names = nadir_envi_list(header, "class names", &count);
    for (int code = 0; code < count; code++)
        nadir_class_table_set_name(table, code, names[code]);
    const char *const *levels = nadir_envi_list(header, "class lookup", &count);
    for (int code = 0; code < count / 3; code++) {
        guint32 rgb = 0;
        for (int channel = 0; channel < 3; channel++)
            rgb = rgb << 8 | (g_ascii_strtoull(levels[3 * code + channel], NULL, 10) & 255);
        nadir_class_table_set_colour(table, code, rgb);
    }
    return nadir_class_table_legend(table, type, NAN);
}

static void read_acquisition(const NadirEnviHeader *header, NadirAcquisition *acquisition)
{
    const char *sensor = nadir_envi_text(header, "sensor type");
    const char *time = nadir_envi_text(header, "acquisition time");
    const char *description = nadir_envi_text(header, "description");
    if (sensor != NULL && g_ascii_strcasecmp(sensor, "Unknown") != 0)
        acquisition->sensor = sensor;
    if (time != NULL && g_regex_match_simple("^\\d{4}-\\d\\d-\\d\\d", time, G_REGEX_RAW, 0))
        acquisition->date = nadir_arena_printf(header->arena, "%.10s", time);
    acquisition->sun_elevation =
        nadir_envi_number(header, "sun elevation", acquisition->sun_elevation);
    acquisition->sun_azimuth = nadir_envi_number(header, "sun azimuth", acquisition->sun_azimuth);
    acquisition->is_simulated |=
        description != NULL && g_ascii_strncasecmp(description, "Simulated", 9) == 0;
}

static void describe(const NadirEnviHeader *header, NadirRaster *raster, GPtrArray *notes)
{
    NadirImage *image = raster->image;
    int name_count;
    const char *const *names = nadir_envi_list(header, "band names", &name_count);
    raster->has_names = name_count == image->band_count;
    for (int i = 0; raster->has_names && i < image->band_count; i++) {
        if (*names[i] != '\0')
            image->bands[i].name = names[i];
        if (image->bands[i].role == NADIR_ROLE_NONE)
            image->bands[i].role = nadir_role_from_name(names[i]);
    }
    read_acquisition(header, &image->acquisition);
    read_spectral_axis(header, image, notes);
    read_scales(header, image, notes);
    if (image->band_count == 1 && image->bands->legend == NULL)
        image->bands->legend = read_classes(header, image->signals->node->encoding.type);
}

static gboolean is_of_other_format(const NadirEnviHeader *header)
{
    const char *type = nadir_envi_text(header, "file type");
    return type != NULL && g_regex_match_simple("TIFF|HDF|JPEG|JP2|ERDAS|NetCDF|NITF|PNG", type,
                                                G_REGEX_CASELESS, 0);
}

/* ESRI's rasters have a header of the same name. */
static gboolean is_of_esri(const char *path)
{
    g_autofree char *text = nadir_location_load_text(path, NULL);
    return text != NULL &&
           g_regex_match_simple("^\\s*NCOLS\\s+\\d", text, G_REGEX_CASELESS | G_REGEX_MULTILINE, 0);
}

/* Unlike data files of any other name, a TIFF is not tied to the header of its stem. */
static char *find_header_of_other(const char *path)
{
    char *header = nadir_envi_find_header(path);
    g_autofree char *stem =
        nadir_tiff_is_named(path) ? g_strndup(path, strrchr(path, '.') - path) : NULL;
    return header == NULL && stem != NULL ? nadir_envi_find_header(stem) : header;
}

static gboolean serves_other_format(NadirArena *arena, const char *path)
{
    const NadirEnviHeader *header = nadir_envi_header_load(arena, path, NULL);
    return header != NULL ? is_of_other_format(header) : is_of_esri(path);
}

gboolean nadir_envi_probe(const NadirRaster *raster)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autofree char *header = nadir_envi_find_header(raster->path);
    return header != NULL && raster->variable == NULL &&
           !nadir_path_has_extension(raster->path, "jp2|png|jpg|nc|nc4|hdf|h4|h5|he5|vrt") &&
           (g_str_equal(header, raster->path) || !serves_other_format(arena, header));
}

gboolean nadir_envi_open(NadirScene *scene, NadirRaster *raster, GError **error)
{
    g_autofree char *header_path = nadir_envi_find_header(raster->path);
    const NadirEnviHeader *header = nadir_envi_header_load(scene->arena, header_path, error);
    NadirRawLayout layout;
    if (header == NULL || !nadir_envi_open_data(header, raster->path, &layout, error))
        return FALSE;
    nadir_scene_add_file(scene, header->path);
    nadir_scene_add_file(scene, layout.file->address);

    NadirGrid grid = {.width = layout.width, .height = layout.height};
    if (!nadir_envi_read_map(header, &grid, scene->notes, error))
        return FALSE;
    layout.nodata.oddities = scene->oddities;
    nadir_raster_begin(scene->arena, raster, grid, nadir_raw_signals(scene->arena, &layout),
                       layout.band_count);
    for (int i = 0; i < layout.band_count; i++)
        raster->image->bands[i].nodata = layout.nodata.value;
    describe(header, raster, scene->notes);
    return TRUE;
}

const char *nadir_envi_follow_header(NadirArena *arena, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GPtrArray) beside =
        serves_other_format(arena, path) ? nadir_location_list(folder) : NULL;
    for (guint i = 0; beside != NULL && i < beside->len; i++) {
        g_autofree char *header =
            nadir_raster_is_named(beside->pdata[i]) ? find_header_of_other(beside->pdata[i]) : NULL;
        if (g_strcmp0(header, path) == 0)
            return nadir_arena_string(arena, beside->pdata[i]);
    }
    return path;
}

gboolean nadir_envi_describe_other(NadirScene *scene, NadirRaster *raster, GError **error)
{
    NadirImage *image = raster->image;
    g_autofree char *path = raster->variable == NULL ? find_header_of_other(raster->path) : NULL;
    const NadirEnviHeader *header =
        path != NULL ? nadir_envi_header_load(scene->arena, path, NULL) : NULL;
    /* Else it is that of the cube from which the raster was made, whose values may differ. */
    if (header == NULL || !(is_of_other_format(header) || g_str_has_prefix(path, raster->path)))
        return TRUE;
    nadir_scene_add_file(scene, path);
    if (nadir_envi_number(header, "samples", 0) != image->grid.width ||
        nadir_envi_number(header, "lines", 0) != image->grid.height ||
        nadir_envi_number(header, "bands", 0) != image->band_count) {
        nadir_scene_note(scene,
                         _("The ENVI header beside %s is of another size, so it is not used."),
                         raster->title);
        return TRUE;
    }
    describe(header, raster, scene->notes);
    double fill = nadir_envi_number(header, "data ignore value", NAN);
    nadir_image_add_gaps(scene->arena, image, NULL, &fill, !isnan(fill));
    return image->grid.has_transform || image->grid.control_point_count > 0 ||
           nadir_envi_read_map(header, &image->grid, scene->notes, error);
}
