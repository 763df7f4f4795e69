/* The dialog that previews a figure and saves it. It works on the project as that was at its start.
 */
#include "figure/page.h"
#include "figure/plot.h"
#include "ui/controls/field.h"
#include "ui/dialogs/file-dialog.h"
#include "ui/window/window-private.h"

enum {
    PREVIEW_WIDTH = 900, /* pixels */
    MAX_OFFERED = 30,    /* layers */
};

enum {
    AREA_ALL,
    AREA_VIEW,
    AREA_REGIONS,
    AREA_COUNT
};

static const double mm_per_inch = 25.4;

typedef struct {
    NadirArena *arena;
    NadirWindow *window;
    NadirPageRequest start;
    NadirRect areas[AREA_COUNT];
    NadirBackgroundTask *previewing, *saving;
    GtkWidget *dialog, *picture, *status, *button, *title, *credit, *width, *dpi, *area, *polygons;
    GtkWidget *layers[MAX_OFFERED];
} FigureDialog;

typedef struct {
    NadirArena *arena;
    NadirPageRequest request;
    GdkTexture *texture;
} Preview;

static FigureDialog *state_of(gpointer dialog)
{
    return g_object_get_data(dialog, "designer");
}

static gboolean draw(gpointer job, NadirRun *run, GError **error)
{
    Preview *result = job;
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirPage *page = nadir_page_compose(arena, &result->request, run, error);
    if (page == NULL)
        return FALSE;
    cairo_surface_t *surface = nadir_page_render(page, error);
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
    gtk_widget_set_sensitive(self->button, error == NULL);
    if (error != NULL) {
        g_autofree char *message = g_utf8_make_valid(error->message, -1);
        show_status(self, message, TRUE);
        return;
    }
    const double width = result->request.width_mm;
    g_autofree char *size = g_strdup_printf(
        _("%.0f × %.0f mm"), width,
        width / gdk_paintable_get_intrinsic_aspect_ratio(GDK_PAINTABLE(result->texture)));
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

static gboolean read_number(FigureDialog *self, GtkWidget *field, int minimum, int maximum,
                            double *number)
{
    *number = nadir_readable_parse(nadir_field_text(field));
    if (*number >= minimum && *number <= maximum)
        return TRUE;
    g_autofree char *limits = g_strdup_printf(_("Give a number from %d to %d."), minimum, maximum);
    nadir_field_mark_invalid(field);
    show_status(self, limits, TRUE);
    return FALSE;
}

static void read_maps(FigureDialog *self, NadirPageRequest *request)
{
    request->area = self->areas[gtk_drop_down_get_selected(GTK_DROP_DOWN(self->area))];
    request->hides_features = !gtk_check_button_get_active(GTK_CHECK_BUTTON(self->polygons));
    request->layer_count = 0;
    for (int i = 0; i < MAX_OFFERED && self->layers[i] != NULL; i++) {
        if (request->layer_count == NADIR_MAX_MAPS)
            break;
        if (!gtk_check_button_get_active(GTK_CHECK_BUTTON(self->layers[i])))
            continue;
        request->layers[request->layer_count] =
            GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(self->layers[i]), "layer"));
        request->layer_count++;
    }
}

/* The request's texts live in the arena. */
static gboolean read_request(FigureDialog *self, NadirArena *arena, NadirPageRequest *request)
{
    *request = self->start;
    double dpi;
    if (!read_number(self, self->width, NADIR_MIN_WIDTH_MM, NADIR_MAX_WIDTH_MM,
                     &request->width_mm) ||
        !read_number(self, self->dpi, NADIR_MIN_DPI, NADIR_MAX_DPI, &dpi))
        return FALSE;
    request->dpi = (int)dpi;
    request->title = nadir_arena_string(arena, nadir_field_text(self->title));
    if (*nadir_field_text(self->credit) != '\0')
        request->credit = nadir_arena_string(arena, nadir_field_text(self->credit));
    if (request->plot == NULL)
        read_maps(self, request);
    return TRUE;
}

static void preview(GtkWidget *dialog)
{
    FigureDialog *self = state_of(dialog);
    if (nadir_background_task_is_running(self->saving))
        return;
    g_autoptr(NadirArena) arena = nadir_arena_new_child(self->arena);
    Preview *result = nadir_arena_copy(arena, &(Preview){.arena = arena}, sizeof *result);
    NadirPageRequest *request = &result->request;
    gboolean is_valid = read_request(self, arena, request);
    gtk_widget_set_sensitive(self->button, is_valid);
    if (!is_valid) {
        nadir_background_task_cancel(self->previewing);
        return;
    }
    request->dpi = (int)fmin(request->dpi, PREVIEW_WIDTH * mm_per_inch / request->width_mm);
    nadir_background_task_start(self->previewing, g_steal_pointer(&arena), result);
    show_status(self, _("Working…"), FALSE);
}

static void save(gpointer dialog, const char *const *paths, GtkFileChooser *chooser)
{
    FigureDialog *self = state_of(dialog);
    g_autoptr(NadirArena) arena = nadir_arena_new_child(self->arena);
    NadirJob *job = nadir_job_new(arena, self->start.project);
    job->view_state = self->start.view_state;
    if (!read_request(self, arena, &job->figure))
        return;
    nadir_job_add_output(job,
                         nadir_output_from_dialog(arena, NADIR_OUTPUT_FIGURE, paths[0], chooser));
    nadir_background_task_start(self->saving, g_steal_pointer(&arena), job);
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

static GtkWidget *add_field(FigureDialog *self, GtkWidget *column, const char *title, int number)
{
    GtkWidget *field = nadir_field_new(title, number > 0 ? 6 : 0);
    if (number > 0) {
        nadir_field_show(nadir_pack_titled(column, title, field), nadir_readable(number).text);
    } else {
        nadir_pack_label(column, title, NULL);
        nadir_pack(column, field, NULL);
    }
    nadir_connect(field, "typed", preview, self->dialog);
    return field;
}

static GtkWidget *add_check(FigureDialog *self, GtkWidget *column, const char *title,
                            gboolean is_active)
{
    GtkWidget *check =
        nadir_pack(column,
                   g_object_new(GTK_TYPE_CHECK_BUTTON, "child", nadir_pack_label(NULL, title, NULL),
                                "active", is_active, NULL),
                   NULL);
    nadir_set_accessible_name(check, title);
    nadir_connect(check, "toggled", preview, self->dialog);
    return check;
}

/* Returns the bounds of the regions with a margin, so that their outlines are clear of the frame.
 */
static NadirRect find_regions(FigureDialog *self)
{
    NadirDocument *document = self->window->workspace.document;
    const NadirFeatureSet *set = nadir_regions_set(document);
    const NadirShapes *shapes =
        set != NULL ? nadir_regions_place(document, set->features, self->arena, NULL) : NULL;
    if (shapes == NULL || nadir_rect_is_empty(shapes->bounds))
        return (NadirRect){0};
    return nadir_rect_intersect(
        nadir_rect_grow(shapes->bounds, MAX(shapes->bounds.width, shapes->bounds.height) / 10 + 1),
        (NadirRect){0, 0, shapes->width, shapes->height});
}

static void offer_layer(FigureDialog *self, GtkWidget *column, int *count, const NadirLayer *layer,
                        gboolean is_active)
{
    self->layers[*count] = add_check(self, column, layer->name, is_active);
    g_object_set_data(G_OBJECT(self->layers[*count]), "layer", GUINT_TO_POINTER(layer->id));
    (*count)++;
}

static void add_map_controls(FigureDialog *self, GtkWidget *column)
{
    const NadirProject *project = self->start.project;
    self->areas[AREA_VIEW] = nadir_viewport_visible(nadir_canvas_viewport(self->window->canvas), 0);
    self->areas[AREA_REGIONS] = find_regions(self);
    self->area = nadir_pack_titled(
        column, _("Area"),
        nadir_drop_down_new((const char *const[]){
            _("Whole scene"), _("Current view"),
            nadir_rect_is_empty(self->areas[AREA_REGIONS]) ? NULL : _("Regions"), NULL}));
    nadir_connect(self->area, "notify::selected", preview, self->dialog);
    self->polygons = add_check(self, column, _("Polygons and points"), TRUE);
    gtk_widget_set_visible(self->polygons, project->sets->len > 0);
    if (project->layers->len == 1)
        return;
    gtk_widget_set_margin_top(nadir_pack_label(column, _("Side by side"), "heading"), 6);
    int count = 0;
    for (int i = 0; i < self->start.layer_count; i++)
        offer_layer(self, column, &count, nadir_project_layer(project, self->start.layers[i]),
                    TRUE);
    for (guint i = 0; i < project->layers->len && count < MAX_OFFERED; i++) {
        gboolean is_offered = FALSE;
        for (int j = 0; j < self->start.layer_count; j++)
            is_offered |= self->start.layers[j] == nadir_project_layer_at(project, i)->id;
        if (!is_offered)
            offer_layer(self, column, &count, nadir_project_layer_at(project, i), FALSE);
    }
}

static void stop(GtkWidget *dialog)
{
    nadir_background_task_cancel(state_of(dialog)->previewing);
}

void nadir_window_show_figure(NadirWindow *window, const NadirPlot *plot)
{
    NadirDocument *document = window->workspace.document;
    NadirArena *arena = nadir_arena_new();
    FigureDialog *self =
        nadir_arena_copy(arena, &(FigureDialog){.arena = arena, .window = window}, sizeof *self);
    self->start.project =
        nadir_arena_keep(arena, nadir_project_ref(nadir_document_project(document)),
                         (GDestroyNotify)nadir_project_unref);
    self->start.view_state = nadir_arena_keep(arena, nadir_window_view_state(window),
                                              (GDestroyNotify)nadir_view_state_free);
    nadir_page_follow_swipe(&self->start);
    if (plot != NULL) {
        const NadirPlot copy = nadir_plot_copy(arena, plot);
        self->start.plot = nadir_arena_copy(arena, &copy, sizeof copy);
    }

    GtkWidget *page = nadir_pack_row(NULL, 12, "padded");
    self->button = nadir_pack(NULL, gtk_button_new_with_mnemonic(_("_Save…")), "suggested-action");
    self->dialog = nadir_page_dialog_new(GTK_WINDOW(window), _("Figure"), page, self->button, 980);
    g_object_set_data(G_OBJECT(self->dialog), "designer", self);
    g_object_set_data_full(G_OBJECT(self->dialog), "arena", arena,
                           (GDestroyNotify)nadir_arena_unref);
    self->previewing = nadir_background_task_new(self->dialog, nadir_document_engine(document),
                                                 draw, take_preview);
    self->saving = nadir_background_task_new(self->dialog, nadir_document_engine(document),
                                             nadir_run_job_on_worker, take_saved);

    /* The picture lies over an empty box, so that the page fits the dialog and not the other way
     * round. */
    GtkWidget *frame =
        nadir_pack(page,
                   g_object_new(GTK_TYPE_OVERLAY, "child", nadir_pack_row(NULL, 0, NULL), "hexpand",
                                TRUE, NULL),
                   "canvas");
    self->picture = g_object_new(GTK_TYPE_PICTURE, "alternative-text", _("Preview"), NULL);
    gtk_overlay_add_overlay(GTK_OVERLAY(frame), self->picture);
    GtkWidget *column = nadir_pack_column(page, 6, NULL);
    g_object_set(column, "width-request", 270, "hexpand", FALSE, NULL);
    self->title = add_field(self, column, _("Title"), 0);
    self->credit = add_field(self, column, _("Credit"), 0);
    nadir_field_hint(self->credit, plot == NULL ? _("That of the sensor") : NULL);
    self->width = add_field(self, column, _("Width in mm"), NADIR_DEFAULT_WIDTH_MM);
    self->dpi = add_field(self, column, _("Dots to an inch"), NADIR_DEFAULT_DPI);
    self->status = nadir_pack_paragraph(column, _("Working…"), "caption");
    if (plot == NULL)
        add_map_controls(self, column);
    nadir_connect(self->button, "clicked", choose_file, self->dialog);
    g_signal_connect(self->dialog, "unrealize", G_CALLBACK(stop), NULL);
    preview(self->dialog);
    gtk_window_present(GTK_WINDOW(self->dialog));
    gtk_widget_grab_focus(gtk_widget_get_first_child(self->title));
}
