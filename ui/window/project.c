/* Saving, opening and closing projects, and the questions that keep work from being lost. */
#include "project/project-file.h"
#include "ui/controls/activity.h"
#include "ui/dialogs/file-dialog.h"
#include "ui/window/window-private.h"

/* The job of the background task, which either saves a project or reads one. */
typedef struct {
    NadirArena *arena;
    const char *path;

    NadirJob *saving;

    NadirProjectReading *reading;
    GPtrArray *hosts; /* that the project names */
    gboolean recovers;
} ProjectIo;

static void clear_continuation(NadirContinuation *continuation)
{
    g_clear_pointer(&continuation->arena, nadir_arena_unref);
    continuation->call = NULL;
}

static void run_continuation(NadirWindow *self)
{
    NadirContinuation continuation = self->continuation;
    self->continuation = (NadirContinuation){0};
    if (continuation.call != NULL)
        continuation.call(self, continuation.data);
    clear_continuation(&continuation);
}

NadirViewState *nadir_window_view_state(NadirWindow *self)
{
    NadirViewState *view_state = nadir_display_save(self->workspace.display);
    nadir_canvas_save(self->canvas, view_state);
    return view_state;
}

static gboolean save_or_load_on_worker(gpointer job, NadirRun *run, GError **error)
{
    const ProjectIo *project_io = job;
    if (project_io->reading != NULL) {
        project_io->reading->cancellable = run->cancellable;
        nadir_add_hosts_of(project_io->hosts, project_io->path);
        return nadir_project_load(project_io->reading, project_io->path, error);
    }
    return nadir_run_job_on_worker(project_io->saving, run, error);
}

/* Takes the arena. */
static void start_saving(NadirWindow *self, NadirArena *arena, NadirOutput output)
{
    ProjectIo project_io = {.arena = arena,
                            .path = nadir_arena_string(arena, output.path),
                            .saving = nadir_window_new_job(self, arena)};
    nadir_job_add_output(project_io.saving, output);
    nadir_background_task_start(self->project_io, arena,
                                nadir_arena_copy(arena, &project_io, sizeof project_io));
}

static void save_chosen(gpointer self, const char *const *paths, GtkFileChooser *chooser)
{
    NadirArena *arena = nadir_arena_new();
    start_saving(self, arena,
                 nadir_output_from_dialog(arena, NADIR_OUTPUT_PROJECT, paths[0], chooser));
}

static void save(NadirWindow *self, gboolean asks)
{
    const char *path = nadir_document_path(self->workspace.document);
    if (path != NULL && !asks)
        start_saving(
            self, nadir_arena_new(),
            (NadirOutput){.kind = NADIR_OUTPUT_PROJECT, .path = path, .may_replace = TRUE});
    else
        nadir_file_dialog_show(
            nadir_window_new_save_dialog(self, _("Save the Project"), ".nadir", "nadir"),
            save_chosen, self);
}

static void choose_saving(GSimpleAction *action, GVariant *unused, gpointer data)
{
    NadirWindow *self = data;
    clear_continuation(&self->continuation);
    save(self, g_str_equal(g_action_get_name(G_ACTION(action)), "save-as"));
}

static void answer_save_question(NadirWindow *self, const char *response, GtkWindow *dialog)
{
    if (g_str_equal(response, "save")) {
        save(self, FALSE);
    } else if (g_str_equal(response, "discard")) {
        gtk_window_set_transient_for(dialog, NULL); /* it may outlive the window */
        run_continuation(self);
    } else {
        clear_continuation(&self->continuation);
    }
}

void nadir_window_confirm_unsaved(NadirWindow *self, NadirContinuation continuation)
{
    clear_continuation(&self->continuation);
    self->continuation = continuation;
    if (nadir_document_is_saved(self->workspace.document)) {
        run_continuation(self);
        return;
    }
    GtkWidget *widget = adw_message_dialog_new(
        GTK_WINDOW(self), _("Save the Project?"),
        _("Its layers, steps or regions have changed. They are lost unless you save them."));
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(widget);
    adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "discard", _("_Discard"),
                                     "save", _("_Save"), NULL);
    adw_message_dialog_set_response_appearance(dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
    adw_message_dialog_set_response_appearance(dialog, "save", ADW_RESPONSE_SUGGESTED);
    adw_message_dialog_set_default_response(dialog, "save");
    nadir_connect(dialog, "response", answer_save_question, self);
    nadir_present_dialog(widget);
}

static void free_reading(gpointer reading)
{
    nadir_project_reading_clear(reading);
    g_free(reading);
}

void nadir_window_open_project(NadirWindow *self, const char *path, const char *const *moves,
                               gboolean recovers)
{
    NadirArena *arena = nadir_arena_new();
    ProjectIo project_io = {
        .arena = arena,
        .path = nadir_arena_string(arena, path),
        .reading = nadir_arena_keep(arena, g_new0(NadirProjectReading, 1), free_reading),
        .hosts = nadir_arena_string_list(arena),
        .recovers = recovers};
    project_io.reading->moves =
        nadir_arena_keep(arena, g_strdupv((char **)moves), (GDestroyNotify)g_strfreev);
    g_autofree char *name = g_filename_display_basename(path);
    g_autofree char *text = g_strdup_printf(_("Opening %s…"), name);
    nadir_background_task_cancel(self->opening);
    nadir_background_task_start(self->project_io, arena,
                                nadir_arena_copy(arena, &project_io, sizeof project_io));
    nadir_activity_begin(self->project_io_bar, text);
}

static void show_project(NadirWindow *self, gpointer job)
{
    const ProjectIo *project_io = job;
    const NadirProjectReading *reading = project_io->reading;
    if (project_io->recovers)
        nadir_window_adopt_recovery(self);
    else
        nadir_window_add_recent(self, (const char *const[]){project_io->path, NULL});
    nadir_window_forget_hosts(self);
    nadir_window_note_hosts(self, project_io->hosts);
    nadir_display_restore(self->workspace.display, reading->view_state);
    nadir_document_open(self->workspace.document, reading->project,
                        project_io->recovers ? reading->original_path : project_io->path,
                        !project_io->recovers && reading->moves == NULL);
    nadir_canvas_restore(self->canvas, reading->view_state);
}

static void take_new_location(gpointer self, const char *const *paths, GtkFileChooser *chooser)
{
    const ProjectIo *project_io = g_object_get_data(G_OBJECT(chooser), "keeping");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *name = g_path_get_basename(project_io->reading->missing);
    g_autofree char *within = g_build_filename(paths[0], name, NULL);
    g_strv_builder_add_many(builder, project_io->reading->missing,
                            g_file_test(within, G_FILE_TEST_EXISTS) ? within : paths[0], NULL);
    if (project_io->reading->moves != NULL)
        g_strv_builder_addv(builder, (const char **)project_io->reading->moves);
    g_auto(GStrv) moves = g_strv_builder_end(builder);
    nadir_window_open_project(self, project_io->path, (const char *const *)moves,
                              project_io->recovers);
}

static void attach(gpointer object, const ProjectIo *project_io)
{
    g_object_set_data(object, "keeping", (gpointer)project_io);
    g_object_set_data_full(object, "arena", nadir_arena_ref(project_io->arena),
                           (GDestroyNotify)nadir_arena_unref);
}

static void answer_missing(NadirWindow *self, const char *response, GObject *dialog)
{
    if (g_str_equal(response, "cancel"))
        return;
    GtkFileChooser *chooser = nadir_file_dialog_new(self, _("Find the Missing File"),
                                                    g_str_equal(response, "file")
                                                        ? GTK_FILE_CHOOSER_ACTION_OPEN
                                                        : GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER);
    attach(chooser, g_object_get_data(dialog, "keeping"));
    nadir_file_dialog_show(chooser, take_new_location, self);
}

static void ask_for_missing(NadirWindow *self, const ProjectIo *project_io)
{
    g_autofree char *name = g_filename_display_basename(project_io->reading->missing);
    g_autofree char *path = g_filename_display_name(project_io->reading->missing);
    GtkWidget *widget = adw_message_dialog_new(GTK_WINDOW(self), NULL, NULL);
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(widget);
    adw_message_dialog_format_heading(dialog, _("Where Is %s?"), name);
    adw_message_dialog_format_body(dialog,
                                   _("The project needs %s, which is not there. Files that have "
                                     "moved with it are found by themselves."),
                                   path);
    adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "folder",
                                     _("Choose a F_older…"), "file", _("Choose a _File…"), NULL);
    attach(dialog, project_io);
    nadir_connect(dialog, "response", answer_missing, self);
    nadir_present_dialog(widget);
}

static void take_saved(NadirWindow *self, const ProjectIo *project_io, const GError *error)
{
    nadir_window_show_job_result(self, project_io->saving, error);
    if (error != NULL) {
        clear_continuation(&self->continuation);
        return;
    }
    nadir_document_mark_saved(self->workspace.document, project_io->saving->project,
                              project_io->path);
    nadir_window_add_recent(self, (const char *const[]){project_io->path, NULL});
    nadir_window_show_title(self);
    nadir_window_schedule_recovery_copy(self);
    run_continuation(self);
}

static void open_again(NadirWindow *self, gpointer job)
{
    const ProjectIo *project_io = job;
    nadir_window_open_project(self, project_io->path, project_io->reading->moves,
                              project_io->recovers);
}

static void finish_saving_or_loading(gpointer self, gpointer job, const GError *error)
{
    const ProjectIo *project_io = job;
    const NadirContinuation retry = {.call = open_again, .data = job, .arena = project_io->arena};
    if (project_io->reading == NULL)
        take_saved(self, project_io, error);
    else if (error == NULL)
        nadir_window_confirm_unsaved(
            self, (NadirContinuation){.call = show_project,
                                      .data = job,
                                      .arena = nadir_arena_ref(project_io->arena)});
    else if (project_io->reading->missing != NULL)
        ask_for_missing(self, project_io);
    else if (!nadir_window_ask_consent(self, error, project_io->hosts, retry))
        nadir_show_error(self, _("The File Cannot Be Opened"), error->message);
}

static void clear_window(NadirWindow *self, gpointer unused)
{
    nadir_window_clear(self);
}

static void close_project(GSimpleAction *action, GVariant *unused, gpointer self)
{
    nadir_window_confirm_unsaved(self, (NadirContinuation){.call = clear_window});
}

void nadir_window_set_up_project(NadirWindow *self)
{
    static const GActionEntry entries[] = {{"save", choose_saving},
                                           {"save-as", choose_saving},
                                           {"new-project", close_project},
                                           {"close-project", close_project}};
    nadir_window_add_scene_actions(self, entries, G_N_ELEMENTS(entries));
    self->project_io =
        nadir_background_task_new(self, nadir_document_engine(self->workspace.document),
                                  save_or_load_on_worker, finish_saving_or_loading);
    self->project_io_bar = nadir_pack(self->activities, nadir_activity_new(self->project_io), NULL);
}
