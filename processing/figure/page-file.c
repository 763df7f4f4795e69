/* A page as PDF, SVG or PNG. */
#include "base/error.h"
#include "figure/page-private.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <libdeflate.h>

enum {
    MAX_PIXELS = 1 << 28,
    MAX_SIDE = 32767, /* cairo's limit */
};

static gboolean draw_on(const NadirPage *page, cairo_surface_t *surface, double scale, GString *svg,
                        GError **error)
{
    cairo_t *cairo = cairo_create(surface);
    nadir_set_rgb(cairo, 0xffffff, 1);
    cairo_paint(cairo);
    cairo_scale(cairo, scale, scale);
    nadir_page_draw(page, cairo, svg);
    const cairo_status_t status = cairo_status(cairo);
    cairo_destroy(cairo);
    if (status == CAIRO_STATUS_SUCCESS)
        return TRUE;
    return nadir_fail(error, NADIR_ERROR_SCENE, _("The figure cannot be drawn: %s."),
                      cairo_status_to_string(status));
}

cairo_surface_t *nadir_page_render(const NadirPage *page, GError **error)
{
    const double scale = page->request->dpi / NADIR_POINTS_PER_INCH;
    const double width = round(page->width * scale);
    const double height = round(page->height * scale);
    if (fmax(width, height) > MAX_SIDE || width * height > MAX_PIXELS) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE,
                    _("The figure has too many pixels. Lower its width or its resolution."));
        return NULL;
    }
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, (int)width, (int)height);
    if (!draw_on(page, surface, scale, NULL, error))
        g_clear_pointer(&surface, cairo_surface_destroy);
    return surface;
}

static cairo_status_t append_bytes(void *bytes, const unsigned char *data, unsigned length)
{
    g_string_append_len(bytes, (const char *)data, length);
    return CAIRO_STATUS_SUCCESS;
}

/* cairo leaves out the chunk that gives a PNG its size on paper. It goes after the header's. */
static void insert_resolution(GString *png, int dpi)
{
    /* Offsets in the pHYs chunk: its length, type, two resolutions, unit and CRC. */
    enum {
        TYPE = 4,
        X_RESOLUTION = 8,
        Y_RESOLUTION = 12,
        UNIT = 16,
        CRC = 17,
        CHUNK_SIZE = 21
    };
    const int header_end = 33;
    const double metres_per_inch = 0.0254;
    const guint32 per_metre = GUINT32_TO_BE((guint32)lround(dpi / metres_per_inch));
    guint8 chunk[CHUNK_SIZE] = {0, 0, 0, CRC - X_RESOLUTION, 'p', 'H', 'Y', 's'};
    memcpy(chunk + X_RESOLUTION, &per_metre, sizeof per_metre);
    memcpy(chunk + Y_RESOLUTION, &per_metre, sizeof per_metre);
    chunk[UNIT] = 1; /* the metre */
    const guint32 crc = GUINT32_TO_BE(libdeflate_crc32(0, chunk + TYPE, CRC - TYPE));
    memcpy(chunk + CRC, &crc, sizeof crc);
    g_string_insert_len(png, header_end, (const char *)chunk, sizeof chunk);
}

static gboolean write_png(const NadirPage *page, GString *bytes, GError **error)
{
    cairo_surface_t *surface = nadir_page_render(page, error);
    if (surface == NULL)
        return FALSE;
    cairo_surface_write_to_png_stream(surface, append_bytes, bytes);
    cairo_surface_destroy(surface);
    insert_resolution(bytes, page->request->dpi);
    return TRUE;
}

/* Draws the page on a vector surface, and then finishes and destroys that. */
static gboolean draw_and_finish(const NadirPage *page, cairo_surface_t *surface, GString *svg_text,
                                GError **error)
{
    const gboolean is_drawn = draw_on(page, surface, 1, svg_text, error);
    cairo_surface_finish(surface);
    cairo_surface_destroy(surface);
    return is_drawn;
}

static gboolean write_pdf(const NadirPage *page, GString *bytes, GError **error)
{
    cairo_surface_t *surface =
        cairo_pdf_surface_create_for_stream(append_bytes, bytes, page->width, page->height);
    return draw_and_finish(page, surface, NULL, error);
}

static gboolean write_svg(const NadirPage *page, GString *bytes, GError **error)
{
    cairo_surface_t *surface =
        cairo_svg_surface_create_for_stream(append_bytes, bytes, page->width, page->height);
    cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PT);
    g_autoptr(GString) text = g_string_new(NULL);
    if (!draw_and_finish(page, surface, text, error))
        return FALSE;

    /* Viewers would blur enlarged pixels. */
    g_string_replace(bytes, "<svg ",
                     "<svg image-rendering=\"optimizeSpeed\" style=\"image-rendering:pixelated\" ",
                     1);
    g_string_append(text, "</svg>");
    g_string_replace(bytes, "</svg>", text->str, 1);
    return TRUE;
}

static gboolean write_by_extension(const NadirPage *page, const char *path, GString *bytes,
                                   GError **error)
{
    if (nadir_path_has_extension(path, "png"))
        return write_png(page, bytes, error);
    if (nadir_path_has_extension(path, "svg"))
        return write_svg(page, bytes, error);
    return write_pdf(page, bytes, error);
}

NadirStagedFile *nadir_page_stage(const NadirPage *page, const char *path, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    if (!write_by_extension(page, path, bytes, error))
        return NULL;
    g_autoptr(NadirStagedFile) file = nadir_staged_file_new(path, error);
    if (file == NULL || !nadir_staged_file_write(file, 0, bytes->str, bytes->len, error))
        return NULL;
    return g_steal_pointer(&file);
}
