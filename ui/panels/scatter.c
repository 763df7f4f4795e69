#include "ui/panels/scatter.h"

#include "base/hash.h"
#include "base/number.h"
#include "methods/statistics/quantile.h"
#include "methods/statistics/regression.h"
#include "modules/lasso/lasso-maths.h"
#include "ui/controls/drawing.h"
#include "ui/model/background-task.h"
#include "ui/presets/presets.h"

enum {
    CONTROLS_WIDTH = 250,
    CELLS = 128, /* along a side */
    MAX_SAMPLES = 1 << 18,
    MARGIN = 16, /* for the numbers under the plot and above it */
};

typedef struct {
    NadirSignal signals[3]; /* x, y, and the classes or else y again */
    const NadirLegend *legend;
    double low[2], high[2];
    guint32 pixels[CELLS][CELLS]; /* premultiplied ARGB, for cairo */
} Density;

struct _NadirScatterView {
    GtkBox parent;
    const NadirWorkspace *workspace;
    NadirBackgroundTask *counting;
    GtkWidget *axes[2], *plot;
    guint64 key;
    gboolean is_listing;
    NadirPosition outline[NADIR_MAX_LASSO_CORNERS]; /* as shares of the plot, from its top left */
    int corner_count;
};

G_DEFINE_FINAL_TYPE(NadirScatterView, nadir_scatter_view, GTK_TYPE_BOX)

static void nadir_scatter_view_class_init(NadirScatterViewClass *class)
{
}

static void nadir_scatter_view_init(NadirScatterView *self)
{
    gtk_box_set_spacing(GTK_BOX(self), 18);
}

static void find_range(const float *values, size_t length, double *low, double *high)
{
    g_autofree float *valid = g_new(float, length + 1);
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        if (isfinite(values[i])) {
            valid[count] = values[i];
            count++;
        }
    double first = count > 0 ? nadir_quantile_of(valid, count, 0.001) : 0;
    double last = count > 0 ? nadir_quantile_of(valid, count, 0.99) : 0;
    double margin = last > first ? 0.05 * (last - first) : 1;
    *low = first - margin;
    *high = last + margin;
}

typedef struct {
    double channel_sums[3]; /* blue, green and red */
    double count;
} Cell;

/* `values` holds `length` of each of the three signals. Returns the largest count, or 1. */
static double accumulate_cells(const Density *density, const float *values, size_t length,
                               Cell *cells)
{
    const guint32 unclassified_rgb = 0x607080;
    double max_count = 1;
    for (size_t i = 0; i < length; i++) {
        double x = (values[i] - density->low[0]) / (density->high[0] - density->low[0]);
        double y = (density->high[1] - values[length + i]) / (density->high[1] - density->low[1]);
        if (!(x >= 0 && x < 1 && y >= 0 && y < 1))
            continue;
        float code = values[2 * length + i];
        const NadirClass *class = NULL;
        if (density->legend != NULL && !isnan(code))
            class = nadir_legend_find(density->legend, (int)code);
        guint32 rgb = class != NULL ? class->rgb : unclassified_rgb;
        Cell *cell = &cells[(ptrdiff_t)(y * CELLS) * CELLS + (ptrdiff_t)(x * CELLS)];
        for (int channel = 0; channel < 3; channel++)
            cell->channel_sums[channel] += (rgb >> (8 * channel)) & 255;
        cell->count++;
        max_count = fmax(max_count, cell->count);
    }
    return max_count;
}

/* A cell has the mean colour of its pixels' classes, and is as opaque as the logarithm of their
 * number. */
static guint32 colour_cell(const Cell *cell, double max_count)
{
    if (cell->count == 0)
        return 0;
    double alpha = 0.2 + 0.8 * log(cell->count) / log(max_count + 1);
    guint32 argb = (guint32)(alpha * 255) << 24;
    for (int channel = 0; channel < 3; channel++)
        argb |= (guint32)(alpha * (cell->channel_sums[channel] / cell->count)) << (8 * channel);
    return argb;
}

static gboolean count_cells(gpointer job, NadirRun *run, GError **error)
{
    Density *density = job;
    size_t length;
    g_autofree float *values =
        nadir_sample_evenly(run, density->signals, 3,
                            (NadirSampling){.area = nadir_node_bounds(density->signals->node),
                                            .max_pixels = MAX_SAMPLES,
                                            .side = 16},
                            &length, error);
    if (values == NULL)
        return FALSE;
    for (int axis = 0; axis < 2; axis++)
        find_range(values + axis * length, length, &density->low[axis], &density->high[axis]);
    g_autofree Cell *cells = g_new0(Cell, (size_t)CELLS * CELLS);
    double max_count = accumulate_cells(density, values, length, cells);
    for (int row = 0; row < CELLS; row++)
        for (int column = 0; column < CELLS; column++)
            density->pixels[row][column] = colour_cell(&cells[row * CELLS + column], max_count);
    return TRUE;
}

static void show_cells(gpointer self, gpointer job, const GError *error)
{
    gtk_widget_queue_draw(((NadirScatterView *)self)->plot);
}

static int band_of(NadirScatterView *self, int axis)
{
    const NadirImage *image = nadir_trainer_bands(nadir_workspace_frame(self->workspace));
    guint selected = gtk_drop_down_get_selected(GTK_DROP_DOWN(self->axes[axis]));
    return (int)MIN(selected, (guint)image->band_count - 1);
}

static void list_bands(NadirScatterView *self, const NadirImage *image)
{
    g_auto(GStrv) titles = g_new0(char *, image->band_count + 1);
    for (int i = 0; i < image->band_count; i++)
        titles[i] = nadir_band_title(&image->bands[i]);
    self->is_listing = TRUE;
    for (int axis = 0; axis < 2; axis++) {
        GtkDropDown *list = GTK_DROP_DOWN(self->axes[axis]);
        gboolean is_new =
            g_list_model_get_n_items(gtk_drop_down_get_model(list)) != (guint)image->band_count;
        int default_band =
            nadir_image_find_role(image, axis == 0 ? NADIR_ROLE_RED : NADIR_ROLE_NIR, NULL);
        nadir_drop_down_set_items(self->axes[axis], (const char *const *)titles);
        if (is_new)
            gtk_drop_down_set_selected(list, default_band >= 0 ? default_band
                                                               : axis * (image->band_count - 1));
    }
    self->is_listing = FALSE;
}

/* It waits for the picture, which comes first. */
static void refresh(NadirScatterView *self)
{
    const NadirFrame *frame = nadir_workspace_frame(self->workspace);
    if (self->is_listing || !gtk_widget_get_mapped(GTK_WIDGET(self)) ||
        !nadir_presenter_status(self->workspace->presenter)->is_exact)
        return;
    const NadirImage *image = nadir_trainer_bands(frame);
    const NadirImage *map = frame->all_steps->output;
    gboolean has_classes =
        nadir_image_legend(map) != NULL && nadir_grid_matches(&map->grid, &image->grid);
    list_bands(self, image);
    NadirSignal y_signal = image->signals[band_of(self, 1)];
    NadirSignal signals[3] = {image->signals[band_of(self, 0)], y_signal,
                              has_classes ? *map->signals : y_signal};
    guint64 key = nadir_hash(nadir_hash(nadir_signal_key(signals[0]), nadir_signal_key(y_signal)),
                             nadir_signal_key(signals[2]));
    for (int i = 0; has_classes && i < nadir_image_legend(map)->count; i++)
        key = nadir_hash(key, nadir_image_legend(map)->classes[i].rgb);
    if (key == self->key)
        return;
    self->key = key;
    NadirArena *arena = nadir_arena_new_child(frame->arena);
    Density *density = nadir_arena_alloc(arena, Density, 1);
    memcpy(density->signals, signals, sizeof signals);
    density->legend = has_classes ? nadir_image_legend(map) : NULL;
    nadir_background_task_start(self->counting, arena, density);
}

static void follow_document(NadirScatterView *self)
{
    const NadirImage *image = nadir_trainer_bands(nadir_workspace_frame(self->workspace));
    gtk_widget_set_visible(GTK_WIDGET(self), image->band_count > 1);
}

static void choose_axis(NadirScatterView *self)
{
    if (!self->is_listing)
        self->corner_count = 0;
    refresh(self);
}

static void draw(GtkDrawingArea *area, cairo_t *cairo, int width, int height, gpointer data)
{
    NadirScatterView *self = data;
    Density *density = nadir_background_task_last(self->counting);
    if (density == NULL)
        return;
    const double plot_height = height - 2 * MARGIN;
    cairo_surface_t *cells = cairo_image_surface_create_for_data(
        (guint8 *)density->pixels, CAIRO_FORMAT_ARGB32, CELLS, CELLS, sizeof *density->pixels);
    cairo_save(cairo);
    cairo_translate(cairo, 0, MARGIN);
    cairo_scale(cairo, (double)width / CELLS, plot_height / CELLS);
    cairo_set_source_surface(cairo, cells, 0, 0);
    cairo_paint(cairo);
    cairo_restore(cairo);
    cairo_surface_finish(cells);
    cairo_surface_destroy(cells);

    nadir_set_widget_colour(cairo, self->plot, 0.7);
    g_autofree char *corner = g_strdup_printf("%.3g; %.3g", density->low[0], density->low[1]);
    g_autofree char *right = g_strdup_printf("%.3g", density->high[0]);
    g_autofree char *top = g_strdup_printf("%.3g", density->high[1]);
    nadir_draw_text(cairo, self->plot, corner, 0, height, 0, 1);
    nadir_draw_text(cairo, self->plot, right, width, height, 1, 1);
    nadir_draw_text(cairo, self->plot, top, 0, 0, 0, 0);
    cairo_new_path(cairo);
    cairo_rectangle(cairo, 0.5, MARGIN + 0.5, width - 1, plot_height - 1);
    cairo_set_line_width(cairo, 1);
    cairo_stroke(cairo);
    for (int i = 0; i < self->corner_count; i++)
        cairo_line_to(cairo, self->outline[i].x * width, MARGIN + self->outline[i].y * plot_height);
    cairo_close_path(cairo);
    nadir_set_rgb(cairo, 0xff2bd6, 1);
    cairo_stroke(cairo);
}

/* A long outline drops every other corner. */
static void extend_lasso(NadirScatterView *self, double dx, double dy, GtkGestureDrag *gesture)
{
    double x, y;
    if (!gtk_gesture_drag_get_start_point(gesture, &x, &y))
        return;
    if (self->corner_count == NADIR_MAX_LASSO_CORNERS) {
        self->corner_count /= 2;
        for (ptrdiff_t i = 0; i < self->corner_count; i++)
            self->outline[i] = self->outline[2 * i];
    }
    NadirPosition at = {(x + dx) / gtk_widget_get_width(self->plot),
                        (y + dy - MARGIN) / (gtk_widget_get_height(self->plot) - 2 * MARGIN)};
    if (self->corner_count == 0 || hypot(at.x - self->outline[self->corner_count - 1].x,
                                         at.y - self->outline[self->corner_count - 1].y) > 0.015) {
        self->outline[self->corner_count] = at;
        self->corner_count++;
    }
    gtk_widget_queue_draw(self->plot);
}

static void begin_lasso(NadirScatterView *self, double x, double y, GtkGestureDrag *gesture)
{
    gtk_gesture_set_state(GTK_GESTURE(gesture), GTK_EVENT_SEQUENCE_CLAIMED);
    self->corner_count = 0;
    extend_lasso(self, 0, 0, gesture);
}

/* Lists the corners in the bands' values, as the lasso step takes them. */
static char *format_outline(NadirScatterView *self, const Density *density)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < self->corner_count; i++) {
        float x =
            (float)(density->low[0] + self->outline[i].x * (density->high[0] - density->low[0]));
        float y =
            (float)(density->high[1] - self->outline[i].y * (density->high[1] - density->low[1]));
        g_string_append_printf(text, "%s%s,%s", i > 0 ? "," : "", nadir_number_text(x).text,
                               nadir_number_text(y).text);
    }
    return g_string_free(text, FALSE);
}

/* A lasso replaces the previous one, which a mere click removes. */
static void end_lasso(NadirScatterView *self)
{
    const Density *density = nadir_background_task_last(self->counting);
    const NadirFrame *frame = nadir_workspace_frame(self->workspace);
    g_autoptr(NadirProject) project = nadir_document_edit_project(self->workspace->document);
    for (guint i = project->layers->len; i-- > 0;)
        if (nadir_preset_is_lasso(nadir_project_layer_at(project, i)) &&
            nadir_project_layer_at(project, i)->id != frame->layer->id)
            nadir_project_remove(project, nadir_project_layer_at(project, i)->id);
    if (density != NULL && self->corner_count >= 3 && project->layers->len < NADIR_MAX_LAYERS) {
        g_autofree char *bands = nadir_bands_to_text(
            nadir_trainer_bands(frame),
            (NadirBandChoice){.count = 2, .bands = {band_of(self, 0), band_of(self, 1)}});
        g_autofree char *outline = format_outline(self, density);
        nadir_project_add_layer(project, nadir_preset_lasso(frame->layer, bands, outline));
        project->selected = frame->layer->id;
    }
    if (!nadir_project_equal(project, frame->project))
        nadir_document_commit_project(self->workspace->document, g_steal_pointer(&project), 0);
}

static void forget_work(NadirScatterView *self)
{
    self->key = 0;
}

GtkWidget *nadir_scatter_view_new(const NadirWorkspace *workspace)
{
    NadirScatterView *self = g_object_new(nadir_scatter_view_get_type(), NULL);
    self->workspace = workspace;
    self->counting = nadir_background_task_new(self, nadir_document_engine(workspace->document),
                                               count_cells, show_cells);
    GtkWidget *controls = nadir_pack_column(self, 6, NULL);
    g_object_set(controls, "width-request", CONTROLS_WIDTH, "hexpand", FALSE, NULL);
    self->axes[0] = nadir_pack_titled(controls, _("X axis"), nadir_drop_down_new(NULL));
    self->axes[1] = nadir_pack_titled(controls, _("Y axis"), nadir_drop_down_new(NULL));
    self->plot = nadir_pack(self,
                            g_object_new(GTK_TYPE_DRAWING_AREA, "content-height", 160, "hexpand",
                                         TRUE, "accessible-role", GTK_ACCESSIBLE_ROLE_IMG, NULL),
                            NULL);
    nadir_set_accessible_name(self->plot, _("Density of the pixels"));
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->plot), draw, self, NULL);
    nadir_pack_paragraph(controls,
                         _("Draw a lasso to highlight its pixels on the map. A click clears it."),
                         "caption dim-label");

    GtkGesture *drag = gtk_gesture_drag_new();
    gtk_widget_add_controller(self->plot, GTK_EVENT_CONTROLLER(drag));
    nadir_connect(drag, "drag-begin", begin_lasso, self);
    nadir_connect(drag, "drag-update", extend_lasso, self);
    nadir_connect(drag, "drag-end", end_lasso, self);
    for (int axis = 0; axis < 2; axis++)
        nadir_connect(self->axes[axis], "notify::selected", choose_axis, self);
    g_signal_connect_after(self, "map", G_CALLBACK(refresh), NULL);
    nadir_connect(workspace->presenter, "changed", refresh, self);
    nadir_connect(workspace->document, "retrying", forget_work, self);
    nadir_connect(workspace->document, "changed", follow_document, self);
    return GTK_WIDGET(self);
}
