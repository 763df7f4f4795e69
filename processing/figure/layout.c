/* Where the parts of a page go: the title, the maps, and under them the keys and the credit. */
#include "base/error.h"
#include "figure/labels.h"
#include "figure/legend.h"
#include "figure/page-private.h"
#include "figure/plot.h"
#include "raster/ground.h"

/* In points. */
static const double margin = 5;
static const double label_room = 13; /* for the coordinates beside a map */
static const double gap = 9;         /* between maps */
static const double text_size = 8;
static const double bar_width = 200; /* of a colour bar */

/* The page as it is filled from the top. Each part moves cairo's origin down and adds to `height`.
 */
typedef struct {
    const NadirPage *page;
    NadirPen plain, bold, small;
    double width, height;
} Sheet;

static double inner_width(const NadirPage *page)
{
    return page->request->width_mm * NADIR_POINTS_PER_MM - 2 * margin;
}

/* Pixels are as wide and as high as on the ground. A tall map is narrower than its column. */
void nadir_page_lay_out(NadirPage *page)
{
    const double min_map_width = 110;
    const double max_aspect = 1.5;
    const NadirRect area = page->area;
    double pixel_metres[2];
    const gboolean is_georeferenced = nadir_ground_pixel_sides(
        page->grid, (NadirPosition){area.x + area.width / 2.0, area.y + area.height / 2.0},
        pixel_metres);
    const double aspect =
        (is_georeferenced ? pixel_metres[1] / pixel_metres[0] : 1) * area.height / area.width;
    const double room = inner_width(page) - label_room - 3;
    page->metres_across = is_georeferenced ? pixel_metres[0] * area.width : NAN;
    const int wanted_columns = page->map_count == 4 ? 2 : MIN(page->map_count, 3);
    const int max_columns = MAX((int)(room / min_map_width), 1);
    page->columns = CLAMP(wanted_columns, 1, max_columns);
    page->map_width = (room - gap * (page->columns - 1)) / page->columns;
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
    advance(sheet, page->map_height + label_room + 3);
}

static const char *describe_colours(const NadirPage *page, const NadirImage *image)
{
    g_autofree char *red = nadir_band_title(&image->bands[0]);
    g_autofree char *green = nadir_band_title(&image->bands[1]);
    g_autofree char *blue = nadir_band_title(&image->bands[2]);
    if (image->bands[0].role == NADIR_ROLE_RED && image->bands[1].role == NADIR_ROLE_GREEN &&
        image->bands[2].role == NADIR_ROLE_BLUE)
        return _("Natural colour");
    return nadir_arena_printf(page->arena, _("Red: %s. Green: %s. Blue: %s."), red, green, blue);
}

/* With the letters of the maps that it is for. */
static const char *key_heading(const NadirPage *page, const NadirMapLayer *layer, const char *title)
{
    g_autoptr(GString) letters = g_string_new(NULL);
    for (int i = 0; page->map_count > 1 && i < page->map_count; i++)
        if (page->maps[i].subject == layer ||
            nadir_map_layers_are_alike(page->maps[i].subject, layer))
            g_string_append_printf(letters, "%s%c", letters->len > 0 ? ", " : "", 'a' + i);
    return letters->len > 0 ? nadir_arena_printf(page->arena, "(%s) %s", letters->str, title)
                            : title;
}

static void add_key(Sheet *sheet, const NadirMapLayer *layer, double width)
{
    const NadirPage *page = sheet->page;
    if (layer->legend != NULL) {
        if (page->layers->len > 1)
            add_text(sheet, &sheet->bold, key_heading(page, layer, layer->frame->layer->name),
                     width);
        advance(sheet, nadir_draw_classes(&sheet->plain, layer->legend, width));
    } else if (layer->imagery->band_count == 1) {
        g_autofree char *heading = nadir_band_heading(layer->imagery->bands);
        add_text(sheet, &sheet->bold, key_heading(page, layer, heading), width);
        advance(sheet, nadir_draw_colour_bar(&sheet->plain, &layer->paint, fmin(width, bar_width)));
    } else {
        add_text(sheet, &sheet->plain,
                 key_heading(page, layer, describe_colours(page, layer->imagery)), width);
    }
    advance(sheet, 3);
}

static void add_outline_keys(Sheet *sheet, double width)
{
    const NadirPen *pen = &sheet->plain;
    for (guint i = 0; i < sheet->page->outlines->len; i++) {
        cairo_rectangle(pen->cairo, 0, 0.1 * pen->line_height, 1.1 * pen->line_height,
                        0.8 * pen->line_height);
        nadir_stroke_outline(pen->cairo, i);
        nadir_set_rgb(pen->cairo, pen->text_rgb, 1);
        const char *name = g_array_index(sheet->page->outlines, NadirOutlines, i).name;
        const double indent = 1.5 * pen->line_height;
        const double height = nadir_pen_write_wrapped(pen, name, indent, 0, width - indent);
        advance(sheet, 1.5 + height);
    }
}

static gboolean shows_no_data(const NadirPage *page)
{
    for (int i = 0; i < page->map_count; i++) {
        const NadirMap *map = &page->maps[i];
        if (map->layers[0]->has_gaps || (map->subject->covers_gaps && map->subject->has_gaps))
            return TRUE;
    }
    return FALSE;
}

/* The scale bar and the arrow stand beside the keys if there is room, and else over them. */
static void add_keys(Sheet *sheet)
{
    const NadirPage *page = sheet->page;
    const double maps_width = fmax(page->columns * (page->map_width + gap) - gap,
                                   fmin(sheet->width, NADIR_LONGEST_SCALE_BAR));
    const double scale_bar_height = nadir_draw_scale_and_north(&sheet->plain, page, maps_width);
    const double top = sheet->height;
    const double width_beside =
        scale_bar_height > 0 ? maps_width - fmin(page->map_width / 2, NADIR_LONGEST_SCALE_BAR) -
                                   6 * sheet->plain.line_height
                             : sheet->width;
    const double width = width_beside >= bar_width ? width_beside : sheet->width;
    advance(sheet, width_beside >= bar_width ? 0 : scale_bar_height);

    for (guint i = 0; i < page->layers->len; i++) {
        const NadirMapLayer *layer = page->layers->pdata[i];
        if (layer->has_key && layer->pixels != NULL)
            add_key(sheet, layer, width);
    }
    if (shows_no_data(page)) {
        const NadirClass no_data = {.code = 0, .name = N_("no data"), .rgb = NADIR_NO_DATA_RGB};
        const NadirLegend legend = {.classes = &no_data, .count = 1};
        advance(sheet, nadir_draw_classes(&sheet->plain, &legend, width));
    }
    add_outline_keys(sheet, width);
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
    const NadirPlotFrame frame = {
        .width = sheet->width, .height = fmax(0.56 * sheet->width, 130), .pointer_x = NAN};
    nadir_plot_draw(&sheet->plain, sheet->page->request->plot, frame);
    advance(sheet, frame.height + 2);
    add_text(sheet, &sheet->small, sheet->page->request->credit, sheet->width);
}

double nadir_page_draw(const NadirPage *page, cairo_t *cairo, GString *svg)
{
    const double indent = page->request->plot != NULL ? 0 : label_room;
    g_auto(NadirPen) plain = nadir_pen_for_paper(cairo, text_size, FALSE, svg);
    g_auto(NadirPen) bold = nadir_pen_for_paper(cairo, text_size, TRUE, svg);
    g_auto(NadirPen) large = nadir_pen_for_paper(cairo, text_size + 3, TRUE, svg);
    g_auto(NadirPen) small = nadir_pen_for_paper(cairo, text_size - 1, FALSE, svg);
    Sheet sheet = {.page = page,
                   .plain = plain,
                   .bold = bold,
                   .small = small,
                   .width = inner_width(page) - indent};
    cairo_translate(cairo, margin + indent, margin);
    add_text(&sheet, &large, page->request->title, sheet.width);
    if (page->request->plot != NULL)
        add_plot(&sheet);
    else
        add_maps(&sheet);
    return sheet.height + 2 * margin;
}
