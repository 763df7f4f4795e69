#include "source/formats/geotiff.h"

#include "base/number.h"
#include "source/formats/gdal-files.h"
#include "source/formats/gdal-raster.h"
#include "source/formats/gdal.h"
#include "source/formats/georeference.h"
#include "source/formats/netcdf.h"
#include "source/formats/tiff-pages.h"
#include "source/formats/validity.h"
#include "source/location.h"

static void read_palette(TIFF *tiff, NadirClassTable *table)
{
    const guint16 *red, *green, *blue;
    const int bits = nadir_tiff_short(tiff, TIFFTAG_BITSPERSAMPLE, 1);
    if (nadir_tiff_short(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK) !=
            PHOTOMETRIC_PALETTE ||
        bits > 16 || !TIFFGetField(tiff, TIFFTAG_COLORMAP, &red, &green, &blue))
        return;
    for (int i = 0; i < 1 << bits; i++)
        nadir_class_table_set_palette_entry(
            table, i, (guint32)(red[i] >> 8 << 16 | green[i] >> 8 << 8 | blue[i] >> 8));
}

static gboolean read_classes(NadirScene *scene, const NadirTiff *handle, NadirRaster *raster,
                             GError **error)
{
    NadirClassTable *table = nadir_gdal_metadata_classes(raster->metadata, 0);
    read_palette(handle->tiff, table);
    g_autofree char *dbf = g_strconcat(handle->path, ".vat.dbf", NULL);
    if (!nadir_scene_add_if_there(scene, dbf))
        return TRUE;
    if (!nadir_gdal_load(error))
        return FALSE;
    nadir_class_table_read_dbf(table, nadir_gdal_path(scene->arena, dbf));
    return TRUE;
}

static void describe_bands(TIFF *tiff, NadirNodata nodata, NadirImage *image)
{
    static const char *const colours[] = {"Red", "Green", "Blue"};
    int photometric = nadir_tiff_short(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    gboolean is_rgb = photometric == PHOTOMETRIC_RGB || photometric == PHOTOMETRIC_YCBCR ||
                      nadir_tiff_is_converted(tiff);
    for (int i = 0; i < image->band_count; i++) {
        image->bands[i].nodata = image->bands[i].has_nodata ? nodata.value : NAN;
        image->bands[i].colour = is_rgb && i < 3 ? colours[i] : NULL;
    }
}

/* As in GDAL, a mask overrides alpha. */
static void apply_masks(NadirArena *arena, TIFF *tiff, const NadirTiffSignals *signals,
                        NadirImage *image)
{
    int count = image->band_count;
    for (int i = 0; signals->masks != NULL && i < count; i++)
        nadir_image_mask_band(arena, image, i,
                              signals->masks[signals->mask_count == count ? i : 0]);

    guint16 extra_count = 0;
    const guint16 *extras = NULL;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
    if (extra_count > 0 && extras[extra_count - 1] != EXTRASAMPLE_UNSPECIFIED)
        nadir_image_apply_alpha(arena, image);
}

/* A TIFF has one nodata value, but its .aux.xml can give each band another. */
static gboolean has_several_nodata_values(const NadirGdalMetadata *metadata, TIFF *tiff)
{
    const char *first = nadir_gdal_metadata_text(metadata, 0, "@nodata");
    for (int i = 1; i < nadir_tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL, 1); i++)
        if (g_strcmp0(nadir_gdal_metadata_text(metadata, i, "@nodata"), first) != 0)
            return TRUE;
    return FALSE;
}

/* A TIFF that was made from netCDF may have its nodata value only as CF's attribute. */
static double find_nodata(const NadirGdalMetadata *metadata, TIFF *tiff)
{
    const char *text = nadir_gdal_metadata_text(metadata, 0, "@nodata");
    if (text == NULL)
        text = nadir_tiff_text(tiff, TIFFTAG_GDAL_NODATA);
    if (text == NULL || g_str_equal(text, "none"))
        text = nadir_gdal_metadata_text(metadata, 0, "_FillValue");
    return nadir_number_parse(text);
}

static gboolean open_with_gdal(NadirScene *scene, NadirRaster *raster, GError **error)
{
    const char *format = raster->format;
    if (!nadir_gdal_raster_open(scene, raster, error))
        return FALSE;
    raster->format = format;
    return TRUE;
}

/* The files beside a TIFF from which GDAL takes its position or its description. */
static gboolean has_sidecar(NadirScene *scene, const char *path)
{
    static const char *const endings[] = {".tfw", ".tifw", ".tiffw",   ".wld", ".tab",
                                          ".aux", ".rpb",  "_rpc.txt", ".rpc"};
    const char *dot = strrchr(path, '.');
    g_autofree char *stem = g_strndup(
        path, dot != NULL && strchr(dot, '/') == NULL ? (size_t)(dot - path) : strlen(path));
    gboolean has_one = FALSE;
    for (guint i = 0; i < 2 * G_N_ELEMENTS(endings); i++) {
        g_autofree char *ending =
            i % 2 == 0 ? g_strdup(endings[i / 2]) : g_ascii_strup(endings[i / 2], -1);
        g_autofree char *name = g_strconcat(stem, ending, NULL);
        has_one |= nadir_scene_add_if_there(scene, name);
    }
    return has_one;
}

/* Those that only hold statistics, as QGIS leaves beside every file, change nothing. */
static gboolean read_auxiliary(NadirScene *scene, const char *path, gboolean *has_system)
{
    g_autofree char *name = g_strconcat(path, ".aux.xml", NULL);
    g_autofree char *xml =
        nadir_scene_add_if_there(scene, name) ? nadir_location_load_table(name, NULL) : NULL;
    *has_system = xml != NULL && g_regex_match_simple("<(SRS|GCPList|WKT)\\b", xml, 0, 0);
    return xml != NULL && strstr(xml, NADIR_REDUNDANT_SIDECAR) == NULL &&
           g_regex_match_simple(
               "<(?!/|PAM(Dataset|RasterBand)|Metadata>|Hist|Bucket|IncludeOut|Approximate|MDI "
               "key=\"STATISTICS_)",
               xml, 0, 0);
}

/* Fills in the position too. What a sidecar says overrides the file. */
static gboolean read_description(NadirScene *scene, const NadirTiff *handle,
                                 NadirGdalMetadata *metadata, NadirGrid *grid, GError **error)
{
    nadir_gdal_metadata_parse(metadata, nadir_tiff_text(handle->tiff, TIFFTAG_GDAL_METADATA));
    gboolean has_other_system, is_plain = nadir_georeference_read(scene->arena, handle->tiff, grid);
    is_plain = !read_auxiliary(scene, handle->path, &has_other_system) && is_plain;
    if (!has_sidecar(scene, handle->path) && is_plain)
        return TRUE;
    if (!nadir_gdal_load(error))
        return FALSE;
    g_autoptr(NadirDataset) dataset =
        gdal.GDALOpenEx(handle->path, GDAL_OF_RASTER, (const char *[]){"GTiff", NULL}, NULL, NULL);
    if (dataset == NULL)
        return TRUE;
    if (has_other_system)
        grid->projection = NULL;
    nadir_georeference_take(scene->arena, dataset, grid);
    nadir_gdal_metadata_take(metadata, dataset);
    return TRUE;
}

/* A file that is only named so gets libtiff's complaint, unless it is of another kind. */
gboolean nadir_geotiff_probe(const NadirRaster *raster)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirLocation *file = nadir_location_open(arena, raster->path, NULL);
    char start[5] = "";
    if (raster->variable != NULL)
        return FALSE;
    if (file != NULL && nadir_location_read(file, 0, start, 4, NULL) &&
        (g_str_equal(start, "II*") || g_str_equal(start, "II+") ||
         (g_str_equal(start, "MM") && (start[3] == '*' || start[3] == '+'))))
        return TRUE;
    return nadir_tiff_is_named(raster->path) &&
           (file == NULL || !nadir_gdal_load(NULL) ||
            gdal.GDALIdentifyDriverEx(raster->path, GDAL_OF_RASTER, NULL, (const char *[]){NULL}) ==
                NULL);
}

gboolean nadir_geotiff_open(NadirScene *scene, NadirRaster *raster, GError **error)
{
    g_autoptr(NadirTiff) handle = nadir_tiff_open_input(scene, raster->path, error);
    NadirGrid grid = {0};
    if (handle == NULL || !read_description(scene, handle, raster->metadata, &grid, error) ||
        !read_classes(scene, handle, raster, error))
        return FALSE;
    if (has_several_nodata_values(raster->metadata, handle->tiff))
        return open_with_gdal(scene, raster, error);
    NadirNodata nodata = {.value = find_nodata(raster->metadata, handle->tiff),
                          .oddities = scene->oddities};
    NadirTiffSignals signals;
    if (!nadir_tiff_read_pages(scene, handle, nodata, &signals, error))
        return FALSE;

    nadir_raster_begin(scene->arena, raster, grid, (const NadirSignal *)signals.bands->data,
                       (int)signals.bands->len);
    describe_bands(handle->tiff, nodata, raster->image);
    nadir_gdal_metadata_apply(raster->metadata, raster->image);
    nadir_netcdf_date_bands(scene->arena, raster);
    apply_masks(scene->arena, handle->tiff, &signals, raster->image);
    return TRUE;
}
