/* A page as PDF, SVG or PNG. */
#include "base/error.h"
#include "figure/page-private.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <libdeflate.h>

enum {
    MOST_PIXELS = 1 << 28,
    MOST_SIDE = 32767, /* cairo's limit */
};

static double width_of(const NadirPage *page)
{
    return page->request->width_mm * NADIR_POINTS_PER_MM;
}

static gboolean draw_on(const NadirPage *page, cairo_surface_t *surface, double scale, GString *svg,
                        double *height, GError **error)
{
    cairo_t *cairo = cairo_create(surface);
    nadir_set_rgb(cairo, 0xffffff, 1);
    cairo_paint(cairo);
    cairo_scale(cairo, scale, scale);
    *height = nadir_page_draw(page, cairo, svg);
    const cairo_status_t status = cairo_status(cairo);
    cairo_destroy(cairo);
    return status == CAIRO_STATUS_SUCCESS ||
           nadir_fail(error, NADIR_ERROR_SCENE, _("The figure cannot be drawn: %s."),
                      cairo_status_to_string(status));
}

static double measure_height(const NadirPage *page)
{
    double height;
    cairo_surface_t *nowhere = cairo_image_surface_create(CAIRO_FORMAT_RGB24, 0, 0);
    draw_on(page, nowhere, 1, NULL, &height, NULL);
    cairo_surface_destroy(nowhere);
    return height;
}

cairo_surface_t *nadir_page_render(const NadirPage *page, GError **error)
{
    const double scale = page->request->dpi / 72.0, width = round(width_of(page) * scale);
    double height = ceil(measure_height(page) * scale);
    if (fmax(width, height) > MOST_SIDE || width * height > MOST_PIXELS) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE,
                    _("The figure has too many pixels. Lower its width or its resolution."));
        return NULL;
    }
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, (int)width, (int)height);
    if (!draw_on(page, surface, scale, NULL, &height, error))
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
    const int header_end = 33;
    const guint32 per_metre = GUINT32_TO_BE((guint32)lround(dpi / 0.0254));
    guint8 chunk[21] = {0, 0, 0, 9, 'p', 'H', 'Y', 's', [16] = 1};
    memcpy(chunk + 8, &per_metre, sizeof per_metre);
    memcpy(chunk + 12, &per_metre, sizeof per_metre);
    const guint32 check = GUINT32_TO_BE(libdeflate_crc32(0, chunk + 4, 13));
    memcpy(chunk + 17, &check, sizeof check);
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

static gboolean write_vectors(const NadirPage *page, gboolean is_svg, GString *bytes,
                              GError **error)
{
    double height = measure_height(page);
    g_autoptr(GString) text = is_svg ? g_string_new(NULL) : NULL;
    cairo_surface_t *surface =
        is_svg ? cairo_svg_surface_create_for_stream(append_bytes, bytes, width_of(page), height)
               : cairo_pdf_surface_create_for_stream(append_bytes, bytes, width_of(page), height);
    if (is_svg)
        cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PT);
    const gboolean is_drawn = draw_on(page, surface, 1, text, &height, error);
    cairo_surface_finish(surface);
    cairo_surface_destroy(surface);
    if (is_svg) {
        /* Viewers would blur enlarged pixels. */
        g_string_replace(
            bytes, "<svg ",
            "<svg image-rendering=\"optimizeSpeed\" style=\"image-rendering:pixelated\" ", 1);
        g_string_replace(bytes, "</svg>", g_string_append(text, "</svg>")->str, 1);
    }
    return is_drawn;
}

NadirStagedFile *nadir_page_stage(const NadirPage *page, const char *path, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    if (nadir_path_has_extension(path, "png")
            ? !write_png(page, bytes, error)
            : !write_vectors(page, nadir_path_has_extension(path, "svg"), bytes, error))
        return NULL;
    g_autoptr(NadirStagedFile) file = nadir_staged_file_new(path, error);
    return file != NULL && nadir_staged_file_write(file, 0, bytes->str, bytes->len, error)
               ? g_steal_pointer(&file)
               : NULL;
}
