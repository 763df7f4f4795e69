/* The ruler, which measures a distance and the area that it encloses. */
#include "raster/geodesic.h"
#include "ui/canvas/overlay.h"

static const guint32 ruler_colour = 0xffa348;

char *nadir_format_length(double length, gboolean is_in_pixels)
{
    if (is_in_pixels)
        return g_strdup_printf(_("%s px"), nadir_readable(length).text);
    if (length >= 1000)
        return g_strdup_printf(_("%s km"), nadir_readable(length / 1000).text);
    return g_strdup_printf(_("%s m"), nadir_readable(length).text);
}

static char *format_area(double area, gboolean is_in_pixels)
{
    const double hectare = 1e4;
    const double km2 = 1e6;
    if (is_in_pixels)
        return g_strdup_printf(_("%s px"), nadir_readable(area).text);
    if (area >= 10 * km2)
        return g_strdup_printf(_("%s km²"), nadir_readable(area / km2).text);
    if (area >= hectare)
        return g_strdup_printf(_("%s ha"), nadir_readable(area / hectare).text);
    return g_strdup_printf(_("%s m²"), nadir_readable(area).text);
}

/* Until the ruler is finished, its last vertex is at the cursor. */
static GArray *list_vertices(NadirCanvas *self)
{
    GArray *vertices = g_array_copy(self->outline);
    const NadirPosition cursor = nadir_canvas_to_scene(self, nadir_canvas_cursor(self));
    const NadirPosition last = g_array_index(vertices, NadirPosition, vertices->len - 1);
    gboolean has_moved = cursor.x != last.x || cursor.y != last.y;
    if (!self->is_ruler_finished && has_moved && (self->has_pointer || self->uses_keys))
        g_array_append_val(vertices, cursor);
    return vertices;
}

char *nadir_canvas_describe_measurement(NadirCanvas *canvas)
{
    if (canvas->tool != NADIR_TOOL_MEASURE || canvas->outline->len == 0)
        return NULL;
    g_autoptr(GArray) vertices = list_vertices(canvas);
    const NadirPathSize size =
        nadir_path_measure(&nadir_workspace_frame(canvas->workspace)->result->output->grid,
                           (const NadirPosition *)vertices->data, (int)vertices->len);
    if (isnan(size.length))
        return g_strdup(_("A vertex lies off the earth."));
    g_autofree char *length = nadir_format_length(size.length, size.is_in_pixels);
    if (vertices->len < 3 || isnan(size.area))
        return g_strdup_printf(_("Length: %s"), length);
    g_autofree char *area = format_area(size.area, size.is_in_pixels);
    return g_strdup_printf(_("Length: %s; area: %s"), length, area);
}

static NadirPosition vertex_on_overlay(const NadirOverlay *overlay, const GArray *vertices,
                                       guint index)
{
    return nadir_overlay_from_scene(overlay, g_array_index(vertices, NadirPosition, index));
}

void nadir_overlay_draw_ruler(NadirOverlay *overlay)
{
    g_autoptr(GArray) vertices = list_vertices(overlay->canvas);
    cairo_t *cairo = nadir_overlay_cairo(overlay);
    for (guint i = 0; i < vertices->len; i++) {
        NadirPosition at = vertex_on_overlay(overlay, vertices, i);
        cairo_line_to(cairo, at.x, at.y);
    }
    nadir_set_rgb(cairo, ruler_colour, 0.25);
    cairo_fill_preserve(cairo);
    for (guint i = 0; i < vertices->len; i++) {
        NadirPosition at = vertex_on_overlay(overlay, vertices, i);
        cairo_new_sub_path(cairo);
        cairo_arc(cairo, at.x, at.y, 2.5, 0, 2 * G_PI);
    }
    nadir_stroke_with_halo(cairo, ruler_colour, 2);
}
