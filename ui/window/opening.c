/* Opening scenes, recipes and spectral libraries: by drop, by dialog, or from the recent ones. */
#include "engine/sweep.h"
#include "formats/library.h"
#include "pipeline/recipe.h"
#include "simulate/simulate.h"
#include "ui/controls/activity.h"
#include "ui/dialogs/file-dialog.h"
#include "ui/window/window-private.h"

enum {
    MOST_TRIAL_SIDE = 1024 /* pixels */
};

typedef struct {
    NadirArena *arena;
    const char *const *paths; /* or NULL */
    const char *recipe_path;  /* or NULL */
    gboolean simulates;       /* into the only path */
    gboolean asks;            /* whether the scene is to replace an open one, or join it */

    /* Those that were found */
    GPtrArray *scenes, *recipe, *carried_recipe;
    NadirValue *library;
} Opening;

static GPtrArray *keep_list(NadirArena *arena, GPtrArray *list)
{
    return nadir_arena_keep(arena, list, (GDestroyNotify)g_ptr_array_unref);
}

/* Reads a preview of the first picture, so that a broken file is found before it takes the place of
 * the open scene. The pixels stay in the cache. */
static gboolean try_pixels(NadirScene *scene, NadirRun *run, GError **error)
{
    NadirFrame *frame = nadir_frame_new(nadir_setup_new(scene));
    g_autoptr(NadirArena) arena = frame->arena;
    int level = 0;
    while (MAX(scene->image->grid.width, scene->image->grid.height) >> level > MOST_TRIAL_SIDE)
        level++;
    const NadirImage *image = nadir_frame_preview(frame, NADIR_LAYER_IMAGERY, level);
    image = image != NULL ? image : nadir_scene_image(scene, arena, level);
    run->cpu_only = TRUE;
    g_autofree float *values = nadir_read_values(run, image->signals, MIN(image->band_count, 3),
                                                 nadir_grid_bounds(&image->grid), error);
    return values != NULL;
}

static gboolean open_scenes(Opening *opening, NadirRun *run, GError **error)
{
    g_autoptr(GPtrArray) no_steps = nadir_pipeline_new();
    const GPtrArray *steps = opening->recipe != NULL ? opening->recipe : no_steps;
    opening->scenes =
        keep_list(opening->arena, nadir_pipeline_open_scenes_cancellable(steps, opening->paths,
                                                                         run->cancellable, error));
    if (opening->scenes == NULL)
        return FALSE;
    NadirScene *scene = opening->scenes->pdata[0];
    if (scene->recipe != NULL &&
        nadir_recipe_parse(no_steps, scene->recipe, opening->paths[0], NULL) && no_steps->len > 0)
        opening->carried_recipe = keep_list(opening->arena, g_steal_pointer(&no_steps));
    return try_pixels(scene, run, error);
}

static gboolean open_library(Opening *opening, GError **error)
{
    const NadirModule *targets = nadir_module_find("targets", NULL);
    const NadirParameter *parameter =
        nadir_module_parameter(targets, nadir_module_find_parameter(targets, "library", NULL));
    opening->library =
        nadir_arena_keep(opening->arena, nadir_value_parse(parameter, opening->paths[0], error),
                         (GDestroyNotify)nadir_value_unref);
    return opening->library != NULL;
}

static gboolean is_recipe(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return g_regex_match_simple("(?<!mtl)\\.json$", name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static gboolean open_on_worker(gpointer job, NadirRun *run, GError **error)
{
    Opening *opening = job;
    gboolean is_single = opening->paths != NULL && opening->paths[1] == NULL;
    if (is_single && opening->simulates &&
        !nadir_simulate_landsat(run, NADIR_DEFAULT_SIMULATION, opening->paths[0], error))
        return FALSE;
    if (is_single && opening->recipe_path == NULL && is_recipe(opening->paths[0])) {
        opening->recipe_path = opening->paths[0];
        opening->paths = NULL;
    }
    if (opening->recipe_path != NULL) {
        opening->recipe = keep_list(opening->arena, nadir_pipeline_new());
        if (!nadir_recipe_load(opening->recipe, opening->recipe_path, error))
            return FALSE;
    }
    if (opening->paths == NULL)
        return TRUE;
    return is_single && nadir_library_is_at(opening->paths[0]) ? open_library(opening, error)
                                                               : open_scenes(opening, run, error);
}

static void list_recent(NadirWindow *self)
{
    g_menu_remove_all(self->recent_menu);
    nadir_empty_box(self->recent_list);
    for (guint i = 0; i < self->settings->recent->len; i++) {
        const char *const *paths = self->settings->recent->pdata[i];
        g_autofree char *name = g_filename_display_basename(paths[0]);
        g_autofree char *action = g_strdup_printf("win.open-recent(%u)", i);
        g_autoptr(GString) label = g_string_new(name);
        g_string_replace(label, "_", "__", 0);
        g_menu_append(self->recent_menu, label->str, action);
        if (i >= 3)
            continue;
        GtkWidget *button =
            g_object_new(GTK_TYPE_BUTTON, "child", nadir_pack_label(NULL, name, NULL),
                         "tooltip-text", paths[0], "halign", GTK_ALIGN_CENTER, NULL);
        nadir_name_widget(button, name);
        gtk_actionable_set_detailed_action_name(GTK_ACTIONABLE(button), action);
        nadir_pack(self->recent_list, button, "flat");
    }
}

static void apply_recipe(NadirWindow *self, GPtrArray *recipe)
{
    NadirDocument *document = self->workspace.document;
    if (nadir_document_frame(document) == NULL) {
        g_clear_pointer(&self->waiting_recipe, g_ptr_array_unref);
        self->waiting_recipe = g_ptr_array_ref(recipe);
        nadir_tell(self, _("The recipe will be applied to the scene that you open."));
        return;
    }
    NadirSetup *setup = nadir_document_edit(document);
    nadir_setup_take_recipe(setup, recipe);
    nadir_document_mark_saved(document, setup);
    nadir_document_commit(document, setup, 0);
}

static void apply_library(NadirWindow *self, NadirValue *library)
{
    if (nadir_workspace_frame(&self->workspace) == NULL) {
        nadir_complain(self, _("This Is a Spectral Library"),
                       _("Open a scene first. The library then names the materials in it."));
        return;
    }
    NadirSetup *setup = nadir_document_edit(self->workspace.document);
    NadirStep *targets = setup->view_steps->pdata[NADIR_VIEW_TARGETS];
    nadir_step_set_value(targets, nadir_module_find_parameter(targets->module, "library", NULL),
                         library);
    setup->view = NADIR_VIEW_TARGETS;
    nadir_document_commit(self->workspace.document, setup, 0);
}

static void replace_scene(NadirWindow *self, const Opening *opening)
{
    g_autoptr(GPtrArray) waiting = g_steal_pointer(&self->waiting_recipe);
    if (nadir_document_open(self->workspace.document, opening->scenes,
                            opening->recipe != NULL ? opening->recipe : waiting))
        nadir_tell(self, _("Your steps were kept. “Reset Steps” in the menu starts afresh."));
    if (opening->simulates)
        return;
    nadir_settings_add_recent(self->settings, opening->paths);
    list_recent(self);
}

/* Scenes that cannot be joined leave the setup as it was. */
static void join_scene(NadirWindow *self, NadirScene *scene, const char *module)
{
    g_autoptr(NadirSetup) setup = nadir_document_edit(self->workspace.document);
    nadir_setup_join_scene(setup, scene, module);
    const NadirFrame *trial = nadir_frame_new(nadir_setup_copy(setup));
    g_autoptr(NadirArena) arena = trial->arena;
    const NadirStep *joining = nadir_pipeline_find_joining(trial->setup->steps);
    for (int i = 0; i < trial->outcome_count; i++) {
        if (trial->outcomes[i].step == joining && trial->outcomes[i].error != NULL) {
            nadir_complain(self, _("The Scenes Cannot Be Joined"), trial->outcomes[i].error);
            return;
        }
    }
    nadir_document_commit(self->workspace.document, g_steal_pointer(&setup), 0);
}

static void take_answer(NadirWindow *self, const char *response, GObject *dialog)
{
    const Opening *opening = g_object_get_data(dialog, "opening");
    if (g_str_equal(response, "replace"))
        replace_scene(self, opening);
    else if (g_str_equal(response, "recipe"))
        apply_recipe(self, opening->carried_recipe);
    else if (!g_str_equal(response, "cancel"))
        join_scene(self, opening->scenes->pdata[0], response);
}

static void ask_what_to_do(NadirWindow *self, Opening *opening)
{
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(
        adw_message_dialog_new(GTK_WINDOW(self), _("A Scene Is Already Open"), NULL));
    adw_message_dialog_format_body(
        dialog, _("%s can replace it, be registered to it, or form a mosaic with it."),
        ((const NadirScene *)opening->scenes->pdata[0])->name);
    adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "mosaic", _("_Mosaic"),
                                     "coregister", _("Re_gister"), NULL);
    if (opening->carried_recipe != NULL)
        adw_message_dialog_add_response(dialog, "recipe", _("_Apply Its Recipe"));
    adw_message_dialog_add_response(dialog, "replace", _("_Replace"));
    adw_message_dialog_set_response_appearance(dialog, "replace", ADW_RESPONSE_SUGGESTED);
    adw_message_dialog_set_default_response(dialog, "replace");
    adw_message_dialog_set_close_response(dialog, "cancel");
    g_object_set_data(G_OBJECT(dialog), "opening", opening);
    g_object_set_data_full(G_OBJECT(dialog), "arena", nadir_arena_ref(opening->arena),
                           (GDestroyNotify)nadir_arena_unref);
    nadir_connect(dialog, "response", take_answer, self);
    gtk_window_present(GTK_WINDOW(dialog));
}

static void take_opened(gpointer owner, gpointer job, const GError *error)
{
    NadirWindow *self = owner;
    Opening *opening = job;
    if (error != NULL)
        nadir_complain(self, _("The File Cannot Be Opened"), error->message);
    else if (opening->library != NULL)
        apply_library(self, opening->library);
    else if (opening->scenes == NULL)
        apply_recipe(self, opening->recipe);
    else if (opening->asks && nadir_workspace_frame(&self->workspace) != NULL)
        ask_what_to_do(self, opening);
    else
        replace_scene(self, opening);
}

static void start_opening(NadirWindow *self, Opening opening)
{
    g_autofree char *name =
        g_filename_display_basename(opening.paths != NULL ? opening.paths[0] : opening.recipe_path);
    g_autofree char *text = opening.simulates ? g_strdup(_("Simulating a Landsat scene…"))
                                              : g_strdup_printf(_("Opening %s…"), name);
    NadirArena *arena = opening.arena = nadir_arena_new();
    opening.paths =
        nadir_arena_keep(arena, g_strdupv((char **)opening.paths), (GDestroyNotify)g_strfreev);
    opening.recipe_path = nadir_arena_string(arena, opening.recipe_path);
    nadir_errand_cancel(self->opening);
    nadir_errand_start(self->opening, arena, nadir_arena_copy(arena, &opening, sizeof opening));
    nadir_activity_begin(self->opening_bar, text);
}

void nadir_window_open(NadirWindow *window, const char *const *paths, const char *recipe)
{
    if (paths != NULL || recipe != NULL)
        start_opening(window, (Opening){.paths = paths, .recipe_path = recipe});
}

void nadir_window_open_simulated(NadirWindow *window, const char *recipe)
{
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "nadir", "simulated", NULL);
    start_opening(window, (Opening){.paths = (const char *const[]){folder, NULL},
                                    .recipe_path = recipe,
                                    .simulates = TRUE});
}

gboolean nadir_window_is_opening(NadirWindow *window)
{
    return nadir_errand_is_running(window->opening);
}

static gboolean take_drop(NadirWindow *self, const GValue *value)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (const GSList *file = g_value_get_boxed(value); file != NULL; file = file->next)
        if (g_file_peek_path(file->data) != NULL)
            g_ptr_array_add(paths, (gpointer)g_file_peek_path(file->data));
    if (paths->len > 0)
        start_opening(self, (Opening){.paths = (const char *const *)paths->pdata, .asks = TRUE});
    else
        nadir_tell(self, _("Only local files can be used."));
    return paths->len > 0;
}

static void open_chosen(gpointer self, const char *const *paths, GtkFileChooser *chooser)
{
    nadir_window_open(self, paths, NULL);
}

static void add_chosen(gpointer self, const char *const *paths, GtkFileChooser *chooser)
{
    start_opening(self, (Opening){.paths = paths, .asks = TRUE});
}

static void open_chosen_recipe(gpointer self, const char *const *paths, GtkFileChooser *chooser)
{
    nadir_window_open(self, NULL, paths[0]);
}

static void choose_files(GSimpleAction *action, GVariant *unused, gpointer self)
{
    gboolean adds = g_str_equal(g_action_get_name(G_ACTION(action)), "add-scene");
    GtkFileChooser *chooser = nadir_file_dialog_new(
        self, adds ? _("Add a Scene") : _("Open a Scene"), GTK_FILE_CHOOSER_ACTION_OPEN);
    gtk_file_chooser_set_select_multiple(chooser, TRUE);
    nadir_file_dialog_filter(
        chooser, _("Scenes and spectra"),
        "tif tiff txt xml json tar gz tgz zip hdr img dat bsq bil bip sli csv");
    nadir_file_dialog_show(chooser, adds ? add_chosen : open_chosen, self);
}

static void choose_folder(GSimpleAction *action, GVariant *unused, gpointer self)
{
    nadir_file_dialog_show(nadir_file_dialog_new(self, _("Open a Scene’s Folder"),
                                                 GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER),
                           open_chosen, self);
}

static void choose_recipe(GSimpleAction *action, GVariant *unused, gpointer self)
{
    GtkFileChooser *chooser =
        nadir_file_dialog_new(self, _("Open a Recipe"), GTK_FILE_CHOOSER_ACTION_OPEN);
    nadir_file_dialog_filter(chooser, _("Recipes and Nadir’s exports"), "json tif tiff");
    nadir_file_dialog_show(chooser, open_chosen_recipe, self);
}

static void open_recent(GSimpleAction *action, GVariant *index, gpointer data)
{
    const GPtrArray *recent = ((NadirWindow *)data)->settings->recent;
    if ((guint)g_variant_get_int32(index) < recent->len)
        nadir_window_open(data, recent->pdata[g_variant_get_int32(index)], NULL);
}

static void open_simulated(GSimpleAction *action, GVariant *unused, gpointer self)
{
    nadir_window_open_simulated(self, NULL);
}

static void reset_steps(GSimpleAction *action, GVariant *unused, gpointer data)
{
    NadirDocument *document = ((NadirWindow *)data)->workspace.document;
    NadirSetup *setup = nadir_setup_new(nadir_document_frame(document)->setup->scenes->pdata[0]);
    nadir_document_mark_saved(document, setup);
    nadir_document_commit(document, setup, 0);
}

void nadir_window_set_up_opening(NadirWindow *self)
{
    static const GActionEntry always[] = {
        {"open", choose_files},
        {"open-folder", choose_folder},
        {"open-recipe", choose_recipe},
        {"simulate", open_simulated},
        {"open-recent", open_recent, "i"},
    };
    static const GActionEntry with_scene[] = {{"add-scene", choose_files},
                                              {"reset-steps", reset_steps}};
    g_action_map_add_action_entries(G_ACTION_MAP(self), always, G_N_ELEMENTS(always), self);
    nadir_window_add_scene_actions(self, with_scene, G_N_ELEMENTS(with_scene));
    self->opening = nadir_errand_new(self, nadir_document_engine(self->workspace.document),
                                     open_on_worker, take_opened);
    self->opening_bar = nadir_pack(self->activities, nadir_activity_new(self->opening), NULL);

    GtkDropTarget *target = gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);
    gtk_event_controller_set_propagation_phase(GTK_EVENT_CONTROLLER(target), GTK_PHASE_CAPTURE);
    nadir_connect(target, "drop", take_drop, self);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(target));
    list_recent(self);
}
