/* The small files that the window writes: recipes, tables and regions. */
#include "features/vector-file.h"
#include "files/rows.h"
#include "pipeline/recipe.h"
#include "pipeline/report.h"
#include "ui/dialogs/file-dialog.h"
#include "ui/panels/spectrum-pane.h"
#include "ui/panels/time-plot.h"
#include "ui/window/window-private.h"

/* One of `text`, `stage` and `set` is set. */
typedef struct {
    NadirArena *arena;
    const char *path;
    const NadirFrame *frame;
    const char *text;
    gboolean is_recipe;
    const NadirStage *stage; /* whose table is to be saved */
    const NadirFeatureSet *set;
    gboolean measures; /* the set, and does not save it */
    gboolean stores;   /* what the stage has learnt, and not its table */
} Saving;

gboolean nadir_check_target(const NadirProject *project, const char *path, GError **error)
{
    return !nadir_project_reads_file(project, path) ||
           nadir_fail_file(error, path, _("It is one of the inputs, so it is never replaced."));
}

gboolean nadir_window_check_steps(NadirWindow *self)
{
    g_autoptr(GError) error = NULL;
    if (!nadir_frame_check(nadir_workspace_frame(&self->workspace), &error))
        nadir_complain(self, _("Fix or Switch Off This Step First"), error->message);
    return error == NULL;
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
    const NadirFrame *frame = nadir_workspace_frame(&self->workspace);
    const char *stem = frame->project->layers->len > 1 ? frame->layer->name
                                                       : nadir_layer_scene(frame->layer)->name;
    g_autofree char *name = g_strdelimit(g_strconcat(stem, ending, NULL), "/", '-');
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

static char *tabulate(const Saving *saving, NadirRun *run, GError **error)
{
    NadirStage stage = *saving->stage;
    stage.notes = nadir_arena_string_list(saving->arena);
    if (saving->stores)
        return stage.step->module->store(&stage, run, error);
    g_auto(NadirResultTable) table = {0};
    if (!nadir_stage_tabulate(&stage, run, &table, error))
        return NULL;
    if (table.rows == NULL)
        table = (NadirResultTable){json_array_new(), &stage.output->grid};
    return nadir_result_table_to_text(&table, saving->path, error);
}

static char *measure(const Saving *saving, NadirRun *run, GError **error)
{
    const NadirImage *image = nadir_frame_replan(saving->frame, nadir_frame_values(saving->frame),
                                                 saving->arena, run, error);
    const NadirShapes *shapes =
        image != NULL
            ? nadir_features_place_within(saving->set->features, saving->arena, &image->grid, error)
            : NULL;
    const NadirZones *zones =
        shapes != NULL ? nadir_zones_measure(run, image, shapes, -1, error) : NULL;
    g_autoptr(JsonArray) rows = zones != NULL
                                    ? nadir_zones_to_rows(zones, image, saving->set->features,
                                                          nadir_feature_set_name_field(saving->set))
                                    : NULL;
    return rows != NULL ? nadir_rows_to_csv(rows) : NULL;
}

static gboolean save_on_worker(gpointer job, NadirRun *run, GError **error)
{
    const Saving *saving = job;
    if (!nadir_check_target(saving->frame->project, saving->path, error))
        return FALSE;
    if (saving->set != NULL && !saving->measures) {
        g_autoptr(NadirStagedFile) file =
            nadir_features_write(saving->set->features, saving->path, error);
        return file != NULL && nadir_staged_file_commit(file, error);
    }
    g_autofree char *table = saving->stage != NULL ? tabulate(saving, run, error) : NULL;
    if (saving->set != NULL)
        table = measure(saving, run, error);
    if (*error != NULL)
        return FALSE;
    const char *text = table != NULL ? table : saving->text;
    return nadir_file_replace(saving->path, text, strlen(text), error);
}

static void take_saved(gpointer owner, gpointer job, const GError *error)
{
    NadirWindow *self = owner;
    const Saving *saving = job;
    nadir_window_tell_written(self, saving->path, error);
    if (!saving->is_recipe || error != NULL)
        return;
    nadir_document_mark_steps_saved(self->workspace.document, saving->frame->layer);
    nadir_window_follow_with_recovery(self);
}

/* Takes the text. */
static void start_saving(NadirWindow *self, const char *path, Saving saving)
{
    if (saving.text == NULL && saving.stage == NULL && saving.set == NULL) {
        nadir_complain(self, _("The File Was Not Saved"), _("There is nothing to save yet."));
        return;
    }
    saving.frame = nadir_workspace_frame(&self->workspace);
    NadirArena *arena = saving.arena = nadir_arena_new_child(saving.frame->arena);
    saving.path = nadir_arena_string(arena, path);
    nadir_arena_keep(arena, (char *)saving.text, g_free);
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

static void save_spectra(gpointer self, const char *const *paths, GtkFileChooser *chooser)
{
    start_saving(self, paths[0],
                 (Saving){.text = nadir_spectrum_pane_to_csv(((NadirWindow *)self)->spectra)});
}

static void save_series(gpointer self, const char *const *paths, GtkFileChooser *chooser)
{
    start_saving(self, paths[0],
                 (Saving){.text = nadir_time_plot_to_csv(((NadirWindow *)self)->time_plot)});
}

static void save_statistics(gpointer self, const char *const *paths, GtkFileChooser *chooser)
{
    if (nadir_window_check_steps(self))
        start_saving(self, paths[0],
                     (Saving){.set = nadir_regions_set(((NadirWindow *)self)->workspace.document),
                              .measures = TRUE});
}

static void save_regions(gpointer self, const char *const *paths, GtkFileChooser *chooser)
{
    if (nadir_vector_is_writable(paths[0]))
        start_saving(self, paths[0],
                     (Saving){.set = nadir_regions_set(((NadirWindow *)self)->workspace.document)});
    else
        nadir_complain(self, _("The File Was Not Saved"),
                       _("Its name must end in .geojson, .gpkg or .kml."));
}

static void save_table(gpointer owner, const char *const *paths, GtkFileChooser *chooser)
{
    NadirWindow *self = owner;
    const NadirStage *stage =
        nadir_frame_stage(nadir_workspace_frame(&self->workspace),
                          GPOINTER_TO_INT(g_object_get_data(G_OBJECT(chooser), "position")));
    if (nadir_window_check_steps(self))
        start_saving(self, paths[0],
                     (Saving){.stage = stage,
                              .stores = g_object_get_data(G_OBJECT(chooser), "stores") != NULL});
}

static void save_model(gpointer self, const char *const *paths, GtkFileChooser *chooser)
{
    g_object_set_data(G_OBJECT(chooser), "stores", self);
    save_table(self, paths, chooser);
}

static const struct {
    const char *action, *title, *ending;
    NadirFilesChosen save;
} kinds[] = {
    {"save-recipe", N_("Save the Recipe"), "-recipe.json", save_recipe},
    {"export-spectra", N_("Save the Spectra as CSV"), "-spectra.csv", save_spectra},
    {"export-series", N_("Save the Values as CSV"), "-dates.csv", save_series},
    {"export-statistics", N_("Export the Statistics as CSV"), "-regions.csv", save_statistics},
    {"export-regions", N_("Export the Regions as .geojson, .gpkg or .kml"), "-regions.geojson",
     save_regions},
    {"export-table", N_("Export the Table as CSV"), "-table.csv", save_table},
    {"export-points", N_("Export the Points as .csv or .geojson"), "-points.csv", save_table},
    {"save-model", N_("Save the Model"), "-model.json", save_model},
};

static void choose_file(GSimpleAction *action, GVariant *position, gpointer data)
{
    NadirWindow *self = data;
    int kind = 0;
    while (!g_str_equal(kinds[kind].action, g_action_get_name(G_ACTION(action))))
        kind++;
    if (nadir_errand_is_running(self->saving)) {
        nadir_tell(self, _("An export is already running."));
        return;
    }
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
    if (!nadir_frame_needs_project(frame)) {
        for (guint i = 0; i < frame->layer->scenes->len; i++)
            for (const char *const *path =
                     ((const NadirScene *)frame->layer->scenes->pdata[i])->paths;
                 *path != NULL; path++)
                nadir_command_append_word(command, *path);
        nadir_pipeline_append_text(frame->recipe, g_string_append(command, " -o output.tif"));
    } else if (nadir_document_path(self->workspace.document) != NULL &&
               nadir_document_is_saved(self->workspace.document)) {
        nadir_command_append_word(command, nadir_document_path(self->workspace.document));
        nadir_command_append_word(g_string_append(command, " -o output.tif --layer"),
                                  frame->layer->name);
    } else {
        nadir_tell(
            self,
            _("This layer needs others. Save the project first, and the command will run that."));
        return;
    }
    g_autofree char *valid = g_utf8_make_valid(command->str, -1);
    gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(self)), valid);
    nadir_tell(self, _("The command is on the clipboard."));
}

void nadir_window_set_up_saving(NadirWindow *self)
{
    for (guint i = 0; i < G_N_ELEMENTS(kinds); i++)
        nadir_window_add_scene_actions(
            self,
            &(GActionEntry){kinds[i].action, choose_file,
                            kinds[i].save == save_table || kinds[i].save == save_model ? "i"
                                                                                       : NULL},
            1);
    nadir_window_add_scene_actions(self, &(GActionEntry){"copy-command", copy_command}, 1);
    self->saving = nadir_errand_new(self, nadir_document_engine(self->workspace.document),
                                    save_on_worker, take_saved);
}
