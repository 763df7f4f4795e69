#include "ui/canvas/canvas-basemap.h"

#include "base/hash.h"
#include "raster/transformer.h"
#include "ui/canvas/canvas-private.h"

static const NadirGrid *grid_of(NadirCanvas *self)
{
    return &nadir_workspace_frame(self->workspace)->result->output->grid;
}

static gboolean to_degrees(GtkWidget *widget, NadirPosition *points, size_t count)
{
    NadirCanvas *self = NADIR_CANVAS(widget);
    for (size_t i = 0; i < count; i++)
        points[i] = nadir_canvas_to_scene(self, points[i]);
    return nadir_grid_to_degrees(grid_of(self), points, count);
}

static GdkTexture *render_basemap(NadirCanvas *self, int width, int height)
{
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width, height);
    cairo_t *cairo = cairo_create(surface);
    nadir_basemap_draw(self->basemap, cairo, GTK_WIDGET(self), to_degrees);
    cairo_destroy(cairo);
    cairo_surface_flush(surface);
    const size_t stride = cairo_image_surface_get_stride(surface);
    g_autoptr(GBytes) pixels =
        g_bytes_new_with_free_func(cairo_image_surface_get_data(surface), stride * height,
                                   (GDestroyNotify)cairo_surface_destroy, surface);
    return gdk_memory_texture_new(width, height, GDK_MEMORY_DEFAULT, pixels, stride);
}

/* The picture is kept, so that a slider does not draw it again. */
void nadir_canvas_draw_basemap(NadirCanvas *self, GtkSnapshot *snapshot)
{
    const int width = gtk_widget_get_width(GTK_WIDGET(self));
    const int height = gtk_widget_get_height(GTK_WIDGET(self));
    if (!nadir_basemap_is_on(self->basemap) || nadir_workspace_frame(self->workspace) == NULL ||
        width == 0 || height == 0)
        return;
    const double view[] = {self->viewport.centre.x, self->viewport.centre.y, self->viewport.zoom,
                           width, height};
    const guint64 key = nadir_hash_bytes(nadir_grid_key(grid_of(self)), view, sizeof view);
    if (self->basemap_picture == NULL || key != self->basemap_key) {
        g_clear_object(&self->basemap_picture);
        self->basemap_picture = render_basemap(self, width, height);
        self->basemap_key = key;
    }
    gtk_snapshot_append_texture(snapshot, self->basemap_picture,
                                &GRAPHENE_RECT_INIT(0, 0, width, height));
}

static void follow_basemap(NadirCanvas *self)
{
    g_clear_object(&self->basemap_picture);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

void nadir_canvas_set_basemap(NadirCanvas *canvas, NadirBasemap *basemap)
{
    canvas->basemap = g_object_ref(basemap);
    nadir_connect(basemap, "changed", follow_basemap, canvas);
}
