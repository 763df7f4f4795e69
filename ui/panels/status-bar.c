#include "ui/panels/status-bar.h"

#include "raster/transformer.h"
#include "ui/model/probe.h"

enum {
    MAX_LISTED_BANDS = 12, /* above which only those on screen are read out */
    POLL_MILLISECONDS = 100,
};

static const char gap[] = "     ";

struct _NadirStatusBar {
    GtkBox parent;
    const NadirWorkspace *workspace;
    NadirCanvas *canvas;
    NadirBackgroundTask *probing;
    GtkWidget *position, *values, *state, *progress, *zoom, *device;
    guint poll;
    gboolean awaits_picture; /* before it reads the pointed pixel */
};

G_DEFINE_FINAL_TYPE(NadirStatusBar, nadir_status_bar, GTK_TYPE_BOX)

static void nadir_status_bar_class_init(NadirStatusBarClass *class)
{
}

static void nadir_status_bar_init(NadirStatusBar *self)
{
}

static void show_values(gpointer owner, gpointer job, const GError *error)
{
    const NadirProbe *probe = job;
    g_autoptr(GString) text = g_string_new(error != NULL ? error->message : NULL);
    const NadirClass *class =
        isnan(probe->code)
            ? NULL
            : nadir_legend_find(nadir_image_legend(probe->classes), (int)probe->code);
    if (class != NULL && class->name != NULL && *class->name != '\0')
        g_string_append_printf(text, "%s%s", _(class->name), gap);
    for (int i = 0; error == NULL && i < probe->image->band_count; i++) {
        /* Neighbours in one unit name it once, after the last of them. */
        const NadirBand *band = &probe->image->bands[i];
        gboolean ends_unit =
            i + 1 == probe->image->band_count || !g_str_equal(band->unit, band[1].unit);
        g_string_append_printf(text, "%s: %s %s%s", band->name,
                               nadir_readable(probe->values[i]).text,
                               ends_unit ? nadir_band_unit(band) : "", ends_unit ? gap : "  ");
    }
    gtk_label_set_text(GTK_LABEL(((NadirStatusBar *)owner)->values), text->str);
}

static void append_coordinates(GString *text, const NadirGrid *grid, NadirPixel pixel)
{
    double map[2];
    nadir_grid_to_map(grid, pixel.x + 0.5, pixel.y + 0.5, map);
    int digits = (int)CLAMP(1 - floor(log10(hypot(grid->transform[1], grid->transform[4]))), 0, 8);
    g_string_append(text, gap);
    g_string_append_printf(text, _("E %.*f  N %.*f"), digits, map[0], digits, map[1]);
    NadirPosition at = {pixel.x + 0.5, pixel.y + 0.5};
    if (nadir_grid_to_degrees(grid, &at, 1) && isfinite(at.x))
        g_string_append_printf(text, "%s%.5f° %s  %.5f° %s", gap, fabs(at.y),
                               at.y < 0 ? C_("compass", "S") : C_("compass", "N"), fabs(at.x),
                               at.x < 0 ? C_("compass", "W") : C_("compass", "E"));
}

/* One pixel of a series takes a tile of each band and date, which is more than a draft does. */
static gboolean lacks_first_picture(NadirStatusBar *self)
{
    NadirPresenter *presenter = self->workspace->presenter;
    return !nadir_presenter_status(presenter)->is_complete &&
           nadir_presenter_is_streaming(presenter);
}

static void show_pointed_pixel(NadirStatusBar *self)
{
    NadirFrame *frame = nadir_workspace_frame(self->workspace);
    NadirPixel pixel;
    self->awaits_picture = FALSE;
    if (frame == NULL || !nadir_canvas_pointed_pixel(self->canvas, &pixel)) {
        nadir_background_task_cancel(self->probing);
        gtk_label_set_text(GTK_LABEL(self->position), "");
        gtk_label_set_text(GTK_LABEL(self->values), "");
        return;
    }
    const NadirImage *image = frame->bands->output;
    const NadirImage *shown = nadir_frame_render_pass(frame, NADIR_RENDER_PASS_IMAGERY);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "x %d  y %d", pixel.x, pixel.y);
    if (image->grid.has_transform)
        append_coordinates(text, &image->grid, pixel);
    nadir_show_text(self->position, text->str);
    self->awaits_picture = lacks_first_picture(self);
    if (self->awaits_picture) {
        nadir_background_task_cancel(self->probing);
        gtk_label_set_text(GTK_LABEL(self->values), "");
        return;
    }
    nadir_probe_start(self->probing, frame,
                      image->band_count > MAX_LISTED_BANDS && shown != NULL ? shown : image,
                      nadir_frame_render_pass(frame, NADIR_RENDER_PASS_CLASSES), &pixel, 1);
}

static gboolean show_progress(gpointer data)
{
    NadirStatusBar *self = data;
    const NadirPresenterStatus *status = nadir_presenter_status(self->workspace->presenter);
    double sampling_progress = nadir_display_progress(self->workspace->display);
    gboolean is_working = status->is_busy || sampling_progress >= 0;
    gtk_widget_set_opacity(self->progress, is_working);
    gtk_progress_bar_set_fraction(GTK_PROGRESS_BAR(self->progress),
                                  sampling_progress >= 0 ? sampling_progress : status->progress);
    if (!is_working)
        self->poll = 0;
    return is_working;
}

static void show_state(NadirStatusBar *self)
{
    const NadirPresenterStatus *status = nadir_presenter_status(self->workspace->presenter);
    const char *state = _("Working…");
    if (nadir_canvas_problem(self->canvas) != NULL)
        state = _("Incomplete");
    else if (status->is_exact)
        state = _("Exact");
    else if (status->is_complete)
        state = _("Preview");
    nadir_show_text(self->state, state);
    nadir_set_css_class(self->state, "provisional", !status->is_exact);
    if (self->poll == 0 && !status->is_exact)
        self->poll = g_timeout_add(POLL_MILLISECONDS, show_progress, self);

    double percent = 100 * nadir_canvas_viewport(self->canvas)->zoom;
    int decimals = percent < 10 ? 1 : 0;
    g_autofree char *zoom = g_strdup_printf(_("%.*f %%"), decimals, percent);
    nadir_show_text(self->zoom, zoom);
    NadirEngine *engine = nadir_document_engine(self->workspace->document);
    g_autofree char *device = nadir_engine_describe(engine);
    g_autofree char *text = g_strdup_printf(status->uses_interop ? _("%s, interop") : "%s", device);
    nadir_show_text(self->device, text);
    g_autofree char *cpu_reason = nadir_engine_explain_cpu(engine);
    if (g_strcmp0(cpu_reason, gtk_widget_get_tooltip_text(self->device)) != 0)
        nadir_set_tooltip(self->device, cpu_reason);
}

static void follow_presenter(NadirStatusBar *self)
{
    show_state(self);
    if (self->awaits_picture && !lacks_first_picture(self))
        show_pointed_pixel(self);
}

static void stop_polling(NadirStatusBar *self)
{
    g_clear_handle_id(&self->poll, g_source_remove);
}

GtkWidget *nadir_status_bar_new(const NadirWorkspace *workspace, NadirCanvas *canvas)
{
    NadirStatusBar *self =
        g_object_new(nadir_status_bar_get_type(), "orientation", GTK_ORIENTATION_VERTICAL, NULL);
    self->workspace = workspace;
    self->canvas = canvas;
    self->probing = nadir_probe_task_new(self, workspace->document, show_values);
    GtkWidget *row = nadir_pack_row(self, 14, NULL);
    self->position = nadir_pack_label(row, NULL, NULL);
    gtk_widget_set_hexpand(self->position, TRUE);
    self->progress = nadir_pack(
        row, g_object_new(GTK_TYPE_PROGRESS_BAR, "valign", GTK_ALIGN_CENTER, "opacity", 0.0, NULL),
        NULL);
    nadir_set_accessible_name(self->progress, _("Progress"));
    self->state = nadir_pack(row, g_object_new(GTK_TYPE_LABEL, "width-chars", 9, NULL), "state");
    nadir_set_tooltip(self->state,
                      _("A preview is a quick estimate. The exact picture replaces it."));
    self->zoom =
        nadir_pack(row, g_object_new(GTK_TYPE_LABEL, "width-chars", 6, "xalign", 1.0, NULL), NULL);
    self->device = nadir_pack_label(row, NULL, NULL);
    self->values = nadir_pack_label(self, NULL, NULL);

    nadir_connect(canvas, "changed", show_pointed_pixel, self);
    nadir_connect(workspace->document, "changed", show_pointed_pixel, self);
    nadir_connect(workspace->presenter, "changed", follow_presenter, self);
    g_signal_connect(self, "destroy", G_CALLBACK(stop_polling), NULL);
    return nadir_pack(NULL, GTK_WIDGET(self), "status numeric");
}
