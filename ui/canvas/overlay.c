#include "ui/canvas/overlay.h"

cairo_t *nadir_overlay_cairo(NadirOverlay *overlay)
{
    if (overlay->cairo == NULL)
        overlay->cairo = gtk_snapshot_append_cairo(
            overlay->snapshot, &GRAPHENE_RECT_INIT(0, 0, overlay->width, overlay->height));
    return overlay->cairo;
}

NadirPosition nadir_overlay_from_scene(const NadirOverlay *overlay, NadirPosition vertex)
{
    const double max_coordinate = 1e6; /* cairo's fixed-point numbers overflow not far beyond */
    NadirPosition at = nadir_canvas_from_scene(overlay->canvas, vertex.x, vertex.y);
    return (NadirPosition){CLAMP(at.x, -max_coordinate, max_coordinate),
                           CLAMP(at.y, -max_coordinate, max_coordinate)};
}

void nadir_stroke_with_halo(cairo_t *cairo, guint32 rgb, double width)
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

void nadir_overlay_caption(NadirOverlay *overlay, const char *text, double x, double y,
                           double x_align, double y_align)
{
    const double height = 18;
    const double width = nadir_text_width(overlay->widget, text);
    x -= x_align * width;
    y += (0.5 - y_align) * height;
    cairo_new_sub_path(nadir_overlay_cairo(overlay));
    cairo_arc(overlay->cairo, x + 2, y, height / 2, G_PI_2, -G_PI_2);
    cairo_arc(overlay->cairo, x + width - 2, y, height / 2, -G_PI_2, G_PI_2);
    nadir_set_rgb(overlay->cairo, NADIR_BLACK, 0.7);
    cairo_fill(overlay->cairo);
    nadir_set_rgb(overlay->cairo, NADIR_WHITE, 1);
    nadir_draw_text(overlay->cairo, overlay->widget, text, x, y, 0, 0.5);
}
