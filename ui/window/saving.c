/* The small files that the window writes: recipes, tables and the view as a PNG. */
#include "export/staged-file.h"
#include "formats/text.h"
#include "pipeline/recipe.h"
#include "pipeline/rows.h"
#include "ui/dialogs/file-dialog.h"
#include "ui/panels/legend.h"
#include "ui/panels/spectrum-pane.h"
#include "ui/window/window-private.h"

/* One of `text`, `picture` and `stage` is set. */
typedef struct {
    NadirArena *arena;
    const char *path;
    const NadirFrame *frame;
    const char *text;
    gboolean is_recipe;
    cairo_surface_t *picture;
    const NadirStage *stage; /* whose points are to be saved */
} Saving;

gboolean nadir_check_target(const NadirPlan *plan, const char *path, GError **error)
{
    return !nadir_plan_reads_file(plan, path) ||
           nadir_fail_file(error, path, _("It is one of the inputs, so it is never replaced."));
}

void nadir_window_tell_written(NadirWindow *self, const char *path, const GError *error)
{
    g_autofree char *name = g_filename_display_basename(path);
    if (error != NULL) {
        nadir_complain(self, _("The File Was Not Saved"), error->message);
        return;
    }
    nadir_tell(self, _("Saved %s"), name);
    g_free(self->folder);
    self->folder = g_path_get_dirname(path);
}

GtkFileChooser *nadir_window_new_save_dialog(NadirWindow *self, const char *title,
                                             const char *ending)
{
    const NadirScene *scene = nadir_workspace_frame(&self->workspace)->setup->scenes->pdata[0];
    g_autofree char *name = g_strdelimit(g_strconcat(scene->name, ending, NULL), "/", '-');
    GtkFileChooser *chooser = nadir_file_dialog_new(self, title, GTK_FILE_CHOOSER_ACTION_SAVE);
    gtk_file_chooser_set_current_name(chooser, name);
    const char *suffix = strrchr(ending, '.') + 1;
    g_autofree char *kind = g_strconcat("*.", suffix, NULL);
    nadir_file_dialog_filter(chooser, kind, suffix);
    g_autoptr(GFile) folder = self->folder != NULL ? g_file_new_for_path(self->folder) : NULL;
    if (folder != NULL)
        gtk_file_chooser_set_current_folder(chooser, folder, NULL);
    return chooser;
}

static cairo_status_t append_bytes(void *bytes, const unsigned char *data, unsigned length)
{
    g_string_append_len(bytes, (const char *)data, length);
    return CAIRO_STATUS_SUCCESS;
}

static char *list_points(const Saving *saving, NadirRun *run, GError **error)
{
    NadirInsight insight = {saving->arena};
    NadirStage stage = *saving->stage;
    stage.notes = nadir_arena_string_list(saving->arena);
    if (!stage.step->module->explain(&stage, run, &insight, error))
        return NULL;
    return nadir_points_to_text(insight.points != NULL ? insight.points
                                                       : nadir_rows_new(saving->arena),
                                &stage.output->grid, saving->path);
}

static gboolean save_on_worker(gpointer job, NadirRun *run, GError **error)
{
    const Saving *saving = job;
    if (!nadir_check_target(saving->frame->result, saving->path, error))
        return FALSE;
    g_autofree char *points = saving->stage != NULL ? list_points(saving, run, error) : NULL;
    if (saving->stage != NULL && points == NULL)
        return FALSE;
    g_autoptr(GString) bytes = g_string_new(points != NULL ? points : saving->text);
    if (saving->picture != NULL)
        cairo_surface_write_to_png_stream(saving->picture, append_bytes, bytes);
    g_autoptr(NadirStagedFile) file = nadir_staged_file_new(saving->path, error);
    return file != NULL && nadir_staged_file_write(file, 0, bytes->str, bytes->len, error) &&
           nadir_staged_file_commit(file, error);
}

static void take_saved(gpointer owner, gpointer job, const GError *error)
{
    NadirWindow *self = owner;
    const Saving *saving = job;
    nadir_window_tell_written(self, saving->path, error);
    if (!saving->is_recipe || error != NULL)
        return;
    nadir_document_mark_saved(self->workspace.document, saving->frame->setup);
    if (self->closes_when_saved)
        gtk_window_close(GTK_WINDOW(self));
}

/* Takes the text or the picture. */
static void start_saving(NadirWindow *self, const char *path, Saving saving)
{
    if (saving.text == NULL && saving.picture == NULL && saving.stage == NULL) {
        nadir_complain(self, _("The File Was Not Saved"), _("There is nothing to save yet."));
        return;
    }
    saving.frame = nadir_workspace_frame(&self->workspace);
    NadirArena *arena = saving.arena = nadir_arena_new_child(saving.frame->arena);
    saving.path = nadir_arena_string(arena, path);
    nadir_arena_keep(arena, (char *)saving.text, g_free);
    nadir_arena_keep(arena, saving.picture, (GDestroyNotify)cairo_surface_destroy);
    nadir_errand_start(self->saving, arena, nadir_arena_copy(arena, &saving, sizeof saving));
}

static void save_recipe(gpointer owner, const char *const *paths, GtkFileChooser *chooser)
{
    NadirWindow *self = owner;
    g_autofree char *text =
        nadir_recipe_to_text(nadir_workspace_frame(&self->workspace)->recipe, TRUE);
    start_saving(self, paths[0],
                 (Saving){.text = g_strconcat(text, "\n", NULL), .is_recipe = TRUE});
}

static void save_view(gpointer owner, const char *const *paths, GtkFileChooser *chooser)
{
    NadirWindow *self = owner;
    if (!nadir_presenter_presence(self->workspace.presenter)->is_exact) {
        nadir_complain(self, _("The File Was Not Saved"),
                       _("The exact picture is not on screen yet."));
        return;
    }
    cairo_surface_t *picture = nadir_canvas_photograph(self->canvas);
    start_saving(self, paths[0],
                 (Saving){.picture = nadir_legend_view_print(self->legend, picture)});
    cairo_surface_destroy(picture);
}

static void save_spectra(gpointer self, const char *const *paths, GtkFileChooser *chooser)
{
    start_saving(self, paths[0],
                 (Saving){.text = nadir_spectrum_pane_to_csv(((NadirWindow *)self)->spectra)});
}

static void save_statistics(gpointer self, const char *const *paths, GtkFileChooser *chooser)
{
    start_saving(self, paths[0],
                 (Saving){.text = nadir_survey_to_csv(((NadirWindow *)self)->workspace.survey)});
}

static void save_points(gpointer owner, const char *const *paths, GtkFileChooser *chooser)
{
    NadirWindow *self = owner;
    const NadirStage *stage =
        nadir_frame_stage(nadir_workspace_frame(&self->workspace),
                          GPOINTER_TO_INT(g_object_get_data(G_OBJECT(chooser), "position")));
    start_saving(
        self, paths[0],
        (Saving){.stage = stage != NULL && stage->step->module->explain != NULL ? stage : NULL});
}

static const struct {
    const char *action, *title, *ending;
    NadirFilesChosen save;
} kinds[] = {
    {"save-recipe", N_("Save the Recipe"), "-recipe.json", save_recipe},
    {"save-view", N_("Save the View as PNG"), ".png", save_view},
    {"export-spectra", N_("Save the Spectra as CSV"), "-spectra.csv", save_spectra},
    {"export-statistics", N_("Export the Statistics as CSV"), "-regions.csv", save_statistics},
    {"export-points", N_("Export the Points as .csv or .geojson"), "-points.csv", save_points},
};

static void choose_file(GSimpleAction *action, GVariant *position, gpointer data)
{
    NadirWindow *self = data;
    int kind = 0;
    while (!g_str_equal(kinds[kind].action, g_action_get_name(G_ACTION(action))))
        kind++;
    self->closes_when_saved = FALSE;
    GtkFileChooser *chooser =
        nadir_window_new_save_dialog(self, _(kinds[kind].title), kinds[kind].ending);
    g_object_set_data(
        G_OBJECT(chooser), "position",
        GINT_TO_POINTER(position != NULL ? MAX(g_variant_get_int32(position), 0) : 0));
    nadir_file_dialog_show(chooser, kinds[kind].save, self);
}

static void copy_command(GSimpleAction *action, GVariant *unused, gpointer data)
{
    NadirWindow *self = data;
    const NadirFrame *frame = nadir_workspace_frame(&self->workspace);
    g_autoptr(GString) command = g_string_new("nadir-cli run");
    for (guint i = 0; i < frame->setup->scenes->len; i++)
        for (const char *const *path = ((const NadirScene *)frame->setup->scenes->pdata[i])->paths;
             *path != NULL; path++)
            nadir_command_append_word(command, *path);
    nadir_pipeline_append_text(frame->recipe, g_string_append(command, " -o output.tif"));
    g_autofree char *valid = g_utf8_make_valid(command->str, -1);
    gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(self)), valid);
    nadir_tell(self, _("The command is on the clipboard."));
}

void nadir_window_set_up_saving(NadirWindow *self)
{
    for (guint i = 0; i < G_N_ELEMENTS(kinds); i++)
        nadir_window_add_scene_actions(self,
                                       &(GActionEntry){kinds[i].action, choose_file,
                                                       kinds[i].save == save_points ? "i" : NULL},
                                       1);
    nadir_window_add_scene_actions(self, &(GActionEntry){"copy-command", copy_command}, 1);
    self->saving = nadir_errand_new(self, nadir_document_engine(self->workspace.document),
                                    save_on_worker, take_saved);
}
