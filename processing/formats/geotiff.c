#include "formats/geotiff.h"

#include "core/number.h"
#include "files/text.h"
#include "formats/gdal-metadata.h"
#include "formats/gdal.h"
#include "formats/georeference.h"
#include "formats/tiff-pages.h"
#include "formats/validity.h"
#include "formats/wavelengths.h"

static const NadirLegend *read_palette(NadirArena *arena, TIFF *tiff, int bits)
{
    const guint16 *red, *green, *blue;
    if (bits > 8 || !TIFFGetField(tiff, TIFFTAG_COLORMAP, &red, &green, &blue))
        return NULL;
    NadirClass *classes = nadir_arena_alloc(arena, NadirClass, 1 << bits);
    for (int i = 0; i < 1 << bits; i++)
        classes[i] = (NadirClass){
            .code = i, .rgb = (guint32)(red[i] >> 8 << 16 | green[i] >> 8 << 8 | blue[i] >> 8)};
    return nadir_arena_copy(arena, &(NadirLegend){classes, 1 << bits}, sizeof(NadirLegend));
}

static void describe_bands(NadirArena *arena, TIFF *tiff, const NadirGdalMetadata *metadata,
                           NadirNodata nodata, NadirImage *image)
{
    int photometric = nadir_tiff_short(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    gboolean is_rgb = photometric == PHOTOMETRIC_RGB || photometric == PHOTOMETRIC_YCBCR ||
                      nadir_tiff_is_converted(tiff);
    for (int i = 0; i < image->band_count; i++) {
        NadirEncoding encoding = image->signals[i].node->encoding;
        gboolean is_float = nadir_sample_is_float(encoding.type);
        image->bands[i] = (NadirBand){
            .name = nadir_arena_printf(arena, "B%d", i + 1),
            .unit = "",
            .has_nodata = is_float || encoding.has_fill,
            .nodata = nodata.and_zero                 ? 0
                      : is_float || encoding.has_fill ? nodata.value
                                                      : NAN,
        };
    }
    if (photometric == PHOTOMETRIC_PALETTE && image->signals->node->encoding.type == NADIR_UINT8)
        image->bands[0].legend =
            read_palette(arena, tiff, nadir_tiff_short(tiff, TIFFTAG_BITSPERSAMPLE, 1));

    nadir_gdal_metadata_apply(metadata, image);
    nadir_bands_infer(image->bands, image->band_count);

    /* GDAL calls any three bands of bytes RGB, so whatever else the file says comes first. */
    for (int i = 0; i < image->band_count; i++)
        is_rgb &= image->bands[i].role == NADIR_ROLE_NONE && image->bands[i].wavelength_nm == 0;
    for (int i = 0; is_rgb && i < MIN(image->band_count, 3); i++)
        image->bands[i].role = NADIR_ROLE_RED - i;
}

/* As in GDAL, a mask overrides alpha, and alpha counts only as the last of two or four bands of up
 * to 16 bits, in a file without a nodata value. */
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
    NadirSampleType type = image->signals[count - 1].node->encoding.type;
    gboolean has_alpha = signals->masks == NULL && (count == 2 || count == 4) &&
                         isnan(image->bands[0].nodata) && extra_count > 0 &&
                         extras[extra_count - 1] != EXTRASAMPLE_UNSPECIFIED &&
                         (type == NADIR_UINT8 || type == NADIR_UINT16);
    for (int i = 0; has_alpha && i < count - 1; i++)
        nadir_image_mask_band(arena, image, i, image->signals[count - 1]);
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
        nadir_scene_add_if_there(scene, name) ? nadir_text_load_table(name, NULL) : NULL;
    *has_system = xml != NULL && g_regex_match_simple("<(SRS|GCPList|WKT)\\b", xml, 0, 0);
    return xml != NULL &&
           g_regex_match_simple(
               "<(?!/|PAM(Dataset|RasterBand)|Metadata>|Hist|Bucket|IncludeOut|Approximate|MDI "
               "key=\"STATISTICS_)",
               xml, 0, 0);
}

/* Fills in the position too. What a sidecar says overrides the file. */
static const NadirGdalMetadata *read_description(NadirScene *scene, const NadirTiff *handle,
                                                 NadirGrid *grid, GError **error)
{
    NadirGdalMetadata *metadata = nadir_gdal_metadata_new(scene->arena);
    nadir_gdal_metadata_parse(metadata, nadir_tiff_text(handle->tiff, TIFFTAG_GDAL_METADATA));
    gboolean has_other_system, is_plain = nadir_georeference_read(scene->arena, handle->tiff, grid);
    is_plain = !read_auxiliary(scene, handle->path, &has_other_system) && is_plain;
    if (!has_sidecar(scene, handle->path) && is_plain)
        return metadata;
    if (!nadir_gdal_load(error))
        return NULL;
    g_autofree char *absolute = g_canonicalize_filename(handle->path, NULL);
    g_autoptr(NadirDataset) dataset =
        gdal.GDALOpenEx(absolute, GDAL_OF_RASTER, (const char *[]){"GTiff", NULL}, NULL, NULL);
    if (dataset == NULL)
        return metadata;
    if (has_other_system)
        grid->projection = NULL;
    nadir_georeference_take(scene->arena, dataset, grid);
    nadir_gdal_metadata_take(metadata, dataset);
    return metadata;
}

NadirImage *nadir_geotiff_open(NadirScene *scene, const char *path, gboolean zero_is_fill,
                               GError **error)
{
    g_autoptr(NadirTiff) handle = nadir_tiff_open_input(scene, path, error);
    if (handle == NULL)
        return NULL;
    NadirGrid grid = {0};
    const NadirGdalMetadata *metadata = read_description(scene, handle, &grid, error);
    if (metadata == NULL)
        return NULL;
    const char *declared = nadir_gdal_metadata_text(metadata, 0, "@nodata");
    NadirNodata nodata = {
        nadir_number_parse(declared != NULL ? declared
                                            : nadir_tiff_text(handle->tiff, TIFFTAG_GDAL_NODATA)),
        zero_is_fill};
    NadirTiffSignals signals;
    if (!nadir_tiff_read_pages(scene, handle, nodata, &signals, error))
        return NULL;

    NadirArena *arena = scene->arena;
    NadirImage *image = nadir_image_new(
        arena, &(NadirImage){.grid = grid, .acquisition = nadir_acquisition_unknown()},
        (int)signals.bands->len);
    memcpy(image->signals, signals.bands->data, image->band_count * sizeof(NadirSignal));
    image->grid.width = image->signals->node->width;
    image->grid.height = image->signals->node->height;
    describe_bands(arena, handle->tiff, metadata, nodata, image);
    apply_masks(arena, handle->tiff, &signals, image);
    if (scene->recipe == NULL)
        scene->recipe = nadir_gdal_metadata_text(metadata, NADIR_WHOLE_FILE, "NADIR_RECIPE");
    return image;
}
