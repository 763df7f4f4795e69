#include "ui/panels/legend.h"

#include "figure/legend.h"
#include "methods/learning/prediction.h"
#include "pipeline/class-report.h"
#include "raster/areas.h"
#include "ui/controls/drawing.h"
#include "ui/dialogs/dialogs.h"
#include "ui/model/background-task.h"

enum {
    BAR_HEIGHT = 36,
    MAX_LIST_HEIGHT = 170,
    MAX_UNSCROLLED_ROWS = 9,
    MAX_ROW_CHANGES = 16,        /* in one turn of the main loop */
    MAX_EMPTY_ROWS = 15,         /* a longer legend lists only the classes that occur */
    MAX_SAMPLE_PIXELS = 1 << 19, /* from which areas are estimated */
};

typedef struct {
    NadirStage stage;
    NadirClassAreas areas;
} Counting;

typedef struct {
    Counting of_sample;
    int level;      /* of the sample */
    NadirGrid grid; /* of the map */
} Estimate;

typedef struct {
    GtkWidget *box, *button, *edit_button, *name, *share, *area;
    int code;
    guint32 rgb;
} Row;

struct _NadirLegendView {
    GtkBox parent;
    const NadirWorkspace *workspace;
    guint layer; /* or 0 */
    GtkWidget *title, *classes, *scroller, *list, *coverage, *error, *opacity, *bar;
    GArray *rows;
    guint row_idle; /* the source that goes on with the rows */
    NadirBackgroundTask *counting, *estimating;
    guint64 shown_key, bands_key; /* of the class map and of its bands, at the last change */
    guint64 counted_key; /* the key of the class map that the background task was last given */
};

G_DEFINE_FINAL_TYPE(NadirLegendView, nadir_legend_view, GTK_TYPE_BOX)

static void dispose(GObject *object)
{
    g_clear_handle_id(&NADIR_LEGEND_VIEW(object)->row_idle, g_source_remove);
    G_OBJECT_CLASS(nadir_legend_view_parent_class)->dispose(object);
}

static void finalize(GObject *object)
{
    g_array_unref(NADIR_LEGEND_VIEW(object)->rows);
    G_OBJECT_CLASS(nadir_legend_view_parent_class)->finalize(object);
}

static void nadir_legend_view_class_init(NadirLegendViewClass *class)
{
    G_OBJECT_CLASS(class)->dispose = dispose;
    G_OBJECT_CLASS(class)->finalize = finalize;
}

static void nadir_legend_view_init(NadirLegendView *self)
{
    self->rows = g_array_new(FALSE, FALSE, sizeof(Row));
}

static guint id_of(NadirLegendView *self)
{
    if (self->layer != 0)
        return self->layer;
    return nadir_document_project(self->workspace->document)->selected;
}

/* Returns NULL once the layer is gone. */
static NadirFrame *frame_of(NadirLegendView *self)
{
    return nadir_document_frame_of(self->workspace->document, id_of(self));
}

static gboolean is_selected(NadirLegendView *self)
{
    return id_of(self) == nadir_document_project(self->workspace->document)->selected;
}

static const NadirImage *render_pass_of(NadirLegendView *self, NadirRenderPass render_pass)
{
    return frame_of(self) != NULL ? nadir_frame_render_pass(frame_of(self), render_pass) : NULL;
}

static gboolean count_classes(gpointer job, NadirRun *run, GError **error)
{
    Counting *counting = job;
    return nadir_stage_tally(&counting->stage, run, error) != NULL &&
           nadir_measure_classes(run, counting->stage.output, counting->stage.area,
                                 &counting->areas, error);
}

static NadirExtent sum_valid_classes(const Counting *counting)
{
    NadirEncoding encoding = counting->stage.output->signals->node->encoding;
    NadirExtent valid = {0};
    for (int code = 0; code <= G_MAXUINT8; code++) {
        if (encoding.has_fill && code == encoding.fill)
            continue;
        valid.pixels += (double)counting->areas.pixels[code];
        valid.km2 += counting->areas.km2[code];
    }
    return valid;
}

static char *format_area(const NadirImage *classes, NadirExtent extent, NadirExtent valid)
{
    if (isnan(extent.km2))
        return g_strdup_printf(_("%s px"), nadir_readable(extent.pixels).text);
    if (g_str_equal(classes->bands->name, "change"))
        return g_strdup_printf(_("%s ha"), nadir_readable(nadir_hectares(extent.km2)).text);
    /* Every row has the decimals that give the total five significant digits. */
    int digits = (int)fmin(fmax(4 - floor(log10(valid.km2)), 0), 8);
    return g_strdup_printf(_("%.*f km²"), digits, extent.km2);
}

static void show_area(const Row *row, const NadirImage *classes, NadirExtent extent,
                      NadirExtent valid)
{
    const NadirClass *class = nadir_legend_find(nadir_image_legend(classes), row->code);
    if (class != NULL && class->is_untested && extent.pixels == 0) {
        nadir_show_text(row->share, NULL);
        nadir_show_text(row->area, _("not tested"));
        return;
    }
    double fraction = isnan(extent.km2) ? extent.pixels / valid.pixels : extent.km2 / valid.km2;
    g_autofree char *share = g_strdup_printf(_("%.1f %%"), 100 * fraction);
    g_autofree char *area = format_area(classes, extent, valid);
    nadir_show_text(row->share, share);
    nadir_show_text(row->area, area);
}

/* Under clouds an area is only that of the clear ground, which the legend must not hide. */
static void show_coverage(NadirLegendView *self, const NadirGrid *grid, NadirExtent valid)
{
    const double percent = 100 * valid.pixels / ((double)grid->width * grid->height);
    g_autofree char *text = g_strdup_printf(_("Shares are of the %.0f %% that has data."), percent);
    nadir_show_text(self->coverage, percent > 0 && percent < 99 ? text : NULL);
}

static void show_counts(gpointer owner, gpointer job, const GError *error)
{
    NadirLegendView *self = owner;
    const Counting *counting = job;
    const NadirImage *classes = counting->stage.output;
    nadir_background_task_cancel(self->estimating);
    nadir_show_text(self->error, error != NULL ? error->message : NULL);
    NadirExtent valid = sum_valid_classes(counting);
    show_coverage(self, &classes->grid, valid);
    for (guint i = 0; i < self->rows->len; i++) {
        const Row *row = &g_array_index(self->rows, Row, i);
        NadirExtent extent = {.pixels = (double)counting->areas.pixels[row->code],
                              .km2 = counting->areas.km2[row->code]};
        gtk_widget_set_visible(row->box, extent.pixels > 0 || self->rows->len <= MAX_EMPTY_ROWS);
        if (error == NULL) {
            show_area(row, classes, extent, valid);
        } else {
            nadir_show_text(row->share, NULL);
            nadir_show_text(row->area, NULL);
        }
    }
    const NadirImage *shown = render_pass_of(self, NADIR_RENDER_PASS_CLASSES);
    nadir_set_css_class(self->list, "stale", nadir_image_key(classes) != nadir_image_key(shown));
}

/* It takes a pass over the whole scene, so it waits until the picture is done. */
static void count_when_idle(NadirLegendView *self)
{
    const NadirFrame *frame = frame_of(self);
    const NadirImage *classes = render_pass_of(self, NADIR_RENDER_PASS_CLASSES);
    if (classes == NULL || self->row_idle != 0 || !gtk_widget_get_mapped(GTK_WIDGET(self)) ||
        !nadir_presenter_status(self->workspace->presenter)->is_exact ||
        self->counted_key == nadir_image_key(classes))
        return;
    self->counted_key = nadir_image_key(classes);
    NadirArena *arena = nadir_arena_new_child(frame->arena);
    Counting *counting = nadir_arena_alloc(arena, Counting, 1);
    counting->stage = (NadirStage){.input = frame->bands->output,
                                   .output = classes,
                                   .area = nadir_grid_bounds(&classes->grid)};
    nadir_background_task_start(self->counting, arena, counting);
}

static gboolean count_sample(gpointer job, NadirRun *run, GError **error)
{
    return count_classes(&((Estimate *)job)->of_sample, run, error);
}

static double round_to_two_digits(double amount)
{
    if (amount <= 0)
        return 0;
    const double unit = pow(10, floor(log10(amount)) - 1);
    return round(amount / unit) * unit;
}

/* A failure is left to the exact count. */
static void show_estimate(gpointer owner, gpointer job, const GError *error)
{
    NadirLegendView *self = owner;
    const Estimate *estimate = job;
    const Counting *sample = &estimate->of_sample;
    if (error != NULL)
        return;
    /* The sample's last row and column reach past the map. */
    const double pixels_each = (double)estimate->grid.width * estimate->grid.height /
                               sample->stage.area.width / sample->stage.area.height;
    const double km2_scale = ldexp(pixels_each, -2 * estimate->level);
    const NadirExtent valid = sum_valid_classes(sample);
    for (guint i = 0; i < self->rows->len; i++) {
        const Row *row = &g_array_index(self->rows, Row, i);
        const double pixels = (double)sample->areas.pixels[row->code];
        const double km2 = sample->areas.km2[row->code];
        g_autofree char *share = g_strdup_printf(
            _("≈ %.0f %%"), 100 * (isnan(km2) ? pixels / valid.pixels : km2 / valid.km2));
        const double amount =
            round_to_two_digits(isnan(km2) ? pixels * pixels_each : km2 * km2_scale);
        g_autofree char *area =
            g_strdup_printf(isnan(km2) ? _("≈ %s px") : _("≈ %s km²"), nadir_readable(amount).text);
        nadir_show_text(row->share, share);
        nadir_show_text(row->area, area);
    }
    gtk_widget_remove_css_class(self->list, "stale");
}

/* After a change of a model alone, such as a brush stroke, a regular sample of its pixels gives the
 * areas long before the whole map does. A change of its bands would make the sample as slow. */
static void estimate_areas(NadirLegendView *self, const NadirImage *classes)
{
    const guint64 key = classes != NULL ? nadir_image_key(classes) : 0;
    if (key == self->shown_key)
        return;
    self->shown_key = key;
    nadir_background_task_cancel(self->estimating);
    gtk_widget_add_css_class(self->list, "stale");
    if (classes == NULL)
        return;
    const NadirFrame *frame = frame_of(self);
    const guint64 earlier_bands_key = self->bands_key;
    self->bands_key = nadir_image_key(nadir_trainer_bands(frame));
    int level = 0;
    while (ldexp((double)classes->grid.width * classes->grid.height, -2 * level) >
           MAX_SAMPLE_PIXELS)
        level++;
    if (level == 0 || (earlier_bands_key != 0 && earlier_bands_key != self->bands_key))
        return;
    g_autoptr(NadirArena) arena = nadir_arena_new_child(frame->arena);
    const NadirImage *sample = nadir_prediction_sample(arena, classes, level);
    if (sample == NULL)
        return;
    Estimate *estimate = nadir_arena_alloc(arena, Estimate, 1);
    *estimate = (Estimate){.of_sample.stage = {.input = sample,
                                               .output = sample,
                                               .area = nadir_grid_bounds(&sample->grid)},
                           .level = level,
                           .grid = classes->grid};
    nadir_background_task_start(self->estimating, g_steal_pointer(&arena), estimate);
}

/* Of the class in whose row the button is. */
static int code_of(GtkWidget *button)
{
    return GPOINTER_TO_INT(g_object_get_data(G_OBJECT(gtk_widget_get_parent(button)), "code"));
}

static void isolate(NadirLegendView *self, GtkWidget *button)
{
    const int code = code_of(button);
    nadir_document_select(self->workspace->document, id_of(self));
    NadirDisplayOptions options = nadir_display_options(self->workspace->display);
    options.isolated_class = options.isolated_class == code ? -1 : code;
    nadir_display_set_options(self->workspace->display, options);
}

static void edit_class(NadirLegendView *self, GtkWidget *button)
{
    const NadirLegend *drawn = nadir_image_legend(render_pass_of(self, NADIR_RENDER_PASS_CLASSES));
    const int code = nadir_legend_original_code(drawn, code_of(button));
    nadir_document_select(self->workspace->document, id_of(self));
    nadir_show_class_editor(GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self))),
                            self->workspace->document, code);
}

static void add_row(NadirLegendView *self, const NadirClass *class)
{
    Row row = {.box = nadir_pack_row(self->list, 0, NULL), .code = class->code, .rgb = class->rgb};
    GtkWidget *box = nadir_pack_row(NULL, 6, NULL);
    nadir_pack(box, nadir_swatch_new(class->rgb), NULL);
    row.name = nadir_pack_label(box, NULL, NULL);
    g_object_set(row.name, "hexpand", TRUE, "max-width-chars", 24, NULL);
    row.share = nadir_pack(box, g_object_new(GTK_TYPE_LABEL, "xalign", 1.0, "width-chars", 6, NULL),
                           "numeric figure");
    row.area = nadir_pack(box, g_object_new(GTK_TYPE_LABEL, "xalign", 1.0, "width-chars", 10, NULL),
                          "numeric figure dim-label");
    row.button = g_object_new(GTK_TYPE_BUTTON, "child", box, "focus-on-click", FALSE, NULL);
    nadir_set_tooltip(row.button, _("Show only this class"));
    g_object_set_data(G_OBJECT(row.box), "code", GINT_TO_POINTER(class->code));

    nadir_connect(nadir_pack(row.box, row.button, "flat"), "clicked", isolate, self);
    row.edit_button =
        nadir_pack_icon_button(row.box, "document-edit-symbolic", _("Rename, recolour or merge"));
    nadir_connect(row.edit_button, "clicked", edit_class, self);
    g_array_append_val(self->rows, row);
}

/* Removes and adds a few rows at most. Returns whether they then match the legend. */
static gboolean update_rows(NadirLegendView *self, const NadirLegend *legend)
{
    GArray *rows = self->rows;
    guint kept = 0;
    while (kept < MIN(rows->len, (guint)legend->count) &&
           g_array_index(rows, Row, kept).code == legend->classes[kept].code &&
           g_array_index(rows, Row, kept).rgb == legend->classes[kept].rgb)
        kept++;
    int changes = 0;
    for (; rows->len > kept && changes < MAX_ROW_CHANGES; changes++) {
        gtk_box_remove(GTK_BOX(self->list), g_array_index(rows, Row, rows->len - 1).box);
        g_array_set_size(rows, rows->len - 1);
    }
    for (; kept < (guint)legend->count && changes < MAX_ROW_CHANGES; changes++)
        add_row(self, &legend->classes[kept++]);
    return rows->len == kept && kept == (guint)legend->count;
}

static void refresh(NadirLegendView *self);

static gboolean resume_rows(gpointer view)
{
    NADIR_LEGEND_VIEW(view)->row_idle = 0;
    refresh(view);
    count_when_idle(view);
    return G_SOURCE_REMOVE;
}

/* A long legend takes several turns of the main loop, which come before the next frame. */
static void list_classes(NadirLegendView *self, const NadirLegend *legend)
{
    const gboolean is_complete = update_rows(self, legend);
    gtk_widget_set_sensitive(self->list, is_complete);
    if (!is_complete) {
        if (self->row_idle == 0)
            self->row_idle = g_idle_add_full(G_PRIORITY_HIGH_IDLE, resume_rows, self, NULL);
        return;
    }
    /* A scroll bar has a least height, which would leave a gap under a short list. */
    gtk_scrolled_window_set_policy(GTK_SCROLLED_WINDOW(self->scroller), GTK_POLICY_NEVER,
                                   legend->count > MAX_UNSCROLLED_ROWS ? GTK_POLICY_AUTOMATIC
                                                                       : GTK_POLICY_NEVER);

    int isolated =
        is_selected(self) ? nadir_display_options(self->workspace->display).isolated_class : -1;
    for (int i = 0; i < legend->count; i++) {
        const Row *row = &g_array_index(self->rows, Row, i);
        g_autofree char *title = nadir_class_title(legend, &legend->classes[i]);
        nadir_show_text(row->name, title);
        g_autofree char *editing = g_strdup_printf(_("Edit class %s"), title);
        nadir_set_accessible_name(row->button, title);
        nadir_set_accessible_name(row->edit_button, editing);
        nadir_set_css_class(row->button, "dim-label", isolated >= 0 && isolated != row->code);
    }
}

static void refresh(NadirLegendView *self)
{
    NadirDisplay *display = self->workspace->display;
    const NadirImage *classes = render_pass_of(self, NADIR_RENDER_PASS_CLASSES);
    const NadirImage *imagery = render_pass_of(self, NADIR_RENDER_PASS_IMAGERY);
    gboolean has_bar = classes == NULL && imagery != NULL && imagery->band_count == 1;
    const NadirColouring *colouring = nadir_display_colouring(display, id_of(self));
    gtk_widget_set_visible(GTK_WIDGET(self), (classes != NULL || has_bar) && colouring != NULL &&
                                                 colouring->is_drawn &&
                                                 frame_of(self)->error == NULL);
    gtk_widget_set_visible(self->classes, classes != NULL);
    gtk_widget_set_visible(self->bar, has_bar);
    if (classes == NULL || self->counted_key != nadir_image_key(classes)) {
        nadir_background_task_cancel(self->counting);
        self->counted_key = 0;
    }
    estimate_areas(self, classes);
    if (has_bar) {
        g_autofree char *title = nadir_band_heading(imagery->bands);
        nadir_show_text(self->title, title);
        gtk_widget_queue_draw(self->bar);
    } else if (classes != NULL) {
        nadir_show_text(self->title, _("Legend"));
        list_classes(self, nadir_image_legend(classes));
        gtk_widget_set_visible(gtk_widget_get_parent(self->opacity),
                               imagery != NULL && is_selected(self));
        gtk_range_set_value(GTK_RANGE(self->opacity), nadir_display_opacity(display));
    }
}

static void follow_opacity(NadirLegendView *self)
{
    NadirDisplayOptions options = nadir_display_options(self->workspace->display);
    double opacity = gtk_range_get_value(GTK_RANGE(self->opacity));
    options.opacities[nadir_workspace_frame(self->workspace)->view] = opacity;
    if (opacity != nadir_display_opacity(self->workspace->display))
        nadir_display_set_options(self->workspace->display, options);
}

static void draw_bar(GtkDrawingArea *area, cairo_t *cairo, int width, int height, gpointer data)
{
    NadirLegendView *self = data;
    const NadirColouring *colouring =
        nadir_display_colouring(self->workspace->display, id_of(self));
    g_auto(NadirPen) pen = nadir_pen_for_widget(cairo, GTK_WIDGET(area));
    if (colouring != NULL && colouring->paints[NADIR_RENDER_PASS_IMAGERY] != NULL)
        nadir_draw_colour_bar(&pen, colouring->paints[NADIR_RENDER_PASS_IMAGERY], width);
}

static void forget_work(NadirLegendView *self)
{
    self->counted_key = 0;
}

GtkWidget *nadir_legend_view_new(const NadirWorkspace *workspace, guint layer)
{
    NadirLegendView *self = g_object_new(nadir_legend_view_get_type(), "visible", FALSE,
                                         "orientation", GTK_ORIENTATION_VERTICAL, NULL);
    self->workspace = workspace;
    self->layer = layer;
    self->counting = nadir_background_task_new(self, nadir_document_engine(workspace->document),
                                               count_classes, show_counts);
    self->estimating = nadir_background_task_new(self, nadir_document_engine(workspace->document),
                                                 count_sample, show_estimate);
    GtkWidget *content = nadir_pack_column(NULL, 0, NULL);
    self->title = nadir_pack_label(NULL, NULL, NULL);
    gtk_label_set_max_width_chars(GTK_LABEL(self->title), 32);
    GtkWidget *expander = g_object_new(GTK_TYPE_EXPANDER, "expanded", TRUE, "label-widget",
                                       self->title, "child", content, NULL);
    nadir_set_accessible_name(nadir_pack(self, expander, NULL), _("Legend"));

    self->bar =
        nadir_pack(content,
                   g_object_new(GTK_TYPE_DRAWING_AREA, "content-height", BAR_HEIGHT,
                                "accessible-role", GTK_ACCESSIBLE_ROLE_IMG, "margin-top", 4, NULL),
                   NULL);
    nadir_set_accessible_name(self->bar, _("Colour bar"));
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->bar), draw_bar, self, NULL);

    self->classes = nadir_pack_column(content, 0, NULL);
    self->list = nadir_pack_column(NULL, 0, "classes");
    self->scroller = nadir_pack(self->classes, nadir_scroller_new(self->list), NULL);
    g_object_set(self->scroller, "overlay-scrolling", FALSE, "propagate-natural-width", TRUE,
                 "propagate-natural-height", TRUE, "max-content-height", MAX_LIST_HEIGHT, NULL);
    self->coverage = nadir_pack_paragraph(self->classes, NULL, "dim-label");
    self->error = nadir_pack_paragraph(self->classes, NULL, "error");
    self->opacity =
        nadir_pack_titled(self->classes, _("Opacity"),
                          gtk_scale_new_with_range(GTK_ORIENTATION_HORIZONTAL, 0, 1, 0.05));
    gtk_widget_set_size_request(self->opacity, 150, -1);
    nadir_connect(self->opacity, "value-changed", follow_opacity, self);

    nadir_connect(workspace->document, "retrying", forget_work, self);
    nadir_connect(workspace->document, "changed", refresh, self);
    nadir_connect(workspace->display, "changed", refresh, self);
    nadir_connect(workspace->presenter, "changed", count_when_idle, self);
    g_signal_connect_after(self, "map", G_CALLBACK(count_when_idle), NULL);
    refresh(self);
    return nadir_pack(NULL, GTK_WIDGET(self), "legend");
}
