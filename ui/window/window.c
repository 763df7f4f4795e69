/* The window, its title and views, and how it closes. */
#include "base/path.h"
#include "ui/controls/motion-filter.h"
#include "ui/window/window-private.h"

G_DEFINE_FINAL_TYPE(NadirWindow, nadir_window, ADW_TYPE_APPLICATION_WINDOW)

static void close_anyway(NadirWindow *self, gpointer unused)
{
    self->may_close = TRUE;
    gtk_window_close(GTK_WINDOW(self));
}

static void stop_export(NadirWindow *self, const char *response, GtkWindow *dialog)
{
    nadir_background_task_cancel(self->exporting);
    nadir_background_task_cancel(self->saving);
    gtk_window_set_transient_for(dialog, NULL); /* it outlives the window */
    gtk_window_close(GTK_WINDOW(self));
}

static void ask_about_export(NadirWindow *self)
{
    GtkWidget *widget = adw_message_dialog_new(
        GTK_WINDOW(self), _("Stop the Export?"),
        _("An export is running. If you close now, its file is not written."));
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(widget);
    adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "stop", _("_Stop and Close"),
                                     NULL);
    adw_message_dialog_set_response_appearance(dialog, "stop", ADW_RESPONSE_DESTRUCTIVE);
    adw_message_dialog_set_default_response(dialog, "cancel");
    nadir_connect(dialog, "response::stop", stop_export, self);
    nadir_present_dialog(widget);
}

static gboolean close_request(GtkWindow *window)
{
    NadirWindow *self = NADIR_WINDOW(window);
    if (nadir_background_task_is_running(self->exporting) ||
        nadir_background_task_is_running(self->saving)) {
        ask_about_export(self);
        return TRUE;
    }
    if (!self->may_close && !nadir_document_is_saved(self->workspace.document)) {
        nadir_window_confirm_unsaved(self, (NadirContinuation){.call = close_anyway});
        return TRUE;
    }
    nadir_window_end_recovery(self);
    g_object_set(self->basemap, "is-on", FALSE, NULL); /* which ends its downloads */
    gtk_window_get_default_size(window, &self->settings->width, &self->settings->height);
    self->settings->is_maximized = gtk_window_is_maximized(window);
    nadir_background_task_cancel(self->opening);
    nadir_background_task_cancel(self->simulating);
    nadir_background_task_cancel(self->project_io);
    return GTK_WINDOW_CLASS(nadir_window_parent_class)->close_request(window);
}

static void finalize(GObject *object)
{
    NadirWindow *self = NADIR_WINDOW(object);
    nadir_workspace_clear(&self->workspace);
    g_clear_pointer(&self->waiting_recipe, g_ptr_array_unref);
    g_clear_pointer(&self->continuation.arena, nadir_arena_unref);
    g_ptr_array_unref(self->scene_actions);
    g_ptr_array_unref(self->parts);
    g_free(self->folder);
    G_OBJECT_CLASS(nadir_window_parent_class)->finalize(object);
}

static void dispose(GObject *object)
{
    g_clear_object(&NADIR_WINDOW(object)->basemap);
    gtk_widget_dispose_template(GTK_WIDGET(object), nadir_window_get_type());
    G_OBJECT_CLASS(nadir_window_parent_class)->dispose(object);
}

static void nadir_window_class_init(NadirWindowClass *window_class)
{
    GtkWidgetClass *class = GTK_WIDGET_CLASS(window_class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    G_OBJECT_CLASS(class)->finalize = finalize;
    GTK_WINDOW_CLASS(class)->close_request = close_request;
    gtk_widget_class_set_template_from_resource(class, "/org/nadir/Nadir/ui/window.ui");
    gtk_widget_class_bind_template_child(class, NadirWindow, open_button);
    gtk_widget_class_bind_template_child(class, NadirWindow, views);
    gtk_widget_class_bind_template_child(class, NadirWindow, pages);
    gtk_widget_class_bind_template_child(class, NadirWindow, stage);
    gtk_widget_class_bind_template_child(class, NadirWindow, overlay);
    gtk_widget_class_bind_template_child(class, NadirWindow, activities);
    gtk_widget_class_bind_template_child(class, NadirWindow, problem);
    gtk_widget_class_bind_template_child(class, NadirWindow, content);
    gtk_widget_class_bind_template_child(class, NadirWindow, columns);
    gtk_widget_class_bind_template_child(class, NadirWindow, project_name);
    gtk_widget_class_bind_template_child(class, NadirWindow, scene_name);
    gtk_widget_class_bind_template_child(class, NadirWindow, panels);
    gtk_widget_class_bind_template_child(class, NadirWindow, recent_list);
    gtk_widget_class_bind_template_child(class, NadirWindow, jobs);
    gtk_widget_class_bind_template_child(class, NadirWindow, rows);
    gtk_widget_class_bind_template_child(class, NadirWindow, recent_menu);
}

static void nadir_window_init(NadirWindow *self)
{
    self->scene_actions = g_ptr_array_new();
    self->parts = g_ptr_array_new();
    gtk_widget_init_template(GTK_WIDGET(self));
    nadir_set_accessible_name(gtk_widget_get_last_child(self->open_button),
                              _("Recent Scenes and More"));
}

static void show_views(NadirWindow *self, const NadirFrame *frame)
{
    for (NadirView view = 0; view < NADIR_VIEW_COUNT; view++) {
        g_autofree char *obstacle = nadir_frame_explain_unavailable(frame, view);
        g_autofree char *help = g_strdup_printf("%s (%d)", _(nadir_views[view].help), view + 1);
        gtk_widget_set_sensitive(self->view_buttons[view], obstacle == NULL);
        nadir_set_tooltip(self->view_buttons[view], obstacle != NULL ? obstacle : help);
    }
    const NadirImage *image = frame->all_steps->output;
    const char *title = _(nadir_views[NADIR_VIEW_BANDS].title);
    if (nadir_image_legend(image) != NULL)
        title = _("Map");
    else if (image->bands->is_standalone)
        title = _("Result");
    else if (image->band_count == 1)
        title =
            image->bands->quantity == NADIR_QUANTITY_INDEX ? image->bands->name : _("Single band");
    gtk_button_set_label(GTK_BUTTON(self->view_buttons[NADIR_VIEW_BANDS]), title);
    gtk_label_set_ellipsize(
        GTK_LABEL(gtk_button_get_child(GTK_BUTTON(self->view_buttons[NADIR_VIEW_BANDS]))),
        PANGO_ELLIPSIZE_END);
}

static const char *name_scene(NadirArena *arena, const NadirFrame *frame)
{
    const NadirLayer *layer = frame->layer;
    if (frame->project->layers->len > 1)
        return layer->name;
    const char *name = nadir_layer_scene(layer)->name;
    if (layer->scenes->len > 1)
        return nadir_arena_printf(arena, "%s + %u", name, layer->scenes->len - 1);
    return name;
}

void nadir_window_show_title(NadirWindow *self)
{
    NadirDocument *document = self->workspace.document;
    const NadirFrame *frame = nadir_document_frame(document);
    if (frame == NULL) {
        nadir_show_text(self->project_name, NULL);
        gtk_window_set_title(GTK_WINDOW(self), "Nadir");
        return;
    }
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const char *path = nadir_document_path(document);
    const char *mark = nadir_document_is_saved(document) ? "" : "• ";
    const char *scene = name_scene(arena, frame);
    const char *project = path != NULL ? nadir_path_title(arena, path) : NULL;
    nadir_show_text(self->scene_name, scene);
    nadir_show_text(
        self->project_name,
        nadir_arena_printf(arena, "%s%s", mark, project != NULL ? project : _("Untitled")));
    nadir_set_tooltip(self->project_name, path);
    gtk_window_set_title(GTK_WINDOW(self), nadir_arena_printf(arena, "%s%s – Nadir", mark,
                                                              project != NULL ? project : scene));
}

static void follow_document(NadirWindow *self, NadirChange change)
{
    const NadirFrame *frame = nadir_workspace_frame(&self->workspace);
    nadir_window_show_title(self);
    nadir_window_schedule_recovery_copy(self);
    if (change == NADIR_CHANGE_DRAG)
        return;
    show_views(self, frame);
    gtk_widget_show(self->views);
    gtk_stack_set_visible_child_name(GTK_STACK(self->pages), "scene");
    GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(self));
    if (change == NADIR_CHANGE_SCENE &&
        (focus == NULL || !gtk_widget_is_ancestor(focus, self->columns)))
        gtk_widget_grab_focus(GTK_WIDGET(self->canvas));
}

static void follow_presenter(NadirWindow *self)
{
    nadir_window_follow_network(self);
    const char *failure =
        nadir_engine_device_failure(nadir_document_engine(self->workspace.document));
    if (failure != NULL && !self->has_reported_device_failure)
        nadir_show_error(self, _("The CPU Has Taken Over"), failure);
    self->has_reported_device_failure = failure != NULL;
}

static void add_view_buttons(NadirWindow *self)
{
    for (NadirView view = 0; view < NADIR_VIEW_COUNT; view++) {
        g_autofree char *action = g_strconcat("win.view::", nadir_views[view].name, NULL);
        GtkWidget *button = gtk_toggle_button_new_with_label(_(nadir_views[view].title));
        gtk_label_set_ellipsize(GTK_LABEL(gtk_button_get_child(GTK_BUTTON(button))),
                                PANGO_ELLIPSIZE_END);
        gtk_widget_set_focus_on_click(button, FALSE);
        gtk_actionable_set_detailed_action_name(GTK_ACTIONABLE(button), action);
        self->view_buttons[view] = nadir_pack(self->views, button, NULL);
    }
}

static void report_threshold_reset(NadirWindow *self, const char *title)
{
    nadir_show_toast(
        self, _("The threshold of “%s” was reset, since it would now mean something else."), title);
}

static void begin_workspace(NadirWindow *self, NadirEngine *engine)
{
    nadir_workspace_init(&self->workspace, engine);
    /* This handler runs after that of the actions, since enabling one makes all its buttons
     * sensitive. */
    g_signal_connect_object(self->workspace.document, "changed", G_CALLBACK(follow_document), self,
                            G_CONNECT_SWAPPED | G_CONNECT_AFTER);
    nadir_connect(self->workspace.document, "threshold-reset", report_threshold_reset, self);
    nadir_connect(self->workspace.presenter, "changed", follow_presenter, self);
    nadir_window_add_parts(self);
}

void nadir_window_clear(NadirWindow *self)
{
    g_autoptr(NadirEngine) engine =
        nadir_engine_ref(nadir_document_engine(self->workspace.document));
    nadir_background_task_cancel(self->opening);
    nadir_background_task_cancel(self->simulating);
    gtk_stack_set_visible_child_name(GTK_STACK(self->pages), "empty");
    gtk_widget_hide(self->views);
    nadir_window_forget_hosts(self);
    nadir_window_remove_parts(self);
    nadir_workspace_clear(&self->workspace);
    begin_workspace(self, engine);
    nadir_window_connect_actions(self);
    nadir_window_show_title(self);
    nadir_window_schedule_recovery_copy(self);
}

NadirWindow *nadir_window_new(GtkApplication *application, NadirEngine *engine,
                              NadirSettings *settings)
{
    NadirWindow *self = g_object_new(nadir_window_get_type(), "application", application,
                                     "default-width", settings->width, "default-height",
                                     settings->height, "maximized", settings->is_maximized, NULL);
    self->settings = settings;
    nadir_window_set_up_layout(self);
    nadir_window_set_up_network(self);
    begin_workspace(self, engine);
    add_view_buttons(self);
    nadir_filter_synthetic_motion(GTK_WINDOW(self));
    nadir_window_set_up_actions(self);
    nadir_window_set_up_opening(self);
    nadir_window_set_up_exporting(self);
    nadir_window_set_up_saving(self);
    nadir_window_set_up_layers(self);
    nadir_window_set_up_project(self);
    nadir_window_set_up_welcome(self);
    nadir_window_connect_actions(self);
    return self;
}

void nadir_window_follow_device(NadirWindow *window)
{
    nadir_model_changed(window->workspace.presenter);
}

const NadirWorkspace *nadir_window_workspace(NadirWindow *window)
{
    return &window->workspace;
}

NadirCanvas *nadir_window_canvas(NadirWindow *window)
{
    return window->canvas;
}

GtkWidget *nadir_window_pipeline_panel(NadirWindow *window)
{
    return window->pipeline_panel;
}
