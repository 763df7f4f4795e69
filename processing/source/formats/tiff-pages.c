#include "source/formats/tiff-pages.h"

#include "base/error.h"

enum {
    MOST_PAGES = 4 * NADIR_MAX_BANDS, /* the rest of a file is not looked at */
    MOST_OVERVIEWS = 32,
};

/* A directory of a file. */
typedef struct {
    NadirTiff *handle;
    guint64 offset;
    guint32 kind; /* the subfile type */
    guint32 width, height;
    int samples, bits;
    gboolean is_of_first; /* it comes before the second full image */
} Page;

NadirTiff *nadir_tiff_open_input(NadirScene *scene, const char *path, GError **error)
{
    const NadirLocation *file = nadir_location_open(scene->arena, path, error);
    if (file == NULL)
        return NULL;
    nadir_scene_add_file(scene, path);
    return nadir_tiff_open_file(file, error);
}

/* Every page gets the bits of `kind`. Gives FALSE if a directory cannot be read. */
static gboolean list_pages(NadirTiff *handle, guint32 kind, GArray *pages)
{
    TIFF *tiff = handle->tiff;
    for (int count = 0, full_images = 0; count < MOST_PAGES; count++) {
        Page page = {.handle = handle,
                     .offset = TIFFCurrentDirOffset(tiff),
                     .samples = nadir_tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL, 1),
                     .bits = nadir_tiff_short(tiff, TIFFTAG_BITSPERSAMPLE, 1)};
        TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &page.kind);
        TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &page.width);
        TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &page.height);
        /* The first directory is the image, whatever it claims. */
        guint32 own_kind = count > 0 ? page.kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK) : 0;
        page.kind = own_kind | kind;
        if (page.kind == 0)
            full_images++;
        page.is_of_first = full_images <= 1;
        g_array_append_val(pages, page);
        if (TIFFLastDirectory(tiff))
            break;
        if (!TIFFReadDirectory(tiff))
            return FALSE;
    }
    return TRUE;
}

static gboolean select_page(const Page *page, GError **error)
{
    page->handle->complaint[0] = '\0';
    return TIFFCurrentDirOffset(page->handle->tiff) == page->offset ||
           TIFFSetSubDirectory(page->handle->tiff, page->offset) ||
           nadir_tiff_fail(page->handle, _("One of its directories is damaged"), error);
}

static const NadirSignal *read_page(NadirArena *arena, const Page *page, NadirNodata nodata,
                                    const NadirSignal *overviews, GError **error)
{
    if (!select_page(page, error))
        return NULL;
    return nadir_tiff_signals(arena, page->handle, nodata, overviews, error);
}

static int compare_widths(gconstpointer a, gconstpointer b)
{
    guint32 first = ((const Page *)a)->width;
    guint32 second = ((const Page *)b)->width;
    return (first > second) - (first < second);
}

/* Chains the overviews of a page, and gives the finest. One that is broken is left out. */
static const NadirSignal *read_overviews(NadirArena *arena, const GArray *pages, const Page *full,
                                         NadirNodata nodata)
{
    g_autoptr(GArray) overviews = g_array_new(FALSE, FALSE, sizeof(Page));
    for (guint i = 0; i < pages->len && overviews->len < MOST_OVERVIEWS; i++) {
        const Page *page = &g_array_index(pages, Page, i);
        if (page->is_of_first && page->kind == (full->kind | FILETYPE_REDUCEDIMAGE) &&
            page->samples == full->samples && page->bits == full->bits && page->width < full->width)
            g_array_append_vals(overviews, page, 1);
    }
    g_array_sort(overviews, compare_widths);

    const NadirSignal *coarser = NULL;
    for (guint i = 0; i < overviews->len; i++) {
        const NadirSignal *signals =
            read_page(arena, &g_array_index(overviews, Page, i), nodata, coarser, NULL);
        if (signals != NULL)
            coarser = signals;
    }
    return coarser;
}

/* Further pages of the first one's size are further bands, or its mask. */
static gboolean read_signals(NadirArena *arena, const GArray *pages, NadirNodata nodata,
                             NadirTiffSignals *signals, GError **error)
{
    const Page *first = &g_array_index(pages, Page, 0);
    for (guint i = 0; i < pages->len; i++) {
        const Page *page = &g_array_index(pages, Page, i);
        gboolean is_mask = page->kind == FILETYPE_MASK && signals->masks == NULL;
        gboolean is_band = i == 0 || (page->kind == 0 && page->samples == 1 && first->samples == 1);
        if (page->width != first->width || page->height != first->height || !(is_mask || is_band))
            continue;
        if (is_band && signals->bands->len == NADIR_MAX_BANDS)
            return nadir_fail_file(error, page->handle->path,
                                   _("It has more than the limit of %d bands."), NADIR_MAX_BANDS);

        NadirNodata own = is_mask ? (NadirNodata){.value = NAN} : nodata;
        const NadirSignal *overviews =
            i == 0 || is_mask ? read_overviews(arena, pages, page, own) : NULL;
        const NadirSignal *more = read_page(arena, page, own, overviews, error);
        if (more == NULL)
            return FALSE;
        if (is_mask) {
            signals->masks = more;
            signals->mask_count = page->samples;
        } else {
            g_array_append_vals(signals->bands, more, page->samples);
        }
    }
    return TRUE;
}

static NadirTiff *open_beside(NadirScene *scene, const char *path, const char *extension,
                              GError **error)
{
    g_autofree char *name = g_strconcat(path, extension, NULL);
    return nadir_location_exists(name) ? nadir_tiff_open_input(scene, name, error) : NULL;
}

gboolean nadir_tiff_read_pages(NadirScene *scene, NadirTiff *handle, NadirNodata nodata,
                               NadirTiffSignals *signals, GError **error)
{
    g_autoptr(GArray) pages = g_array_new(FALSE, FALSE, sizeof(Page));
    if (!list_pages(handle, 0, pages)) {
        g_autofree char *name = g_filename_display_basename(handle->path);
        g_ptr_array_add(
            scene->notes,
            g_strdup_printf(_("%s is damaged or truncated after its first %u "
                              "directories. Bands, overviews or a mask may be missing."),
                            name, pages->len));
        TIFFSetDirectory(handle->tiff, 0);
    }

    g_autoptr(GError) failure = NULL;
    g_autoptr(NadirTiff) overviews = open_beside(scene, handle->path, ".ovr", NULL);
    g_autoptr(NadirTiff) mask = open_beside(scene, handle->path, ".msk", &failure);
    if (failure != NULL) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }
    if (overviews != NULL)
        list_pages(overviews, FILETYPE_REDUCEDIMAGE, pages);
    if (mask != NULL)
        list_pages(mask, FILETYPE_MASK, pages);

    *signals = (NadirTiffSignals){
        .bands = nadir_arena_keep(scene->arena, g_array_new(FALSE, FALSE, sizeof(NadirSignal)),
                                  (GDestroyNotify)g_array_unref)};
    return read_signals(scene->arena, pages, nodata, signals, error) &&
           select_page(&g_array_index(pages, Page, 0), error);
}
