/* What the locator's map shows. */
#include "ui/archive/locator-private.h"
#include "ui/controls/drawing.h"

enum {
    MIN_GRATICULE_SPACING = 90, /* pixels */
    AREA_RGB = 0xe66100,
    LAYER_RGB = 0x26a269,
    RESULT_RGB = 0x3584e4,
};

/* Cairo's fixed-point numbers overflow not far beyond the limit. */
static NadirPosition to_point(NadirLocator *self, NadirPosition degrees)
{
    const double limit = 1e6;
    const NadirPosition at = nadir_mercator_from_degrees(degrees);
    double x = (at.x - self->centre.x) * self->world_side + gtk_widget_get_width(self->map) / 2.0;
    double y = (at.y - self->centre.y) * self->world_side + gtk_widget_get_height(self->map) / 2.0;
    return (NadirPosition){CLAMP(x, -limit, limit), CLAMP(y, -limit, limit)};
}

static double unwrap(double longitude, double near)
{
    return near + remainder(longitude - near, 360);
}

static double central_longitude(NadirLocator *self)
{
    return nadir_mercator_to_degrees(self->centre).x;
}

static gboolean to_degrees(GtkWidget *map, NadirPosition *points, size_t count)
{
    NadirLocator *self = NADIR_LOCATOR(gtk_widget_get_ancestor(map, nadir_locator_get_type()));
    for (size_t i = 0; i < count; i++)
        points[i] = nadir_locator_to_degrees(self, points[i]);
    return TRUE;
}

/* A basemap has its own colours, whatever the theme. */
static void set_ink(NadirLocator *self, cairo_t *cairo, double alpha)
{
    if (nadir_basemap_is_on(self->basemap))
        nadir_set_rgb(cairo, 0x303030, alpha);
    else
        nadir_set_widget_colour(cairo, self->map, alpha);
}

static char *format_degrees(double degrees, const char *positive, const char *negative)
{
    const double tolerance = 1e-9;
    if (fabs(remainder(degrees, 180)) < tolerance)
        return g_strdup_printf("%.0f°", fabs(degrees));
    return g_strdup_printf("%.8g° %s", fabs(degrees), degrees > 0 ? positive : negative);
}

static void draw_line(NadirLocator *self, cairo_t *cairo, NadirPosition from, NadirPosition to)
{
    set_ink(self, cairo, 0.2);
    cairo_move_to(cairo, from.x, from.y);
    cairo_line_to(cairo, to.x, to.y);
    cairo_stroke(cairo);
    set_ink(self, cairo, 0.8);
}

static void draw_graticule(NadirLocator *self, cairo_t *cairo, int width, int height)
{
    const double max_round_step = 2.5 * MIN_GRATICULE_SPACING * 360 / self->world_side;
    const double step = max_round_step >= 50 ? 30 : nadir_round_step(max_round_step);
    const NadirPosition low = nadir_locator_to_degrees(self, (NadirPosition){0, height});
    const NadirPosition high = nadir_locator_to_degrees(self, (NadirPosition){width, 0});
    cairo_set_line_width(cairo, 1);
    for (int i = (int)ceil(low.x / step); i * step < high.x; i++) {
        const double x = floor(to_point(self, (NadirPosition){i * step, 0}).x) + 0.5;
        g_autofree char *text =
            format_degrees(remainder(i * step, 360), C_("compass", "E"), C_("compass", "W"));
        draw_line(self, cairo, (NadirPosition){x, 0}, (NadirPosition){x, height});
        nadir_draw_text(cairo, self->map, text, x + 3, 2, 0, 0);
    }
    for (int i = (int)ceil(low.y / step); i * step < high.y; i++) {
        const double y = floor(to_point(self, (NadirPosition){0, i * step}).y) + 0.5;
        g_autofree char *text = format_degrees(i * step, C_("compass", "N"), C_("compass", "S"));
        draw_line(self, cairo, (NadirPosition){0, y}, (NadirPosition){width, y});
        nadir_draw_text(cairo, self->map, text, 3, y - 1, 0, 1);
    }
}

/* It stays visible however small it is. */
static void trace_area(NadirLocator *self, cairo_t *cairo, NadirArea area)
{
    const double min_side = 3;
    if (!nadir_area_is_valid(area))
        return;
    const double half_width = nadir_area_width(area) / 2;
    const double middle = unwrap(area.west + half_width, central_longitude(self));
    const NadirPosition from = to_point(self, (NadirPosition){middle - half_width, area.north});
    const NadirPosition to = to_point(self, (NadirPosition){middle + half_width, area.south});
    cairo_rectangle(cairo, from.x, from.y, fmax(to.x - from.x, min_side),
                    fmax(to.y - from.y, min_side));
}

static void trace_footprint(NadirLocator *self, cairo_t *cairo, const NadirItem *item)
{
    const NadirFeature *footprint = &item->footprint;
    if (footprint->ring_count == 0)
        trace_area(self, cairo, item->area);
    int vertex = 0;
    for (int ring = 0; ring < footprint->ring_count; ring++) {
        double longitude = central_longitude(self);
        cairo_new_sub_path(cairo);
        for (; vertex < footprint->rings[ring].end; vertex++) {
            longitude = unwrap(footprint->vertices[vertex].x, longitude);
            NadirPosition at =
                to_point(self, (NadirPosition){longitude, footprint->vertices[vertex].y});
            cairo_line_to(cairo, at.x, at.y);
        }
        cairo_close_path(cairo);
    }
}

static void fill_and_stroke(cairo_t *cairo, guint32 rgb)
{
    nadir_set_rgb(cairo, rgb, 0.15);
    cairo_fill_preserve(cairo);
    nadir_set_rgb(cairo, rgb, 1);
    cairo_set_line_width(cairo, 2);
    cairo_stroke(cairo);
}

static void draw_results(NadirLocator *self, cairo_t *cairo)
{
    nadir_set_rgb(cairo, RESULT_RGB, 0.6);
    cairo_set_line_width(cairo, 1);
    for (guint i = 0; i < self->results->items->len; i++) {
        trace_footprint(self, cairo, self->results->items->pdata[i]);
        cairo_stroke(cairo);
    }
    if (self->highlighted != NULL) {
        trace_footprint(self, cairo, self->highlighted);
        fill_and_stroke(cairo, RESULT_RGB);
    }
}

static void draw_attribution(NadirLocator *self, cairo_t *cairo, int width, int height)
{
    const int line_height = 18;
    const char *text = nadir_basemap_caption(self->basemap);
    const double left = fmax(width - nadir_text_width(self->map, text) - 8, 0);
    cairo_rectangle(cairo, left, height - line_height, width, line_height);
    nadir_set_rgb(cairo, 0xffffff, 0.8);
    cairo_fill(cairo);
    nadir_set_rgb(cairo, 0, 1);
    nadir_draw_text(cairo, self->map, text, left + 4, height - line_height / 2.0, 0, 0.5);
}

void nadir_locator_draw(GtkDrawingArea *map, cairo_t *cairo, int width, int height, gpointer data)
{
    NadirLocator *self = data;
    if (self->world_side == 0)
        return;
    if (nadir_basemap_is_on(self->basemap))
        nadir_basemap_draw(self->basemap, cairo, self->map, to_degrees);
    draw_graticule(self, cairo, width, height);
    for (guint i = 0; i < self->layers->len; i++)
        trace_area(self, cairo, g_array_index(self->layers, NadirArea, i));
    fill_and_stroke(cairo, LAYER_RGB);
    if (self->results != NULL)
        draw_results(self, cairo);
    trace_area(self, cairo, self->area);
    fill_and_stroke(cairo, AREA_RGB);
    if (nadir_basemap_is_on(self->basemap))
        draw_attribution(self, cairo, width, height);
}
