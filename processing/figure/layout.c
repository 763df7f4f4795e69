/* Where the parts of a page go: the title, the maps, and under them the keys and the credit. */
#include "base/error.h"
#include "figure/keys.h"
#include "figure/page-private.h"
#include "figure/plot.h"
#include "figure/wording.h"
#include "raster/ground.h"

static const double margin = 5, label_room = 13, gap = 9, text_size = 8, bar_width = 200;

/* It moves the origin down as it goes. */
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
    const double narrowest = 110, tallest = 1.5;
    const NadirRect area = page->area;
    double metres[2];
    const gboolean is_placed = nadir_ground_steps(
        page->grid, (NadirPosition){area.x + area.width / 2.0, area.y + area.height / 2.0}, metres);
    const double shape = (is_placed ? metres[1] / metres[0] : 1) * area.height / area.width,
                 room = inner_width(page) - label_room - 3;
    page->metres_across = is_placed ? metres[0] * area.width : NAN;
    page->columns = CLAMP(page->map_count == 4 ? 2 : MIN(page->map_count, 3), 1,
                          MAX((int)(room / narrowest), 1));
    page->map_width = (room - gap * (page->columns - 1)) / page->columns;
    page->map_width = fmin(page->map_width, tallest * room / shape);
    page->map_height = page->map_width * shape;
}

static void advance(Sheet *sheet, double height)
{
    cairo_translate(sheet->plain.cairo, 0, height);
    sheet->height += height;
}

static void add_text(Sheet *sheet, const NadirPen *pen, const char *text, double width)
{
    nadir_set_rgb(pen->cairo, pen->ink, 1);
    if (text != NULL && *text != '\0')
        advance(sheet, nadir_pen_write_wrapped(pen, text, 0, 0, width) + 2);
}

static const char *caption_of(const NadirPage *page, int index)
{
    const NadirFrame *frame = page->maps[index].subject->frame;
    const char *source = nadir_describe_source(page, frame), *name = frame->layer->name;
    const gboolean repeats = strstr(source, name) != NULL;
    return nadir_arena_printf(page->arena, "(%c) %s%s%s", 'a' + index, repeats ? "" : name,
                              repeats || *source == '\0' ? "" : ": ", source);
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
    g_autofree char *red = nadir_band_title(&image->bands[0]),
                    *green = nadir_band_title(&image->bands[1]),
                    *blue = nadir_band_title(&image->bands[2]);
    return image->bands[0].role == NADIR_ROLE_RED && image->bands[1].role == NADIR_ROLE_GREEN &&
                   image->bands[2].role == NADIR_ROLE_BLUE
               ? _("Natural colour")
               : nadir_arena_printf(page->arena, _("Red: %s. Green: %s. Blue: %s."), red, green,
                                    blue);
}

/* With the letters of the maps that it is for. */
static const char *head_key(const NadirPage *page, const NadirMapLayer *layer, const char *title)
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
            add_text(sheet, &sheet->bold, head_key(page, layer, layer->frame->layer->name), width);
        advance(sheet, nadir_draw_classes(&sheet->plain, layer->legend, width));
    } else if (layer->imagery->band_count == 1) {
        g_autofree char *heading = nadir_band_heading(layer->imagery->bands);
        add_text(sheet, &sheet->bold, head_key(page, layer, heading), width);
        advance(sheet, nadir_draw_colour_bar(&sheet->plain, &layer->paint, fmin(width, bar_width)));
    } else {
        add_text(sheet, &sheet->plain,
                 head_key(page, layer, describe_colours(page, layer->imagery)), width);
    }
    advance(sheet, 3);
}

static void add_lines(Sheet *sheet, double width)
{
    const NadirPen *pen = &sheet->plain;
    for (guint i = 0; i < sheet->page->outlines->len; i++) {
        cairo_rectangle(pen->cairo, 0, 0.1 * pen->line, 1.1 * pen->line, 0.8 * pen->line);
        nadir_stroke_outline(pen->cairo, i);
        nadir_set_rgb(pen->cairo, pen->ink, 1);
        advance(sheet, 1.5 + nadir_pen_write_wrapped(
                                 pen, g_array_index(sheet->page->outlines, NadirOutlines, i).name,
                                 1.5 * pen->line, 0, width - 1.5 * pen->line));
    }
}

/* The scale bar and the arrow stand beside the keys if there is room, and else over them. */
static void add_keys(Sheet *sheet)
{
    const NadirPage *page = sheet->page;
    const double maps_width = fmax(page->columns * (page->map_width + gap) - gap,
                                   fmin(sheet->width, NADIR_LONGEST_SCALE_BAR));
    const double bearings = nadir_draw_bearings(&sheet->plain, page, maps_width),
                 top = sheet->height;
    const double beside = bearings > 0
                              ? maps_width - fmin(page->map_width / 2, NADIR_LONGEST_SCALE_BAR) -
                                    6 * sheet->plain.line
                              : sheet->width;
    const double width = beside >= bar_width ? beside : sheet->width;
    advance(sheet, beside >= bar_width ? 0 : bearings);
    gboolean has_gaps = FALSE;
    for (guint i = 0; i < page->layers->len; i++) {
        const NadirMapLayer *layer = page->layers->pdata[i];
        if (layer->has_key && layer->pixels != NULL)
            add_key(sheet, layer, width);
    }
    for (int i = 0; i < page->map_count; i++)
        has_gaps |= page->maps[i].layers[0]->has_gaps ||
                    (page->maps[i].subject->covers_gaps && page->maps[i].subject->has_gaps);
    if (has_gaps)
        advance(sheet,
                nadir_draw_classes(
                    &sheet->plain,
                    &(NadirLegend){&(NadirClass){0, N_("no data"), NADIR_NO_DATA_RGB}, 1}, width));
    add_lines(sheet, width);
    advance(sheet, fmax(top + bearings - sheet->height, 0) + 2);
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
    const char *credit = nadir_describe_credit(page), *system = nadir_grid_crs(page->grid);
    if (system != NULL && g_str_has_prefix(system, "EPSG:"))
        credit = nadir_arena_printf(page->arena, "%s%s%s", credit,
                                    *credit == '\0'                 ? ""
                                    : g_str_has_suffix(credit, ".") ? " "
                                                                    : ". ",
                                    system);
    add_text(sheet, &sheet->small, credit, sheet->width);
}

static void add_plot(Sheet *sheet)
{
    const NadirPlotFrame frame = {sheet->width, fmax(0.56 * sheet->width, 130), .pointed = NAN};
    nadir_plot_draw(&sheet->plain, sheet->page->request->plot, frame);
    advance(sheet, frame.height + 2);
    add_text(sheet, &sheet->small, sheet->page->request->credit, sheet->width);
}

double nadir_page_draw(const NadirPage *page, cairo_t *cairo, GString *svg)
{
    const double indent = page->request->plot != NULL ? 0 : label_room;
    g_auto(NadirPen) plain = nadir_pen_for_paper(cairo, text_size, FALSE, svg),
                     bold = nadir_pen_for_paper(cairo, text_size, TRUE, svg),
                     large = nadir_pen_for_paper(cairo, text_size + 3, TRUE, svg),
                     small = nadir_pen_for_paper(cairo, text_size - 1, FALSE, svg);
    Sheet sheet = {page, plain, bold, small, inner_width(page) - indent};
    cairo_translate(cairo, margin + indent, margin);
    add_text(&sheet, &large, page->request->title, sheet.width);
    if (page->request->plot != NULL)
        add_plot(&sheet);
    else
        add_maps(&sheet);
    return sheet.height + 2 * margin;
}
