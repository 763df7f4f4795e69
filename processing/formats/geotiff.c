#include "formats/geotiff.h"

#include "core/number.h"
#include "formats/gdal-metadata.h"
#include "formats/georeference.h"
#include "formats/text.h"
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

/* GDAL keeps what it could not write into a file in a sidecar, which overrides the file. */
static const NadirGdalMetadata *read_metadata(NadirScene *scene, const NadirTiff *handle)
{
    NadirGdalMetadata *metadata = nadir_gdal_metadata_new(scene->arena);
    nadir_gdal_metadata_parse(metadata, nadir_tiff_text(handle->tiff, TIFFTAG_GDAL_METADATA));
    g_autofree char *sidecar = g_strconcat(handle->path, ".aux.xml", NULL);
    g_autofree char *xml = nadir_text_load(sidecar, NULL);
    nadir_gdal_metadata_parse(metadata, xml);
    return metadata;
}

static void override_position(NadirArena *arena, const NadirGdalMetadata *metadata, NadirGrid *grid)
{
    const char *system = nadir_gdal_metadata_text(metadata, NADIR_WHOLE_FILE, "SRS");
    const NadirProjection *projection =
        system != NULL ? nadir_projection_from_text(arena, system) : NULL;
    grid->projection = projection != NULL ? projection : grid->projection;

    const char *text = nadir_gdal_metadata_text(metadata, NADIR_WHOLE_FILE, "GeoTransform");
    g_auto(GStrv) words = g_strsplit(text != NULL ? text : "", ",", 7);
    if (g_strv_length(words) != 6)
        return;
    double transform[6];
    for (int i = 0; i < 6; i++)
        transform[i] = nadir_number_parse(words[i]);
    nadir_grid_set_transform(grid, transform);
}

NadirImage *nadir_geotiff_open(NadirScene *scene, const char *path, gboolean zero_is_fill,
                               GError **error)
{
    g_autoptr(NadirTiff) handle = nadir_tiff_open_input(scene, path, error);
    if (handle == NULL)
        return NULL;
    const NadirGdalMetadata *metadata = read_metadata(scene, handle);
    const char *declared = nadir_gdal_metadata_text(metadata, 0, "NoDataValue");
    NadirNodata nodata = {
        nadir_number_parse(declared != NULL ? declared
                                            : nadir_tiff_text(handle->tiff, TIFFTAG_GDAL_NODATA)),
        zero_is_fill};
    NadirTiffSignals signals;
    if (!nadir_tiff_read_pages(scene, handle, nodata, &signals, error))
        return NULL;

    NadirArena *arena = scene->arena;
    NadirImage *image = nadir_image_new(
        arena, &(NadirImage){.acquisition = nadir_acquisition_unknown()}, (int)signals.bands->len);
    memcpy(image->signals, signals.bands->data, image->band_count * sizeof(NadirSignal));
    image->grid.width = image->signals->node->width;
    image->grid.height = image->signals->node->height;
    nadir_georeference_read(arena, handle, &image->grid);
    override_position(arena, metadata, &image->grid);
    describe_bands(arena, handle->tiff, metadata, nodata, image);
    apply_masks(arena, handle->tiff, &signals, image);
    if (scene->recipe == NULL)
        scene->recipe = nadir_gdal_metadata_text(metadata, NADIR_WHOLE_FILE, "NADIR_RECIPE");
    return image;
}
