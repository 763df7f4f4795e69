/* The dialog that previews a figure while it is edited, and saves it. */
#include "figure/plot.h"
#include "ui/dialogs/figure-form.h"
#include "ui/dialogs/file-dialog.h"
#include "ui/window/window-private.h"

enum {
    PREVIEW_WIDTH = 900, /* pixels */
};

static const double mm_per_inch = 25.4;

typedef struct {
    NadirArena *arena;
    NadirWindow *window;
    NadirDocument *document;
    NadirPageRequest start; /* with the project as it was when the dialog opened */
    gboolean has_edits;
    NadirBackgroundTask *previewing, *saving;
    GtkWidget *dialog, *picture, *status, *form, *button, *undo, *redo;
} FigureDialog;

typedef struct {
    NadirArena *arena;
    NadirPageRequest request;
    const NadirPage *page;
    GdkTexture *texture;
} Preview;

static FigureDialog *state_of(gpointer dialog)
{
    return g_object_get_data(dialog, "designer");
}

static const NadirFigureOptions *options_of(const NadirPageRequest *request)
{
    return &request->project->figures[request->plot != NULL ? NADIR_FIGURE_PLOT : NADIR_FIGURE_MAP];
}

static gboolean draw(gpointer job, NadirRun *run, GError **error)
{
    Preview *result = job;
    result->page = nadir_page_compose(result->arena, &result->request, run, error);
    if (result->page == NULL)
        return FALSE;
    cairo_surface_t *surface = nadir_page_render(result->page, error);
    if (surface == NULL)
        return FALSE;
    const int stride = cairo_image_surface_get_stride(surface);
    const int height = cairo_image_surface_get_height(surface);
    g_autoptr(GBytes) bytes =
        g_bytes_new_with_free_func(cairo_image_surface_get_data(surface), (gsize)stride * height,
                                   (GDestroyNotify)cairo_surface_destroy, surface);
    result->texture =
        nadir_arena_keep(result->arena,
                         gdk_memory_texture_new(cairo_image_surface_get_width(surface), height,
                                                GDK_MEMORY_DEFAULT, bytes, stride),
                         g_object_unref);
    return TRUE;
}

static void show_status(FigureDialog *self, const char *text, gboolean is_error)
{
    gtk_label_set_text(GTK_LABEL(self->status), text);
    nadir_set_css_class(self->status, "error", is_error);
}

static void take_preview(gpointer dialog, gpointer job, const GError *error)
{
    FigureDialog *self = state_of(dialog);
    const Preview *result = job;
    gtk_picture_set_paintable(GTK_PICTURE(self->picture), GDK_PAINTABLE(result->texture));
    gtk_widget_set_sensitive(self->button,
                             error == NULL && !nadir_background_task_is_running(self->saving));
    if (error != NULL) {
        g_autofree char *message = g_utf8_make_valid(error->message, -1);
        show_status(self, message, TRUE);
        return;
    }
    if (nadir_background_task_is_running(self->previewing))
        return;
    nadir_figure_form_show_page(self->form, result->page);
    g_autofree char *size =
        g_strdup_printf(_("%.0f × %.0f mm"), options_of(&result->request)->width_mm,
                        nadir_page_height_mm(result->page));
    show_status(self, size, FALSE);
}

static void take_saved(gpointer dialog, gpointer job, const GError *error)
{
    FigureDialog *self = state_of(dialog);
    gtk_widget_set_sensitive(self->button, TRUE);
    if (error != NULL) {
        g_autofree char *message = nadir_explain_job_failure(job, error);
        show_status(self, message, TRUE);
        return;
    }
    nadir_window_show_job_result(self->window, job, NULL);
    gtk_window_close(dialog);
}

static void preview(FigureDialog *self)
{
    NadirArena *arena = nadir_arena_new_child(self->arena);
    Preview *result =
        nadir_arena_copy(arena, &(Preview){.arena = arena, .request = self->start}, sizeof *result);
    NadirPageRequest *request = &result->request;
    request->project =
        nadir_arena_keep(arena, nadir_project_ref(nadir_document_project(self->document)),
                         (GDestroyNotify)nadir_project_unref);
    const NadirFigureOptions *options = options_of(request);
    request->dpi = (int)fmin(options->dpi, PREVIEW_WIDTH * mm_per_inch / options->width_mm);
    nadir_background_task_start(self->previewing, arena, result);
    show_status(self, _("Working…"), FALSE);
}

/* The dialog undoes and redoes only its own edits. */
static void follow_document(GtkWidget *dialog)
{
    FigureDialog *self = state_of(dialog);
    const gboolean is_edited = nadir_document_project(self->document) != self->start.project;
    self->has_edits |= is_edited;
    gtk_widget_set_sensitive(self->undo, is_edited);
    gtk_widget_set_sensitive(self->redo, self->has_edits &&
                                             nadir_document_can_move_in_history(self->document, 1));
    preview(self);
}

static void move_in_history(GtkWidget *dialog, GtkWidget *button)
{
    FigureDialog *self = state_of(dialog);
    nadir_document_move_in_history(self->document, button == self->undo ? -1 : 1);
}

static void save(gpointer dialog, const char *const *paths, GtkFileChooser *chooser)
{
    FigureDialog *self = state_of(dialog);
    NadirArena *arena = nadir_arena_new_child(self->arena);
    NadirJob *job = nadir_job_new(arena, nadir_document_project(self->document));
    job->view_state = self->start.view_state;
    job->figure.plot = self->start.plot;
    nadir_job_add_output(job,
                         nadir_output_from_dialog(arena, NADIR_OUTPUT_FIGURE, paths[0], chooser));
    nadir_background_task_start(self->saving, arena, job);
    gtk_widget_set_sensitive(self->button, FALSE);
    show_status(self, _("Working…"), FALSE);
}

static void choose_file(GtkWidget *dialog)
{
    FigureDialog *self = state_of(dialog);
    GtkFileChooser *chooser =
        nadir_window_new_save_dialog(self->window, _("Save the Figure as .pdf, .svg or .png"),
                                     self->start.plot != NULL ? "-plot.pdf" : "-map.pdf",
                                     nadir_output_types[NADIR_OUTPUT_FIGURE].extensions);
    gtk_native_dialog_set_transient_for(GTK_NATIVE_DIALOG(chooser), GTK_WINDOW(dialog));
    nadir_file_dialog_show(chooser, save, dialog);
}

static void stop(GtkWidget *dialog)
{
    FigureDialog *self = state_of(dialog);
    g_signal_handlers_disconnect_by_data(self->document, dialog);
    g_signal_handlers_disconnect_by_data(self->document, self->form);
    nadir_background_task_cancel(self->previewing);
}

static GtkWidget *add_history_button(FigureDialog *self, GtkWidget *row, const char *icon,
                                     const char *name, const char *keys)
{
    GtkWidget *button = nadir_pack_icon_button(row, icon, name);
    nadir_connect(button, "clicked", move_in_history, self->dialog);
    GtkEventController *shortcuts = gtk_shortcut_controller_new();
    gtk_shortcut_controller_set_scope(GTK_SHORTCUT_CONTROLLER(shortcuts),
                                      GTK_SHORTCUT_SCOPE_GLOBAL);
    gtk_shortcut_controller_add_shortcut(GTK_SHORTCUT_CONTROLLER(shortcuts),
                                         gtk_shortcut_new(gtk_shortcut_trigger_parse_string(keys),
                                                          g_object_ref(gtk_activate_action_get())));
    gtk_widget_add_controller(button, shortcuts);
    return button;
}

static void add_preview(FigureDialog *self, GtkWidget *page)
{
    GtkWidget *column = nadir_pack_column(page, 6, "padded");
    /* The picture lies over an empty box, so that the page fits the dialog and not the other way
     * round. */
    GtkWidget *frame = g_object_new(GTK_TYPE_OVERLAY, "child", nadir_pack_row(NULL, 0, NULL),
                                    "hexpand", TRUE, "vexpand", TRUE, NULL);
    self->picture = g_object_new(GTK_TYPE_PICTURE, "alternative-text", _("Preview"), NULL);
    gtk_overlay_add_overlay(GTK_OVERLAY(nadir_pack(column, frame, "canvas")), self->picture);
    GtkWidget *row = nadir_pack_row(column, 2, NULL);
    self->status = nadir_pack_paragraph(row, _("Working…"), "caption");
    gtk_widget_set_hexpand(self->status, TRUE);
    self->undo = add_history_button(self, row, "edit-undo-symbolic", _("Undo"), "<Control>z");
    self->redo =
        add_history_button(self, row, "edit-redo-symbolic", _("Redo"), "<Control><Shift>z");
}

static void add_form(FigureDialog *self, GtkWidget *page)
{
    const NadirFigureKind kind = self->start.plot != NULL ? NADIR_FIGURE_PLOT : NADIR_FIGURE_MAP;
    const NadirRect view = nadir_viewport_visible(nadir_canvas_viewport(self->window->canvas), 0);
    self->form = nadir_figure_form_new(self->document, kind, self->start.view_state, view);
    GtkWidget *scroller =
        nadir_pack(page, nadir_scroller_new(nadir_pack(NULL, self->form, "padded")), NULL);
    g_object_set(scroller, "width-request", 330, "hexpand", FALSE, "overlay-scrolling", FALSE,
                 NULL);
}

static FigureDialog *new_state(NadirWindow *window, const NadirPlot *plot)
{
    NadirArena *arena = nadir_arena_new();
    NadirDocument *document = window->workspace.document;
    FigureDialog self = {.arena = arena, .window = window, .document = document};
    self.start.project =
        nadir_arena_keep(arena, nadir_project_ref(nadir_document_project(document)),
                         (GDestroyNotify)nadir_project_unref);
    self.start.view_state = nadir_arena_keep(arena, nadir_window_view_state(window),
                                             (GDestroyNotify)nadir_view_state_free);
    if (plot != NULL) {
        const NadirPlot copy = nadir_plot_copy(arena, plot);
        self.start.plot = nadir_arena_copy(arena, &copy, sizeof copy);
    }
    return nadir_arena_copy(arena, &self, sizeof self);
}

void nadir_window_show_figure(NadirWindow *window, const NadirPlot *plot)
{
    FigureDialog *self = new_state(window, plot);
    NadirEngine *engine = nadir_document_engine(self->document);
    GtkWidget *page = nadir_pack_row(NULL, 0, NULL);
    self->button = nadir_pack(NULL, gtk_button_new_with_mnemonic(_("_Save…")), "suggested-action");
    self->dialog = nadir_page_dialog_new(GTK_WINDOW(window), _("Figure"), page, self->button, 1080);
    g_object_set(self->dialog, "default-height", 660, NULL);
    g_object_set_data(G_OBJECT(self->dialog), "designer", self);
    g_object_set_data_full(G_OBJECT(self->dialog), "arena", self->arena,
                           (GDestroyNotify)nadir_arena_unref);
    g_object_set_data_full(G_OBJECT(self->dialog), "document", g_object_ref(self->document),
                           g_object_unref);
    self->previewing = nadir_background_task_new(self->dialog, engine, draw, take_preview);
    self->saving =
        nadir_background_task_new(self->dialog, engine, nadir_run_job_on_worker, take_saved);
    add_preview(self, page);
    add_form(self, page);
    nadir_connect(self->button, "clicked", choose_file, self->dialog);
    nadir_connect(self->document, "changed", follow_document, self->dialog);
    g_signal_connect(self->dialog, "unrealize", G_CALLBACK(stop), NULL);
    follow_document(self->dialog);
    gtk_window_present(GTK_WINDOW(self->dialog));
    gtk_widget_child_focus(self->form, GTK_DIR_TAB_FORWARD);
}
