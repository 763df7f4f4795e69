#include "raster/transformer.h"
#include "ui/canvas/canvas-basemap.h"
#include "ui/canvas/canvas-private.h"

#include <epoxy/gl.h>

enum {
    ZOOM_MILLISECONDS = 160
};

G_DEFINE_FINAL_TYPE(NadirCanvas, nadir_canvas, GTK_TYPE_GL_AREA)

NadirPosition nadir_canvas_to_scene(NadirCanvas *self, NadirPosition point)
{
    int scale = gtk_widget_get_scale_factor(GTK_WIDGET(self));
    return nadir_viewport_to_scene(&self->viewport,
                                   (NadirPosition){point.x * scale, point.y * scale});
}

NadirPosition nadir_canvas_from_scene(NadirCanvas *self, double x, double y)
{
    int scale = gtk_widget_get_scale_factor(GTK_WIDGET(self));
    NadirPosition point = nadir_viewport_to_screen(&self->viewport, (NadirPosition){x, y});
    return (NadirPosition){point.x / scale, point.y / scale};
}

static NadirPosition middle(NadirCanvas *self)
{
    return (NadirPosition){gtk_widget_get_width(GTK_WIDGET(self)) / 2.0,
                           gtk_widget_get_height(GTK_WIDGET(self)) / 2.0};
}

NadirPosition nadir_canvas_cursor(NadirCanvas *self)
{
    return self->uses_keys ? middle(self) : self->pointer;
}

static void ask_for_tiles(NadirCanvas *self)
{
    gboolean shares_device = FALSE;
    const NadirDevice *device =
        nadir_engine_device(nadir_document_engine(self->workspace->document));
    if (device != NULL && self->renderer != NULL) {
        gtk_gl_area_make_current(GTK_GL_AREA(self));
        shares_device = nadir_renderer_shares(self->renderer, device);
    }
    if (self->viewport.scene_width > 0 && self->renderer != NULL)
        nadir_presenter_set_viewport(self->workspace->presenter, &self->viewport, shares_device);
}

void nadir_canvas_moved(NadirCanvas *self)
{
    ask_for_tiles(self);
    gtk_gl_area_queue_render(GTK_GL_AREA(self));
    nadir_model_changed(self);
}

static void draw_render_pass(NadirCanvas *self, const NadirTiling *tiling,
                             NadirRenderPass render_pass, double opacity, int left, int right)
{
    const NadirTileLabel *label =
        nadir_presenter_label(self->workspace->presenter, tiling, render_pass);
    if (label == NULL || left >= right)
        return;
    NadirViewport viewport = nadir_tiling_viewport(tiling, &self->viewport);
    nadir_renderer_draw(self->renderer, tiling->store, &viewport, label, opacity, left, right);
}

static void draw_layer(NadirCanvas *self, const NadirTiling *tiling)
{
    NadirDisplay *display = self->workspace->display;
    const NadirLayer *layer =
        nadir_project_layer(nadir_document_project(self->workspace->document), tiling->layer);
    const NadirColouring *colouring = nadir_display_colouring(display, tiling->layer);
    if (layer == NULL || colouring == NULL)
        return;
    NadirDisplayOptions options = nadir_display_options(display);
    int width = self->viewport.width;
    int divider = 0;
    if (options.shows_original)
        divider = width;
    else if (options.swipes)
        divider = (int)(options.divider * width);

    int left = divider;
    int right = width;
    double opacity = layer->opacity;
    if (nadir_display_swipes_layers(display) && !options.shows_original) {
        gboolean is_left = layer->id == options.swipe_layers[0];
        gboolean is_right = layer->id == options.swipe_layers[1];
        /* Any other layer is the change between the halves, and lies over both. */
        if (is_left || !is_right)
            left = 0;
        if (is_left && !is_right)
            right = divider;
        if (is_left || is_right)
            opacity = 1;
    }
    draw_render_pass(self, tiling, NADIR_RENDER_PASS_IMAGERY, opacity, left, right);
    draw_render_pass(self, tiling, NADIR_RENDER_PASS_CLASSES, opacity * colouring->class_opacity,
                     left, right);
    draw_render_pass(self, tiling, NADIR_RENDER_PASS_ORIGINAL, 1, 0, divider);
}

static gboolean render(GtkGLArea *area, GdkGLContext *context)
{
    NadirCanvas *self = NADIR_CANVAS(area);
    const GPtrArray *tilings = nadir_presenter_tilings(self->workspace->presenter);
    nadir_renderer_begin(self->renderer,
                         nadir_presenter_spare_textures(self->workspace->presenter));
    for (guint i = 0; i < tilings->len; i++)
        draw_layer(self, tilings->pdata[i]);
    return TRUE;
}

/* GTK 4.8 would insist on desktop OpenGL, where OpenGL ES does as well. */
static GdkGLContext *create_context(GtkGLArea *area)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GdkGLContext) context = gdk_surface_create_gl_context(
        gtk_native_get_surface(gtk_widget_get_native(GTK_WIDGET(area))), &error);
    if (context != NULL && gdk_gl_context_realize(context, &error))
        return g_steal_pointer(&context);
    gtk_gl_area_set_error(area, error);
    return NULL;
}

static void realize(GtkWidget *widget)
{
    GtkGLArea *area = GTK_GL_AREA(widget);
    GTK_WIDGET_CLASS(nadir_canvas_parent_class)->realize(widget);
    gtk_gl_area_make_current(area);
    g_autoptr(GError) cause =
        gtk_gl_area_get_error(area) != NULL ? g_error_copy(gtk_gl_area_get_error(area)) : NULL;
    if (cause == NULL)
        NADIR_CANVAS(widget)->renderer = nadir_renderer_new(&cause);
    if (cause == NULL)
        return;
    g_autoptr(GError) error = g_error_new(
        NADIR_ERROR, NADIR_ERROR_DEVICE,
        _("Showing a scene needs OpenGL 3.2 or OpenGL ES 3.0. Install a graphics driver, or Mesa's "
          "software renderer. Exports and nadir-cli work without it.\n\n%s"),
        cause->message);
    gtk_gl_area_set_error(area, error);
}

static void unrealize(GtkWidget *widget)
{
    NadirCanvas *self = NADIR_CANVAS(widget);
    g_clear_pointer(&self->last_picture, gsk_render_node_unref);
    if (self->renderer != NULL) {
        gtk_gl_area_make_current(GTK_GL_AREA(self));
        nadir_presenter_drop_tiles(self->workspace->presenter);
        nadir_renderer_free(g_steal_pointer(&self->renderer),
                            nadir_presenter_spare_textures(self->workspace->presenter));
    }
    GTK_WIDGET_CLASS(nadir_canvas_parent_class)->unrealize(widget);
}

static void size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
    NadirCanvas *self = NADIR_CANVAS(widget);
    GTK_WIDGET_CLASS(nadir_canvas_parent_class)->size_allocate(widget, width, height, baseline);
    int scale = gtk_widget_get_scale_factor(widget);
    if (width * scale == self->viewport.width && height * scale == self->viewport.height)
        return;
    if (self->is_held)
        self->viewport.centre.y +=
            (height * scale - self->viewport.height) / (2 * self->viewport.zoom);
    self->viewport.width = width * scale;
    self->viewport.height = height * scale;
    if (self->is_fitted && !self->is_held)
        nadir_viewport_fit(&self->viewport);
    self->is_held = FALSE;
    ask_for_tiles(self);
    gtk_gl_area_queue_render(GTK_GL_AREA(self));
}

/* Draws the last complete picture where its ground now lies. */
static void append_last_picture(NadirCanvas *self, GtkSnapshot *snapshot)
{
    const NadirPosition corner = nadir_viewport_to_scene(&self->last_viewport, (NadirPosition){0});
    const NadirPosition at = nadir_canvas_from_scene(self, corner.x, corner.y);
    const float scale = (float)(self->viewport.zoom / self->last_viewport.zoom);
    gtk_snapshot_save(snapshot);
    gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT(at.x, at.y));
    gtk_snapshot_scale(snapshot, scale, scale);
    gtk_snapshot_append_node(snapshot, self->last_picture);
    gtk_snapshot_restore(snapshot);
}

/* The frame buffer that has just been drawn, as an image for Cairo. */
static void append_pixels(GtkWidget *widget, GtkSnapshot *snapshot)
{
    const int width = gtk_widget_get_width(widget);
    const int height = gtk_widget_get_height(widget);
    const int scale = gtk_widget_get_scale_factor(widget);
    cairo_surface_t *image =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width * scale, height * scale);
    glReadPixels(0, 0, cairo_image_surface_get_width(image), cairo_image_surface_get_height(image),
                 GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV, cairo_image_surface_get_data(image));
    cairo_surface_mark_dirty(image);
    cairo_surface_set_device_scale(image, scale, scale);

    cairo_t *cr = gtk_snapshot_append_cairo(snapshot, &GRAPHENE_RECT_INIT(0, 0, width, height));
    /* OpenGL's rows go upwards. */
    cairo_translate(cr, 0, height);
    cairo_scale(cr, 1, -1);
    cairo_set_source_surface(cr, image, 0, 0);
    cairo_paint(cr);
    cairo_destroy(cr);
    cairo_surface_destroy(image);
}

/* May give NULL. */
static GskRenderNode *draw_tiles(GtkWidget *widget)
{
    GtkSnapshot *tiles = gtk_snapshot_new();
    GTK_WIDGET_CLASS(nadir_canvas_parent_class)->snapshot(widget, tiles);
    g_autoptr(GskRenderNode) picture = gtk_snapshot_free_to_node(tiles);
    const gboolean is_cairo =
        GSK_IS_CAIRO_RENDERER(gtk_native_get_renderer(gtk_widget_get_native(widget)));
    if (picture == NULL || !is_cairo || !epoxy_is_desktop_gl())
        return g_steal_pointer(&picture);

    /* GTK would convert OpenGL's texture for Cairo through floats, every time that it is painted.
     */
    GtkSnapshot *pixels = gtk_snapshot_new();
    append_pixels(widget, pixels);
    return gtk_snapshot_free_to_node(pixels);
}

static void snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    NadirCanvas *self = NADIR_CANVAS(widget);
    if (self->renderer == NULL)
        return;
    nadir_canvas_draw_basemap(self, snapshot);
    if (self->keeps_last_picture && self->last_picture != NULL)
        append_last_picture(self, snapshot);
    g_autoptr(GskRenderNode) picture = draw_tiles(widget);
    if (picture != NULL)
        gtk_snapshot_append_node(snapshot, picture);
    if (nadir_presenter_status(self->workspace->presenter)->is_complete) {
        g_clear_pointer(&self->last_picture, gsk_render_node_unref);
        self->last_picture = g_steal_pointer(&picture);
        self->last_viewport = self->viewport;
    }
    if (nadir_workspace_frame(self->workspace) != NULL)
        nadir_canvas_draw_marks(self, snapshot);
}

static void dispose(GObject *object)
{
    NadirCanvas *self = NADIR_CANVAS(object);
    g_clear_object(&self->zooming);
    g_clear_object(&self->basemap);
    g_clear_object(&self->basemap_picture);
    g_clear_pointer(&self->outline, g_array_unref);
    g_clear_pointer(&self->cached_pictures, g_ptr_array_unref);
    if (self->frame != NULL)
        nadir_arena_unref(g_steal_pointer(&self->frame)->arena);
    G_OBJECT_CLASS(nadir_canvas_parent_class)->dispose(object);
}

static void nadir_canvas_class_init(NadirCanvasClass *class)
{
    nadir_model_class_init(class, NULL);
    G_OBJECT_CLASS(class)->dispose = dispose;
    GTK_WIDGET_CLASS(class)->realize = realize;
    GTK_WIDGET_CLASS(class)->unrealize = unrealize;
    GTK_WIDGET_CLASS(class)->size_allocate = size_allocate;
    GTK_WIDGET_CLASS(class)->snapshot = snapshot;
    GTK_GL_AREA_CLASS(class)->create_context = create_context;
    GTK_GL_AREA_CLASS(class)->render = render;
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_IMG);
}

static void step_zoom(double octaves, gpointer data)
{
    NadirCanvas *self = data;
    int scale = gtk_widget_get_scale_factor(GTK_WIDGET(self));
    nadir_viewport_zoom_at(
        &self->viewport, exp2(octaves),
        (NadirPosition){self->zoom_anchor.x * scale, self->zoom_anchor.y * scale});
    nadir_canvas_moved(self);
}

static void nadir_canvas_init(NadirCanvas *self)
{
    self->viewport.zoom = 1;
    self->outline = g_array_new(FALSE, FALSE, sizeof(NadirPosition));
    self->zooming =
        adw_timed_animation_new(GTK_WIDGET(self), 0, 0, ZOOM_MILLISECONDS,
                                adw_callback_animation_target_new(step_zoom, self, NULL));
    nadir_set_accessible_name(GTK_WIDGET(self), _("Scene"));
    nadir_canvas_add_input(self);
}

static void stop_zooming(NadirCanvas *self)
{
    if (nadir_canvas_is_zooming(self))
        adw_animation_pause(self->zooming);
}

/* Moves the viewport to the same ground on another grid. Returns FALSE if that lies outside. */
static gboolean reproject_viewport(NadirViewport *viewport, const NadirGrid *from,
                                   const NadirGrid *to)
{
    NadirGridMap map;
    NadirPosition at[] = {viewport->centre, {viewport->centre.x + 1, viewport->centre.y}};
    if (nadir_grid_matches(from, to))
        return TRUE;
    if (!nadir_grid_map_init(&map, from, to, NULL))
        return FALSE;
    nadir_grid_map_apply(&map, at, 2);
    double zoom = viewport->zoom / hypot(at[1].x - at[0].x, at[1].y - at[0].y);
    if (!(zoom > 0) || !isfinite(zoom + at[0].x + at[0].y))
        return FALSE;
    viewport->centre = at[0];
    viewport->zoom = zoom;
    return !nadir_rect_is_empty(nadir_viewport_visible(viewport, 0));
}

static void reproject_last_picture(NadirCanvas *self, const NadirGrid *from, const NadirGrid *to)
{
    self->last_viewport.scene_width = to->width;
    self->last_viewport.scene_height = to->height;
    if (self->last_picture != NULL && !reproject_viewport(&self->last_viewport, from, to))
        g_clear_pointer(&self->last_picture, gsk_render_node_unref);
}

/* The view stays where it is when another layer is selected, or a step changes the grid under a
 * close view. It fits a new scene. */
static void follow_document(NadirCanvas *self, NadirChange change)
{
    const NadirFrame *old = self->frame;
    const NadirFrame *frame = nadir_workspace_frame(self->workspace);
    self->frame = frame;
    g_autoptr(NadirArena) old_arena = old != NULL ? old->arena : NULL;
    nadir_arena_ref(frame->arena);
    if (self->drag == DRAG_CORNER)
        self->drag = DRAG_VIEW;
    /* Old tiles serve a drag, but an edit may change their grid, their kind or their layer. */
    if (change != NADIR_CHANGE_DRAG)
        self->keeps_last_picture = TRUE;
    if (change != NADIR_CHANGE_SCENE)
        return;
    const NadirGrid *grid = &frame->result->output->grid;
    if (old != NULL)
        reproject_last_picture(self, &old->result->output->grid, grid);
    self->viewport.scene_width = grid->width;
    self->viewport.scene_height = grid->height;
    self->viewport.extent = (NadirRect){0};
    nadir_canvas_set_tool(self, NADIR_TOOL_PAN);
    gboolean is_same_layer = old != NULL && old->layer->id == frame->layer->id;
    gboolean must_refit = is_same_layer && (self->is_fitted || nadir_layer_scene(old->layer) !=
                                                                   nadir_layer_scene(frame->layer));
    if (old == NULL || must_refit ||
        !reproject_viewport(&self->viewport, &old->result->output->grid, grid)) {
        nadir_canvas_fit(self);
        return;
    }
    stop_zooming(self);
    self->is_fitted = self->is_fitted && nadir_grid_matches(&old->result->output->grid, grid);
    nadir_canvas_moved(self);
}

static void follow_presenter(NadirCanvas *self)
{
    self->viewport.extent = nadir_presenter_extent(self->workspace->presenter);
    ask_for_tiles(self);
    const NadirPresenterStatus *status = nadir_presenter_status(self->workspace->presenter);
    gboolean drops_last_picture =
        self->keeps_last_picture && (status->is_complete || status->error != NULL);
    if (drops_last_picture)
        self->keeps_last_picture = FALSE;
    if (status->needs_redraw || drops_last_picture)
        gtk_gl_area_queue_render(GTK_GL_AREA(self));
}

/* A redraw is slow where OpenGL runs in software, and most steps have no marks. */
static void follow_insights(NadirCanvas *self)
{
    gboolean had_marks = self->has_marks;
    self->has_marks = FALSE;
    for (int i = 0; i <= NADIR_MAX_STEPS; i++) {
        const NadirExplanation *explanation = nadir_insights_get(self->workspace->insights, i);
        self->has_marks |= explanation != NULL && explanation->insight.mark_count > 0;
    }
    if (had_marks || self->has_marks)
        gtk_widget_queue_draw(GTK_WIDGET(self));
}

void nadir_canvas_prepare_display(GdkDisplay *display)
{
    if (g_getenv("GSK_RENDERER") != NULL)
        return;
    g_autoptr(GdkGLContext) context = gdk_display_create_gl_context(display, NULL);
    if (context == NULL || !gdk_gl_context_realize(context, NULL))
        return;
    gdk_gl_context_make_current(context);
    if (nadir_opengl_is_software())
        g_object_set_data(G_OBJECT(display), "gsk-renderer", "cairo");
    gdk_gl_context_clear_current();
}

NadirCanvas *nadir_canvas_new(const NadirWorkspace *workspace)
{
    /* GtkGLArea takes a recycled texture for each redraw, so every one must render. */
    NadirCanvas *self =
        g_object_new(nadir_canvas_get_type(), "auto-render", TRUE, "focusable", TRUE, "hexpand",
                     TRUE, "vexpand", TRUE, "overflow", GTK_OVERFLOW_HIDDEN, NULL);
    self->workspace = workspace;
    gtk_widget_add_css_class(GTK_WIDGET(self), "canvas");
    nadir_connect(workspace->document, "changed", follow_document, self);
    nadir_connect(workspace->presenter, "changed", follow_presenter, self);
    nadir_connect(workspace->insights, "changed", follow_insights, self);
    nadir_connect(workspace->selection, "changed", gtk_widget_queue_draw, self);
    nadir_connect(workspace->choropleths, "changed", gtk_widget_queue_draw, self);
    return self;
}

const char *nadir_canvas_problem(NadirCanvas *canvas)
{
    const GError *error = gtk_gl_area_get_error(GTK_GL_AREA(canvas));
    return error != NULL ? error->message
                         : nadir_presenter_status(canvas->workspace->presenter)->error;
}

const NadirViewport *nadir_canvas_viewport(NadirCanvas *canvas)
{
    return &canvas->viewport;
}

gboolean nadir_canvas_pointed_pixel(NadirCanvas *canvas, NadirPixel *pixel)
{
    NadirPosition point = nadir_canvas_to_scene(canvas, nadir_canvas_cursor(canvas));
    *pixel = (NadirPixel){(int)floor(point.x), (int)floor(point.y)};
    return (canvas->has_pointer || canvas->uses_keys) && point.x >= 0 && point.y >= 0 &&
           point.x < canvas->viewport.scene_width && point.y < canvas->viewport.scene_height;
}

gboolean nadir_canvas_is_zooming(NadirCanvas *canvas)
{
    return adw_animation_get_state(canvas->zooming) == ADW_ANIMATION_PLAYING;
}

void nadir_canvas_fit(NadirCanvas *canvas)
{
    stop_zooming(canvas);
    canvas->is_fitted = TRUE;
    canvas->is_held = FALSE;
    nadir_viewport_fit(&canvas->viewport);
    nadir_canvas_moved(canvas);
}

static void look_at(NadirCanvas *self, NadirPosition centre, double zoom)
{
    stop_zooming(self);
    self->is_fitted = FALSE;
    self->viewport.centre = centre;
    self->viewport.zoom = zoom;
    nadir_canvas_moved(self);
}

void nadir_canvas_reveal(NadirCanvas *canvas, NadirRect area)
{
    const NadirViewport *viewport = &canvas->viewport;
    NadirRect visible = nadir_rect_intersect(nadir_viewport_visible(viewport, 0), area);
    gboolean is_whole = visible.width == area.width && visible.height == area.height;
    gboolean is_large_enough =
        viewport->zoom >= 1 || MAX(area.width, area.height) * viewport->zoom > NADIR_HIT_RADIUS;
    if (nadir_rect_is_empty(area) || (is_whole && is_large_enough))
        return;
    double fitting =
        0.8 * fmin((double)viewport->width / area.width, (double)viewport->height / area.height);
    look_at(canvas, (NadirPosition){area.x + area.width / 2.0, area.y + area.height / 2.0},
            fmin(fitting, fmax(viewport->zoom, 2)));
}

void nadir_canvas_save(NadirCanvas *canvas, NadirViewState *view_state)
{
    view_state->centre = canvas->viewport.centre;
    view_state->zoom = canvas->is_fitted ? 0 : canvas->viewport.zoom;
}

void nadir_canvas_restore(NadirCanvas *canvas, const NadirViewState *view_state)
{
    if (view_state->zoom > 0)
        look_at(
            canvas, view_state->centre,
            fmin(view_state->zoom, nadir_viewport_limit_zoom(&canvas->viewport, view_state->zoom)));
    else
        nadir_canvas_fit(canvas);
}

static void animate_zoom(NadirCanvas *self, double zoom, NadirPosition anchor)
{
    self->is_fitted = FALSE;
    self->zoom_anchor = anchor;
    g_object_set(self->zooming, "value-from", log2(self->viewport.zoom), "value-to",
                 log2(nadir_viewport_limit_zoom(&self->viewport, zoom)), NULL);
    adw_animation_play(self->zooming);
}

void nadir_canvas_zoom_smoothly(NadirCanvas *self, double factor, NadirPosition anchor)
{
    /* Quick steps add up, instead of each starting from where the last one had got to. */
    double target_zoom =
        nadir_canvas_is_zooming(self)
            ? exp2(adw_timed_animation_get_value_to(ADW_TIMED_ANIMATION(self->zooming)))
            : self->viewport.zoom;
    animate_zoom(self, target_zoom * factor, anchor);
}

void nadir_canvas_zoom_to(NadirCanvas *canvas, double zoom)
{
    animate_zoom(canvas, zoom, middle(canvas));
}

void nadir_canvas_zoom_by(NadirCanvas *canvas, double factor)
{
    nadir_canvas_zoom_smoothly(canvas, factor, middle(canvas));
}

void nadir_canvas_go_to(NadirCanvas *canvas, NadirPixel pixel)
{
    stop_zooming(canvas);
    canvas->is_fitted = FALSE;
    canvas->uses_keys = TRUE;
    canvas->viewport.zoom = fmax(canvas->viewport.zoom, 1);
    nadir_viewport_centre_on(&canvas->viewport, (NadirPosition){pixel.x + 0.499, pixel.y + 0.499});
    nadir_canvas_moved(canvas);
}

NadirTool nadir_canvas_tool(NadirCanvas *canvas)
{
    return canvas->tool;
}

void nadir_canvas_set_tool(NadirCanvas *canvas, NadirTool tool)
{
    canvas->tool = tool;
    canvas->is_ruler_finished = FALSE;
    g_array_set_size(canvas->outline, 0);
    gtk_widget_set_cursor_from_name(GTK_WIDGET(canvas),
                                    tool == NADIR_TOOL_PAN ? NULL : "crosshair");
    gtk_widget_queue_draw(GTK_WIDGET(canvas));
    nadir_model_changed(canvas);
}

void nadir_canvas_hold(NadirCanvas *canvas)
{
    canvas->is_held = canvas->has_pointer && !canvas->uses_keys;
}

void nadir_canvas_scroll_to(NadirCanvas *canvas, NadirPixel pixel)
{
    if (canvas->is_fitted) {
        nadir_canvas_fit(canvas);
        return;
    }
    NadirRect visible = nadir_viewport_visible(&canvas->viewport, 0);
    if (nadir_rect_is_empty(nadir_rect_intersect(visible, (NadirRect){pixel.x, pixel.y, 1, 1})))
        look_at(canvas, (NadirPosition){pixel.x + 0.5, pixel.y + 0.5}, canvas->viewport.zoom);
}
