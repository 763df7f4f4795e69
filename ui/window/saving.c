/* The small files that the window writes: recipes, models, tables and regions. */
#include "pipeline/recipe.h"
#include "ui/dialogs/file-dialog.h"
#include "ui/panels/attributes-page.h"
#include "ui/panels/profile-page.h"
#include "ui/panels/spectrum-pane.h"
#include "ui/panels/time-plot.h"
#include "ui/presets/profiles.h"
#include "ui/window/window-private.h"

/* Says what the output is to hold, or shows an error and returns FALSE. `position` is that of the
 * step whose button was pressed. */
typedef gboolean (*Describe)(NadirWindow *self, NadirArena *arena, int position,
                             NadirOutput *output);

typedef struct {
    const char *action, *title, *ending, *extensions;
    NadirOutputKind kind;
    Describe describe;                                          /* or NULL */
    NadirJob *(*new_job)(NadirWindow *self, NadirArena *arena); /* NULL for the project as it is */
} Command;

static gboolean check_found(NadirWindow *self, gconstpointer content)
{
    if (content == NULL)
        nadir_show_error(self, _("The File Was Not Saved"), _("There is nothing to save yet."));
    return content != NULL;
}

static gboolean describe_spectra(NadirWindow *self, NadirArena *arena, int position,
                                 NadirOutput *output)
{
    output->table = nadir_spectrum_pane_tabulate(self->spectra, arena);
    return check_found(self, output->table);
}

static gboolean describe_series(NadirWindow *self, NadirArena *arena, int position,
                                NadirOutput *output)
{
    output->table = nadir_time_plot_tabulate(self->time_plot, arena);
    return check_found(self, output->table);
}

static gboolean describe_statistics(NadirWindow *self, NadirArena *arena, int position,
                                    NadirOutput *output)
{
    const NadirFeatureSet *set = nadir_regions_set(self->workspace.document);
    if (!check_found(self, set))
        return FALSE;
    output->set = set->id;
    return nadir_window_check_steps(self);
}

static gboolean describe_regions(NadirWindow *self, NadirArena *arena, int position,
                                 NadirOutput *output)
{
    const NadirFeatureSet *set = nadir_regions_set(self->workspace.document);
    if (!check_found(self, set))
        return FALSE;
    output->table = nadir_result_table_from_features(arena, set->features);
    return TRUE;
}

static gboolean describe_attributes(NadirWindow *self, NadirArena *arena, int position,
                                    NadirOutput *output)
{
    g_autoptr(GError) error = NULL;
    output->table = nadir_attributes_page_tabulate(self->attributes, arena, &error);
    if (output->table == NULL)
        nadir_show_error(self, _("The File Was Not Saved"), error->message);
    return output->table != NULL;
}

static gboolean describe_step(NadirWindow *self, NadirArena *arena, int position,
                              NadirOutput *output)
{
    const NadirFrame *frame = nadir_workspace_frame(&self->workspace);
    if (!nadir_window_check_steps(self))
        return FALSE;
    const NadirStage *stage = nadir_frame_stage(frame, position);
    if (stage != NULL && output->kind == NADIR_OUTPUT_MODEL && stage->step->module->store == NULL)
        stage = NULL;
    if (!check_found(self, stage))
        return FALSE;
    output->step = frame->outcomes[position].stage + 1;
    return TRUE;
}

static gboolean describe_profile(NadirWindow *self, NadirArena *arena, int position,
                                 NadirOutput *output)
{
    return check_found(self, nadir_profile_page_set(self->profile)) &&
           nadir_window_check_steps(self);
}

static NadirJob *new_profile_job(NadirWindow *self, NadirArena *arena)
{
    g_autoptr(NadirProject) project = nadir_preset_profile_project(
        nadir_workspace_frame(&self->workspace), nadir_profile_page_set(self->profile));
    return nadir_job_new(arena, project);
}

static const Command commands[] = {
    {"save-recipe", N_("Save the Recipe"), "-recipe.json", "json", NADIR_OUTPUT_RECIPE},
    {"export-spectra", N_("Save the Spectra as CSV"), "-spectra.csv", "csv", NADIR_OUTPUT_TABLE,
     describe_spectra},
    {"export-series", N_("Save the Values as CSV"), "-dates.csv", "csv", NADIR_OUTPUT_TABLE,
     describe_series},
    {"export-profile", N_("Export the Profile"), "-profile.csv", "csv|geojson|gpkg|shp",
     NADIR_OUTPUT_TABLE, describe_profile, new_profile_job},
    {"export-statistics", N_("Export the Statistics as CSV"), "-regions.csv", "csv",
     NADIR_OUTPUT_TABLE, describe_statistics},
    {"export-regions", N_("Export the Regions"), "-regions.geojson", "geojson|gpkg|shp|kml",
     NADIR_OUTPUT_FEATURES, describe_regions},
    {"export-attributes-csv", N_("Export the Attribute Table"), "-attributes.csv", "csv",
     NADIR_OUTPUT_TABLE, describe_attributes},
    {"export-attributes-gpkg", N_("Export the Attribute Table"), "-attributes.gpkg", "gpkg",
     NADIR_OUTPUT_TABLE, describe_attributes},
    {"export-attributes-geojson", N_("Export the Attribute Table"), "-attributes.geojson",
     "geojson", NADIR_OUTPUT_TABLE, describe_attributes},
    {"export-attributes-shp", N_("Export the Attribute Table"), "-attributes.shp", "shp",
     NADIR_OUTPUT_TABLE, describe_attributes},
    {"export-table", N_("Export the Table as CSV"), "-table.csv", "csv", NADIR_OUTPUT_TABLE,
     describe_step},
    {"export-points", N_("Export the Points"), "-points.csv", "csv|geojson|gpkg|shp|kml",
     NADIR_OUTPUT_TABLE, describe_step},
    {"save-model", N_("Save the Model"), "-model.json", "json", NADIR_OUTPUT_MODEL, describe_step},
};

static void take_saved(gpointer owner, gpointer data, const GError *error)
{
    NadirWindow *self = owner;
    const NadirJob *job = data;
    nadir_window_show_job_result(self, job, error);
    if (error != NULL || nadir_job_output(job, 0)->kind != NADIR_OUTPUT_RECIPE)
        return;
    nadir_document_mark_steps_saved(self->workspace.document,
                                    nadir_project_layer(job->project, job->project->selected));
    nadir_window_show_title(self);
    nadir_window_schedule_recovery_copy(self);
}

static void start_saving(gpointer owner, const char *const *paths, GtkFileChooser *chooser)
{
    NadirWindow *self = owner;
    const Command *command = g_object_get_data(G_OBJECT(chooser), "command");
    const int position = GPOINTER_TO_INT(g_object_get_data(G_OBJECT(chooser), "position"));
    g_autoptr(NadirArena) arena = nadir_arena_new();
    NadirOutput output = nadir_output_from_dialog(arena, command->kind, paths[0], chooser);
    if (command->describe != NULL && !command->describe(self, arena, position, &output))
        return;
    NadirJob *job = command->new_job != NULL ? command->new_job(self, arena)
                                             : nadir_window_new_job(self, arena);
    nadir_job_add_output(job, output);
    nadir_background_task_start(self->saving, g_steal_pointer(&arena), job);
}

static void choose_file(GSimpleAction *action, GVariant *position, gpointer data)
{
    NadirWindow *self = data;
    const Command *command = commands;
    while (!g_str_equal(command->action, g_action_get_name(G_ACTION(action))))
        command++;
    if (nadir_background_task_is_running(self->saving)) {
        nadir_show_toast(self, _("An export is already running."));
        return;
    }
    GtkFileChooser *chooser =
        nadir_window_new_save_dialog(self, _(command->title), command->ending, command->extensions);
    g_object_set_data(G_OBJECT(chooser), "command", (gpointer)command);
    if (position != NULL)
        g_object_set_data(G_OBJECT(chooser), "position",
                          GINT_TO_POINTER(MAX(g_variant_get_int32(position), 0)));
    nadir_file_dialog_show(chooser, start_saving, self);
}

static void append_scenes_and_steps(GString *command, const NadirFrame *frame)
{
    for (guint i = 0; i < frame->layer->scenes->len; i++) {
        const NadirScene *scene = frame->layer->scenes->pdata[i];
        for (const char *const *path = scene->paths; *path != NULL; path++)
            nadir_command_append_word(command, *path);
    }
    g_string_append(command, " -o output.tif");
    nadir_pipeline_append_text(nadir_frame_values(frame)->steps, command);
}

static void copy_command(GSimpleAction *action, GVariant *unused, gpointer data)
{
    NadirWindow *self = data;
    NadirDocument *document = self->workspace.document;
    const NadirFrame *frame = nadir_document_frame(document);
    g_autoptr(GString) command = g_string_new("nadir-cli run");
    if (!nadir_window_check_steps(self))
        return;
    if (!nadir_frame_needs_project(frame)) {
        append_scenes_and_steps(command, frame);
    } else if (nadir_document_path(document) != NULL && nadir_document_is_saved(document)) {
        nadir_command_append_word(command, nadir_document_path(document));
        g_string_append(command, " -o output.tif --layer");
        nadir_command_append_word(command, frame->layer->name);
    } else {
        nadir_show_toast(
            self,
            _("This layer needs others. Save the project first, and the command will run that."));
        return;
    }
    g_autofree char *valid = g_utf8_make_valid(command->str, -1);
    gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(self)), valid);
    nadir_show_toast(self, _("The command is on the clipboard."));
}

void nadir_window_set_up_saving(NadirWindow *self)
{
    for (guint i = 0; i < G_N_ELEMENTS(commands); i++) {
        const char *parameter = commands[i].describe == describe_step ? "i" : NULL;
        nadir_window_add_scene_actions(self,
                                       &(GActionEntry){.name = commands[i].action,
                                                       .activate = choose_file,
                                                       .parameter_type = parameter},
                                       1);
    }
    nadir_window_add_scene_actions(
        self, &(GActionEntry){.name = "copy-command", .activate = copy_command}, 1);
    self->saving = nadir_background_task_new(self, nadir_document_engine(self->workspace.document),
                                             nadir_run_job_on_worker, take_saved);
}
