/* Where the parts of a page go: the title, the maps, and under them the keys and the credit. */
#include "base/error.h"
#include "figure/legend.h"
#include "figure/page-private.h"
#include "figure/plot.h"
#include "raster/ground.h"

/* In points. */
static const double gap = 9; /* between maps */
static const double text_size = 8;
static const double bar_width = 200; /* of a colour bar */

/* The page as it is filled from the top. Each part moves cairo's origin down and adds to `height`.
 */
typedef struct {
    const NadirPage *page;
    NadirPen plain, bold, small;
    double width, height;
} Sheet;

/* A sheet of paper has a margin that printers leave blank. */
static double margin_of(const NadirPage *page)
{
    return nadir_figure_find_paper(page->options) != NULL ? 12 * NADIR_POINTS_PER_MM : 5;
}

/* For the coordinates beside a map and under it. */
static double label_room_of(const NadirPage *page)
{
    const gboolean has_labels =
        page->request->plot == NULL && page->options->graticule != NADIR_GRATICULE_NONE;
    return has_labels ? 13 : 0;
}

static double inner_width(const NadirPage *page)
{
    return page->width - 2 * margin_of(page) - label_room_of(page);
}

static double width_of_maps(const NadirPage *page)
{
    return page->columns * (page->map_width + gap) - gap;
}

static int choose_columns(const NadirPage *page, double room)
{
    const double min_map_width = 110;
    if (page->options->columns > 0)
        return MIN(page->options->columns, page->map_count);
    const int wanted = page->map_count == 4 ? 2 : MIN(page->map_count, 3);
    const int most = MAX((int)(room / min_map_width), 1);
    return CLAMP(wanted, 1, most);
}

/* Pixels are as wide and as high as on the ground. A tall map is narrower than its column. */
void nadir_page_lay_out(NadirPage *page)
{
    const double max_aspect = 1.5;
    const NadirRect area = page->area;
    double pixel_metres[2];
    const gboolean is_georeferenced = nadir_ground_pixel_sides(
        page->grid, (NadirPosition){area.x + area.width / 2.0, area.y + area.height / 2.0},
        pixel_metres);
    const double aspect =
        (is_georeferenced ? pixel_metres[1] / pixel_metres[0] : 1) * area.height / area.width;
    const double room = inner_width(page) - 3;
    page->metres_across = is_georeferenced ? pixel_metres[0] * area.width : NAN;
    page->columns = choose_columns(page, room);
    page->map_width = fmax((room - gap * (page->columns - 1)) / page->columns, 1);
    page->map_width = fmin(page->map_width, max_aspect * room / aspect);
    page->map_height = page->map_width * aspect;
}

static void advance(Sheet *sheet, double height)
{
    cairo_translate(sheet->plain.cairo, 0, height);
    sheet->height += height;
}

static void add_text(Sheet *sheet, const NadirPen *pen, const char *text, double width)
{
    nadir_set_rgb(pen->cairo, pen->text_rgb, 1);
    if (text != NULL && *text != '\0')
        advance(sheet, nadir_pen_write_wrapped(pen, text, 0, 0, width) + 2);
}

static const char *caption_of(const NadirPage *page, int index)
{
    const NadirFrame *frame = page->maps[index].subject->frame;
    const char *source = nadir_describe_source(page, frame);
    const char *name = frame->layer->name;
    const char letter = (char)('a' + index);
    if (strstr(source, name) != NULL)
        return nadir_arena_printf(page->arena, "(%c) %s", letter, source);
    if (*source == '\0')
        return nadir_arena_printf(page->arena, "(%c) %s", letter, name);
    return nadir_arena_printf(page->arena, "(%c) %s: %s", letter, name, source);
}

static void add_row_of_maps(Sheet *sheet, int first)
{
    const NadirPage *page = sheet->page;
    cairo_t *cairo = sheet->plain.cairo;
    const int count = MIN(page->columns, page->map_count - first);
    double height = 0;
    nadir_set_rgb(cairo, 0, 1);
    for (int i = 0; page->map_count > 1 && i < count; i++)
        height =
            fmax(height, nadir_pen_write_wrapped(&sheet->plain, caption_of(page, first + i),
                                                 i * (page->map_width + gap), 0, page->map_width));
    advance(sheet, height + 4);
    for (int i = 0; i < count; i++) {
        cairo_save(cairo);
        cairo_translate(cairo, i * (page->map_width + gap), 0);
        nadir_draw_map(&sheet->small, page, &page->maps[first + i], i == 0, TRUE);
        cairo_restore(cairo);
    }
    advance(sheet, page->map_height + label_room_of(page) + 3);
}

static void add_outline_key(Sheet *sheet, const NadirKey *key, double width)
{
    const NadirPen *pen = &sheet->plain;
    cairo_rectangle(pen->cairo, 0, 0.1 * pen->line_height, 1.1 * pen->line_height,
                    0.8 * pen->line_height);
    nadir_stroke_outline(pen->cairo, key->outline_index);
    nadir_set_rgb(pen->cairo, pen->text_rgb, 1);
    const double indent = 1.5 * pen->line_height;
    advance(sheet, 1.5 + nadir_pen_write_wrapped(pen, key->heading, indent, 0, width - indent));
}

static void add_key(Sheet *sheet, const NadirKey *key, double width)
{
    if (key->is_outline) {
        add_outline_key(sheet, key, width);
        return;
    }
    add_text(sheet, key->is_note ? &sheet->plain : &sheet->bold, key->heading, width);
    if (key->paint != NULL)
        advance(sheet, nadir_draw_colour_bar(&sheet->plain, key->paint, fmin(width, bar_width)));
    advance(sheet, nadir_draw_swatches(&sheet->plain, key->swatches, key->swatch_count, width) + 2);
}

/* The scale bar and the arrow stand beside the keys if there is room, and else over them. */
static void add_keys(Sheet *sheet)
{
    const NadirPage *page = sheet->page;
    const double maps_width =
        fmax(width_of_maps(page), fmin(sheet->width, NADIR_LONGEST_SCALE_BAR));
    const double scale_bar_height = nadir_draw_scale_and_north(&sheet->plain, page, maps_width);
    const double top = sheet->height;
    const double width_beside =
        scale_bar_height > 0 ? maps_width - fmin(page->map_width / 2, NADIR_LONGEST_SCALE_BAR) -
                                   6 * sheet->plain.line_height
                             : sheet->width;
    const double width = width_beside >= bar_width ? width_beside : sheet->width;
    advance(sheet, width_beside >= bar_width ? 0 : scale_bar_height);

    for (guint i = 0; i < page->keys->len; i++)
        add_key(sheet, &g_array_index(page->keys, NadirKey, i), width);
    advance(sheet, fmax(top + scale_bar_height - sheet->height, 0) + 2);
}

static const char *describe_credit_and_crs(const NadirPage *page)
{
    const char *credit = nadir_describe_credit(page);
    const char *crs = nadir_grid_crs(page->grid);
    if (crs == NULL || !g_str_has_prefix(crs, "EPSG:"))
        return credit;
    if (*credit == '\0')
        return crs;
    const char *separator = g_str_has_suffix(credit, ".") ? " " : ". ";
    return nadir_arena_printf(page->arena, "%s%s%s", credit, separator, crs);
}

static void add_maps(Sheet *sheet)
{
    const NadirPage *page = sheet->page;
    if (page->map_count == 1)
        add_text(sheet, &sheet->plain, nadir_describe_source(page, page->maps->subject->frame),
                 sheet->width);
    for (int first = 0; first < page->map_count; first += page->columns)
        add_row_of_maps(sheet, first);
    add_keys(sheet);
    add_text(sheet, &sheet->small, describe_credit_and_crs(page), sheet->width);
}

static void add_plot(Sheet *sheet)
{
    const NadirPage *page = sheet->page;
    const NadirPlotFrame frame = {
        .width = sheet->width, .height = page->map_height, .pointer_x = NAN};
    if (!page->options->hides_legend)
        add_text(sheet, &sheet->bold, page->options->legend_title, sheet->width);
    nadir_plot_draw(&sheet->plain, &page->plot, frame);
    advance(sheet, frame.height + 2);
    add_text(sheet, &sheet->small, page->options->credit, sheet->width);
}

/* On a page of a given height the maps may be narrow. All then stands in the middle. */
static double width_of_contents(const NadirPage *page)
{
    const double min_text_width = 280;
    if (page->request->plot != NULL || page->options->height_mm == 0)
        return inner_width(page);
    return fmin(fmax(width_of_maps(page), min_text_width), inner_width(page));
}

double nadir_page_draw(const NadirPage *page, cairo_t *cairo, GString *svg)
{
    const double margin = margin_of(page);
    g_auto(NadirPen) plain = nadir_pen_for_paper(cairo, text_size, FALSE, svg);
    g_auto(NadirPen) bold = nadir_pen_for_paper(cairo, text_size, TRUE, svg);
    g_auto(NadirPen) large = nadir_pen_for_paper(cairo, text_size + 3, TRUE, svg);
    g_auto(NadirPen) small = nadir_pen_for_paper(cairo, text_size - 1, FALSE, svg);
    Sheet sheet = {.page = page,
                   .plain = plain,
                   .bold = bold,
                   .small = small,
                   .width = width_of_contents(page)};
    cairo_translate(cairo, (page->width + label_room_of(page) - sheet.width) / 2, margin);
    add_text(&sheet, &large, page->options->title, sheet.width);
    if (page->request->plot != NULL)
        add_plot(&sheet);
    else
        add_maps(&sheet);
    return sheet.height + 2 * margin;
}

static double measure_height(const NadirPage *page)
{
    cairo_surface_t *empty = cairo_image_surface_create(CAIRO_FORMAT_RGB24, 0, 0);
    cairo_t *cairo = cairo_create(empty);
    const double height = nadir_page_draw(page, cairo, NULL);
    cairo_destroy(cairo);
    cairo_surface_destroy(empty);
    return height;
}

/* Texts wrap anew beside smaller maps, so it may take several rounds. */
static gboolean shrink_to_height(NadirPage *page, GError **error)
{
    const double min_height = 30;
    const double min_step = 0.5;
    const int rows =
        page->request->plot != NULL ? 1 : nadir_divide_up(page->map_count, page->columns);
    double excess = measure_height(page) - page->height;
    while (excess > 0) {
        const double height = page->map_height - fmax(excess / rows, min_step);
        if (height < min_height)
            return nadir_fail(error, NADIR_ERROR_USAGE,
                              _("The figure does not fit a page of that height. Choose a higher "
                                "page, or a shorter legend."));
        page->map_width *= height / page->map_height;
        page->map_height = height;
        excess = measure_height(page) - page->height;
    }
    return TRUE;
}

gboolean nadir_page_fit(NadirPage *page, GError **error)
{
    page->height = page->options->height_mm * NADIR_POINTS_PER_MM;
    if (page->request->plot != NULL)
        page->map_height = page->height > 0 ? fmin(page->height, inner_width(page))
                                            : fmax(0.56 * inner_width(page), 130);
    if (page->height > 0)
        return shrink_to_height(page, error);
    page->height = ceil(measure_height(page));
    return TRUE;
}
