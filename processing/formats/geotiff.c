#include "formats/geotiff.h"

#include "core/error.h"
#include "core/number.h"
#include "formats/gdal-metadata.h"
#include "formats/georeference.h"
#include "formats/tiff-pixels.h"
#include "formats/wavelengths.h"
#include "operations/pointwise.h"

/* A directory of the file. */
typedef struct {
    guint64 offset;
    guint32 kind; /* the subfile type */
    guint32 width, height;
    int samples, bits;
} Page;

static GArray *list_pages(TIFF *tiff)
{
    GArray *pages = g_array_new(FALSE, FALSE, sizeof(Page));
    do {
        Page page = {.offset = TIFFCurrentDirOffset(tiff),
                     .samples = nadir_tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL, 1),
                     .bits = nadir_tiff_short(tiff, TIFFTAG_BITSPERSAMPLE, 1)};
        TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &page.kind);
        TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &page.width);
        TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &page.height);
        page.kind &= FILETYPE_REDUCEDIMAGE | FILETYPE_MASK;
        g_array_append_val(pages, page);
    } while (pages->len <= NADIR_MAX_BANDS && TIFFReadDirectory(tiff));
    return pages;
}

static gboolean turn_to(NadirTiff *handle, const Page *page, GError **error)
{
    handle->complaint[0] = '\0';
    return TIFFSetSubDirectory(handle->tiff, page->offset) ||
           nadir_tiff_fail(handle, _("One of its directories is damaged"), error);
}

static const NadirSignal *read_page(NadirArena *arena, NadirTiff *handle, const Page *page,
                                    NadirNodata nodata, const NadirSignal *overviews,
                                    GError **error)
{
    if (!turn_to(handle, page, error))
        return NULL;
    return nadir_tiff_signals(arena, handle, nodata, overviews, error);
}

/* Chains the overviews of the first page, and gives the finest. One that is broken is left out. */
static const NadirSignal *read_overviews(NadirArena *arena, NadirTiff *handle, const GArray *pages,
                                         NadirNodata nodata)
{
    const Page *first = &g_array_index(pages, Page, 0);
    guint end = 1;
    while (end < pages->len && g_array_index(pages, Page, end).kind != 0)
        end++;

    const NadirSignal *coarser = NULL;
    for (guint i = end; i-- > 1;) {
        const Page *page = &g_array_index(pages, Page, i);
        if (page->kind != FILETYPE_REDUCEDIMAGE || page->samples != first->samples ||
            page->bits != first->bits || page->width >= first->width)
            continue;
        const NadirSignal *signals = read_page(arena, handle, page, nodata, coarser, NULL);
        if (signals != NULL && (coarser == NULL || signals->node->width > coarser->node->width))
            coarser = signals;
    }
    return coarser;
}

/* Further pages of the first one's size are further bands, or its mask. */
static gboolean read_signals(NadirArena *arena, NadirTiff *handle, const GArray *pages,
                             NadirNodata nodata, GArray *signals, NadirSignal *mask, GError **error)
{
    const Page *first = &g_array_index(pages, Page, 0);
    const NadirSignal *overviews = read_overviews(arena, handle, pages, nodata);
    for (guint i = 0; i < pages->len; i++) {
        const Page *page = &g_array_index(pages, Page, i);
        gboolean is_mask = i > 0 && page->kind == FILETYPE_MASK;
        gboolean is_band = i == 0 || (page->kind == 0 && page->samples == 1 && first->samples == 1);
        if (page->width != first->width || page->height != first->height || !(is_mask || is_band))
            continue;

        const NadirSignal *more =
            read_page(arena, handle, page, is_mask ? (NadirNodata){NAN, FALSE} : nodata,
                      i == 0 ? overviews : NULL, error);
        if (more == NULL)
            return FALSE;
        if (is_mask)
            *mask = *more;
        else
            g_array_append_vals(signals, more, page->samples);
    }
    return signals->len <= NADIR_MAX_BANDS ||
           nadir_fail_file(error, handle->path, _("It has more than the limit of %d bands."),
                           NADIR_MAX_BANDS);
}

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

static void describe_bands(NadirScene *scene, TIFF *tiff, NadirNodata nodata, NadirImage *image)
{
    NadirArena *arena = scene->arena;
    int photometric = nadir_tiff_short(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    gboolean is_rgb = photometric == PHOTOMETRIC_RGB || photometric == PHOTOMETRIC_YCBCR;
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

    const char *xml = nadir_tiff_text(tiff, TIFFTAG_GDAL_METADATA);
    const char *recipe = xml != NULL ? nadir_gdal_metadata_read(arena, xml, image) : NULL;
    scene->recipe = scene->recipe != NULL ? scene->recipe : recipe;
    nadir_bands_infer(image->bands, image->band_count);

    /* GDAL calls any three bands of bytes RGB, so whatever else the file says comes first. */
    for (int i = 0; i < image->band_count; i++)
        is_rgb &= image->bands[i].role == NADIR_ROLE_NONE && image->bands[i].wavelength_nm == 0;
    for (int i = 0; is_rgb && i < MIN(image->band_count, 3); i++)
        image->bands[i].role = NADIR_ROLE_RED - i;
}

/* As in GDAL, a mask overrides alpha, and alpha counts only as the last of two or four bands in a
 * file without a nodata value. */
static void apply_mask(NadirArena *arena, TIFF *tiff, NadirSignal mask, NadirImage *image)
{
    int count = image->band_count;
    guint16 extra_count = 0;
    const guint16 *extras = NULL;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
    if (mask.node == NULL && (count == 2 || count == 4) && isnan(image->bands[0].nodata) &&
        extra_count > 0 && extras[extra_count - 1] != EXTRASAMPLE_UNSPECIFIED)
        mask = image->signals[--count];

    for (int i = 0; mask.node != NULL && i < count; i++) {
        image->signals[i] = nadir_signal_mask(arena, image->signals[i], mask);
        image->bands[i].has_nodata = TRUE;
        image->bands[i].legend = NULL;
    }
}

NadirImage *nadir_geotiff_open(NadirScene *scene, const char *path, gboolean zero_is_fill,
                               GError **error)
{
    NadirArena *arena = scene->arena;
    const NadirInputFile *file = nadir_input_file_open(arena, path, error);
    g_autoptr(NadirTiff) handle =
        file != NULL ? nadir_tiff_open(file->path, file->descriptor, "rm", error) : NULL;
    if (handle == NULL)
        return NULL;
    nadir_scene_add_file(scene, path);
    NadirNodata nodata = {nadir_number_parse(nadir_tiff_text(handle->tiff, TIFFTAG_GDAL_NODATA)),
                          zero_is_fill};

    g_autoptr(GArray) pages = list_pages(handle->tiff);
    g_autoptr(GArray) signals = g_array_new(FALSE, FALSE, sizeof(NadirSignal));
    NadirSignal mask = {0};
    if (!read_signals(arena, handle, pages, nodata, signals, &mask, error) ||
        !turn_to(handle, &g_array_index(pages, Page, 0), error))
        return NULL;

    NadirImage *image = nadir_image_new(
        arena, &(NadirImage){.acquisition = nadir_acquisition_unknown()}, (int)signals->len);
    memcpy(image->signals, signals->data, signals->len * sizeof(NadirSignal));
    image->grid.width = image->signals->node->width;
    image->grid.height = image->signals->node->height;
    nadir_georeference_read(arena, handle, &image->grid);
    describe_bands(scene, handle->tiff, nodata, image);
    apply_mask(arena, handle->tiff, mask, image);
    return image;
}
