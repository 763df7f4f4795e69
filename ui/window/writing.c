/* What every file that the window writes has in common: its dialog, its job, and its result. */
#include "base/path.h"
#include "ui/dialogs/file-dialog.h"
#include "ui/window/window-private.h"

gboolean nadir_window_check_steps(NadirWindow *self)
{
    g_autoptr(GError) error = NULL;
    if (!nadir_frame_check(nadir_workspace_frame(&self->workspace), &error))
        nadir_show_error(self, _("Fix or Switch Off This Step First"), error->message);
    return error == NULL;
}

static void add_extension_filter(GtkFileChooser *chooser, const char *extensions)
{
    g_autoptr(GString) name = g_string_new(extensions);
    g_string_replace(g_string_prepend(name, "*."), "|", ", *.", 0);
    g_autofree char *suffixes = g_strdelimit(g_strdup(extensions), "|", ' ');
    nadir_file_dialog_filter(chooser, name->str, suffixes);
}

GtkFileChooser *nadir_window_new_save_dialog(NadirWindow *self, const char *title,
                                             const char *ending, const char *extensions)
{
    const NadirFrame *frame = nadir_workspace_frame(&self->workspace);
    const char *stem = frame->project->layers->len > 1 ? frame->layer->name
                                                       : nadir_layer_scene(frame->layer)->name;
    g_autofree char *name = g_strdelimit(g_strconcat(stem, ending, NULL), "/", '-');
    GtkFileChooser *chooser = nadir_file_dialog_new(self, title, GTK_FILE_CHOOSER_ACTION_SAVE);
    gtk_file_chooser_set_current_name(chooser, name);
    g_object_set_data_full(G_OBJECT(chooser), "extension", g_strdup(strrchr(ending, '.')), g_free);
    add_extension_filter(chooser, extensions);
    g_autoptr(GFile) folder = self->folder != NULL ? g_file_new_for_path(self->folder) : NULL;
    if (folder != NULL)
        gtk_file_chooser_set_current_folder(chooser, folder, NULL);
    return chooser;
}

NadirOutput nadir_output_from_dialog(NadirArena *arena, NadirOutputKind kind, const char *path,
                                     GtkFileChooser *chooser)
{
    gboolean has_extension =
        g_regex_match_simple("\\.[a-z][a-z0-9]{1,7}$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    if (has_extension)
        return (NadirOutput){.kind = kind,
                             .path = nadir_arena_string(arena, path),
                             .may_replace = g_file_test(path, G_FILE_TEST_EXISTS)};
    const char *extension = g_object_get_data(G_OBJECT(chooser), "extension");
    return (NadirOutput){.kind = kind, .path = nadir_arena_printf(arena, "%s%s", path, extension)};
}

NadirJob *nadir_window_new_job(NadirWindow *self, NadirArena *arena)
{
    NadirJob *job = nadir_job_new(arena, nadir_document_project(self->workspace.document));
    job->view_state = nadir_arena_keep(arena, nadir_window_view_state(self),
                                       (GDestroyNotify)nadir_view_state_free);
    return job;
}

gboolean nadir_run_job_on_worker(gpointer job, NadirRun *run, GError **error)
{
    run->is_live = FALSE;
    return nadir_job_prepare(job, run, error) && nadir_job_execute(job, run, error);
}

char *nadir_explain_job_failure(const NadirJob *job, const GError *error)
{
    if (!g_error_matches(error, NADIR_ERROR, NADIR_ERROR_EXISTS))
        return g_utf8_make_valid(error->message, -1);
    g_autofree char *name = g_filename_display_basename(nadir_job_output(job, 0)->path);
    return g_strdup_printf(_("%s exists, or a file that goes with it does. Choose it in the "
                             "dialog to replace it, or give another name."),
                           name);
}

/* Lists the warnings that the window does not show already. */
static char *list_new_warnings(NadirWindow *self, const NadirJob *job)
{
    g_autoptr(GArray) shown = nadir_warnings_list(&self->workspace);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < job->warnings->len; i++) {
        const char *warning = job->warnings->pdata[i];
        if (!nadir_warnings_contain(shown, warning))
            g_string_append_printf(text, "%s%s", text->len > 0 ? "\n\n" : "", warning);
    }
    return g_string_free(text, FALSE);
}

static void suggest_repeating(NadirWindow *self, gpointer unused)
{
    nadir_show_toast(self,
                     _("The file was not saved. Save it again, and its data will be fetched."));
}

void nadir_window_show_job_result(NadirWindow *self, const NadirJob *job, const GError *error)
{
    if (nadir_window_ask_consent(self, error, NULL, (NadirContinuation){.call = suggest_repeating}))
        return;
    if (error != NULL) {
        g_autofree char *cause = nadir_explain_job_failure(job, error);
        nadir_show_error(self, _("The File Was Not Saved"), cause);
        return;
    }
    const char *path = nadir_job_output(job, 0)->path;
    g_autofree char *name = g_filename_display_basename(path);
    g_autofree char *warnings = list_new_warnings(self, job);
    nadir_show_toast(self, _("Saved %s"), name);
    if (*warnings != '\0')
        nadir_show_error(self, _("The File Was Saved with Warnings"), warnings);
    g_free(self->folder);
    self->folder = g_path_get_dirname(path);
}
