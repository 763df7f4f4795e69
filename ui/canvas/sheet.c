#include "ui/canvas/sheet.h"

cairo_t *nadir_sheet_pen(NadirSheet *sheet)
{
    if (sheet->cairo == NULL)
        sheet->cairo = gtk_snapshot_append_cairo(
            sheet->snapshot, &GRAPHENE_RECT_INIT(0, 0, sheet->width, sheet->height));
    return sheet->cairo;
}

void nadir_stroke(cairo_t *cairo, guint32 rgb, double width)
{
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
    cairo_set_line_cap(cairo, CAIRO_LINE_CAP_ROUND);
    nadir_set_rgb(cairo, NADIR_BLACK, 0.6);
    cairo_set_line_width(cairo, width + 2);
    cairo_stroke_preserve(cairo);
    nadir_set_rgb(cairo, rgb, 1);
    cairo_set_line_width(cairo, width);
    cairo_stroke(cairo);
}

void nadir_sheet_caption(NadirSheet *sheet, const char *text, double x, double y, double across,
                         double down)
{
    const double height = 18;
    const double width = nadir_text_width(sheet->widget, text);
    x -= across * width;
    y += (0.5 - down) * height;
    cairo_new_sub_path(nadir_sheet_pen(sheet));
    cairo_arc(sheet->cairo, x + 2, y, height / 2, G_PI_2, -G_PI_2);
    cairo_arc(sheet->cairo, x + width - 2, y, height / 2, -G_PI_2, G_PI_2);
    nadir_set_rgb(sheet->cairo, NADIR_BLACK, 0.7);
    cairo_fill(sheet->cairo);
    nadir_set_rgb(sheet->cairo, NADIR_WHITE, 1);
    nadir_draw_text(sheet->cairo, sheet->widget, text, x, y, 0, 0.5);
}
