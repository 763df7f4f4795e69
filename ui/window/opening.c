/* Opening scenes, features, recipes and spectral libraries: by drop, by dialog, or from the recent
 * ones. */
#include "engine/sweep.h"
#include "pipeline/recipe.h"
#include "project/project-file.h"
#include "raster/resample/align.h"
#include "raster/transformer.h"
#include "simulate/simulate.h"
#include "source/catalogue/item-path.h"
#include "source/catalogue/item-product.h"
#include "source/formats/library.h"
#include "source/products/scene-open.h"
#include "source/remote/url.h"
#include "source/vector/vector-file.h"
#include "ui/controls/activity.h"
#include "ui/dialogs/dialogs.h"
#include "ui/dialogs/file-dialog.h"
#include "ui/presets/presets.h"
#include "ui/presets/spectral-presets.h"
#include "ui/window/window-private.h"

enum {
    MAX_TRIAL_SIDE = 1024, /* pixels */
    MAX_TRIALS = 4,        /* scenes */
    MAX_LISTED_FAILURES = 10,
    MAX_RECENT_BUTTONS = 3,
};

typedef struct {
    NadirArena *arena;
    const char *const *paths; /* or NULL */
    const char *recipe_path;  /* or NULL */
    gboolean simulates;       /* into the only path */
    gboolean asks;            /* whether the scene is to replace an open one, or join it */

    /* The worker fills in those that it finds. */
    GPtrArray *scenes, *sets, *recipe, *carried_recipe;
    GPtrArray *failures;    /* of the scenes in a folder of them; else NULL */
    GPtrArray *hosts;       /* that the files name */
    const char *items_path; /* of the STAC items that are the scenes, or NULL */
    gboolean fills_area;    /* the first of those covers the area of their search */
    NadirValue *library;
    const NadirVariable *variables; /* of which users must choose */
} Opening;

static GPtrArray *keep_list(NadirArena *arena, GPtrArray *list)
{
    return nadir_arena_keep(arena, list, (GDestroyNotify)g_ptr_array_unref);
}

/* Reads a preview of the first picture, so that a broken file is found before it takes the place of
 * the open scene. The pixels stay in the cache. */
static gboolean try_pixels(NadirScene *scene, NadirRun *run, GError **error)
{
    NadirFrame *frame = nadir_frame_new_alone(nadir_preset_layer(scene));
    g_autoptr(NadirArena) arena = frame->arena;
    int level = 0;
    while (MAX(scene->image->grid.width, scene->image->grid.height) >> level > MAX_TRIAL_SIDE)
        level++;
    const NadirImage *image = nadir_frame_preview(frame, NADIR_RENDER_PASS_IMAGERY, level);
    if (image == NULL)
        image = nadir_scene_image(scene, arena, level);
    run->cpu_only = TRUE;
    g_autofree float *values = nadir_read_values(run, image->signals, MIN(image->band_count, 3),
                                                 nadir_grid_bounds(&image->grid), error);
    return values != NULL;
}

/* Files of one band each are the bands of a scene if they fit together. Others are scenes. */
static GPtrArray *open_together_or_apart(const char *const *paths, gboolean prefers_apart,
                                         GCancellable *cancellable, GError **error)
{
    g_autoptr(NadirScene) whole =
        nadir_scene_open_cancellable(paths, cancellable, paths[1] == NULL ? error : NULL);
    if (whole == NULL && paths[1] == NULL)
        return NULL;
    gboolean is_stack_of_scenes = whole != NULL && paths[1] != NULL &&
                                  !g_str_equal(whole->format, "landsat") &&
                                  whole->image->band_count > (int)g_strv_length((char **)paths);
    if (whole == NULL || (prefers_apart && is_stack_of_scenes))
        return nadir_scenes_open_separately(paths, cancellable, error);
    GPtrArray *scenes = g_ptr_array_new_with_free_func((GDestroyNotify)nadir_scene_unref);
    g_ptr_array_add(scenes, g_steal_pointer(&whole));
    return scenes;
}

/* A folder may hold several scenes. If it does not, the result of opening it as one stands. */
static void open_folder(Opening *opening, const char *folder, NadirRun *run, GError **error)
{
    GPtrArray *failures = nadir_arena_string_list(opening->arena);
    g_autoptr(GPtrArray) scenes =
        nadir_scenes_open_folder(folder, opening->scenes != NULL ? opening->scenes->pdata[0] : NULL,
                                 failures, run->cancellable, NULL);
    if (scenes == NULL)
        return;
    g_clear_error(error);
    opening->failures = failures;
    opening->scenes = keep_list(opening->arena, g_steal_pointer(&scenes));
}

static gboolean open_scenes(Opening *opening, const char *const *paths, NadirRun *run,
                            GError **error)
{
    opening->scenes =
        keep_list(opening->arena,
                  opening->recipe != NULL
                      ? nadir_pipeline_open_scenes(opening->recipe, paths, run->cancellable, error)
                      : open_together_or_apart(paths, opening->asks, run->cancellable, error));
    if (opening->recipe == NULL && paths[1] == NULL)
        open_folder(opening, paths[0], run, error);
    if (opening->scenes == NULL)
        return FALSE;
    NadirScene *scene = opening->scenes->pdata[0];
    if (scene->image == NULL)
        return nadir_names_fail(scene->reference, error);
    g_autoptr(GPtrArray) carried = nadir_pipeline_new();
    if (scene->recipe != NULL && nadir_recipe_parse(carried, scene->recipe, paths[0], NULL) &&
        carried->len > 0)
        opening->carried_recipe = keep_list(opening->arena, g_steal_pointer(&carried));
    for (guint i = 0; i < MIN(opening->scenes->len, MAX_TRIALS); i++)
        if (!try_pixels(opening->scenes->pdata[i], run, error))
            return FALSE;
    /* PROJ reads its database now, and not when the pointer first moves. */
    nadir_grid_to_degrees(&scene->image->grid, &(NadirPosition){0}, 1);
    return TRUE;
}

/* The tiles of a DEM are one raster, and open as any other does. */
static gboolean names_scenes_of_catalogue(const char *path)
{
    g_autoptr(NadirItemList) list =
        nadir_is_item_path(path) ? nadir_item_path_load(path, NULL) : NULL;
    return list != NULL && list->items->len > 0 &&
           !nadir_collection_is_dem(((const NadirItem *)list->items->pdata[0])->collection);
}

/* A scene is padded to the area of its search, unless that is far larger. */
static gboolean fills_area(const NadirScene *scene, const char *items_path)
{
    g_autoptr(NadirItemList) list = nadir_item_path_load(items_path, NULL);
    if (list == NULL || !nadir_area_is_valid(list->area))
        return FALSE;
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirGrid area = nadir_area_to_grid(arena, list->area);
    const NadirGrid *grid = &scene->image->grid;
    NadirRect extent;
    return nadir_grid_find_extent(grid, &area, &extent, NULL) && !nadir_rect_is_empty(extent) &&
           extent.x >= 0 && extent.y >= 0 && nadir_rect_right(extent) <= grid->width &&
           nadir_rect_bottom(extent) <= grid->height;
}

/* No pixels are tried, since the picture is to show while they arrive. */
static gboolean open_items(Opening *opening, const char *const *paths, NadirRun *run,
                           GError **error)
{
    opening->items_path = paths[0];
    opening->scenes =
        keep_list(opening->arena, nadir_item_scenes_open(paths, run->cancellable, error));
    if (opening->scenes == NULL)
        return FALSE;
    const NadirScene *scene = opening->scenes->pdata[0];
    opening->fills_area = fills_area(scene, paths[0]);
    nadir_grid_to_degrees(&scene->image->grid, &(NadirPosition){0}, 1);
    return TRUE;
}

static gboolean is_recipe(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return g_regex_match_simple("(?<!mtl)\\.json$", name, G_REGEX_CASELESS | G_REGEX_RAW, 0) &&
           !nadir_is_item_path(path);
}

/* Opens the vector files, and returns the other paths. */
static const char *const *open_features(Opening *opening, GError **error)
{
    const char **others =
        nadir_arena_alloc(opening->arena, const char *, g_strv_length((char **)opening->paths) + 1);
    const char **next = others;
    opening->sets = keep_list(opening->arena,
                              g_ptr_array_new_with_free_func((GDestroyNotify)nadir_features_unref));
    for (const char *const *path = opening->paths; *path != NULL; path++) {
        if (opening->paths[1] != NULL &&
            nadir_path_has_extension(*path, "shx|dbf|prj|cpg|qix|qmd|sbn|sbx"))
            continue;
        if (nadir_is_item_path(*path) || !nadir_vector_is_at(*path)) {
            nadir_add_hosts_of(opening->hosts, *path);
            *next = *path;
            next++;
            continue;
        }
        NadirFeatures *features = nadir_features_load(*path, error);
        if (features == NULL)
            return NULL;
        g_ptr_array_add(opening->sets, features);
    }
    return others;
}

static gboolean open_paths(Opening *opening, NadirRun *run, GError **error)
{
    if (opening->simulates &&
        !nadir_simulate_landsat(run, NADIR_DEFAULT_SIMULATION, opening->paths[0], error))
        return FALSE;
    const char *const *paths =
        opening->paths != NULL ? open_features(opening, error) : (const char *const[]){NULL};
    if (paths == NULL)
        return FALSE;
    gboolean is_single = paths[0] != NULL && paths[1] == NULL;
    if (is_single && opening->recipe_path == NULL && is_recipe(paths[0])) {
        opening->recipe_path = paths[0];
        paths++;
    }
    if (opening->recipe_path != NULL) {
        nadir_add_hosts_of(opening->hosts, opening->recipe_path);
        opening->recipe = keep_list(opening->arena, nadir_pipeline_new());
        if (!nadir_recipe_load(opening->recipe, opening->recipe_path, error))
            return FALSE;
    }
    if (paths[0] == NULL)
        return TRUE;
    if (is_single && opening->recipe == NULL && names_scenes_of_catalogue(paths[0]))
        return open_items(opening, paths, run, error);
    if (!is_single || !nadir_library_is_at(paths[0])) {
        gboolean is_open = open_scenes(opening, paths, run, error);
        if (opening->paths[1] == NULL && g_error_matches(*error, NADIR_ERROR, NADIR_ERROR_CHOICE))
            opening->variables = nadir_variables_list(opening->arena, paths[0]);
        return is_open;
    }
    opening->library = nadir_arena_keep(opening->arena, nadir_preset_load_library(paths[0], error),
                                        (GDestroyNotify)nadir_value_unref);
    return opening->library != NULL;
}

static gboolean open_on_worker(gpointer job, NadirRun *run, GError **error)
{
    g_cancellable_push_current(run->cancellable);
    gboolean is_open = open_paths(job, run, error);
    g_cancellable_pop_current(run->cancellable);
    return is_open;
}

static void list_recent(NadirWindow *self)
{
    g_menu_remove_all(self->recent_menu);
    nadir_empty_box(self->recent_list);
    for (guint i = 0; i < self->settings->recent->len; i++) {
        const char *const *paths = self->settings->recent->pdata[i];
        g_autofree char *name = g_filename_display_basename(paths[0]);
        g_autofree char *action = g_strdup_printf("win.open-recent(%u)", i);
        g_autofree char *label = nadir_menu_label(name);
        g_menu_append(self->recent_menu, label, action);
        if (i >= MAX_RECENT_BUTTONS)
            continue;
        GtkWidget *button =
            g_object_new(GTK_TYPE_BUTTON, "child", nadir_pack_label(NULL, name, NULL),
                         "tooltip-text", paths[0], "halign", GTK_ALIGN_CENTER, NULL);
        nadir_set_accessible_name(button, name);
        gtk_actionable_set_detailed_action_name(GTK_ACTIONABLE(button), action);
        nadir_pack(self->recent_list, button, "flat");
    }
}

void nadir_window_add_recent(NadirWindow *self, const char *const *paths)
{
    g_autoptr(GPtrArray) public = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    for (const char *const *path = paths; *path != NULL; path++)
        g_ptr_array_add(public, nadir_url_without_secrets(*path));
    nadir_settings_add_recent(self->settings, (const char *const *)public->pdata);
    list_recent(self);
}

void nadir_window_apply_recipe(NadirWindow *self, GPtrArray *recipe)
{
    NadirDocument *document = self->workspace.document;
    if (nadir_document_frame(document) == NULL) {
        g_clear_pointer(&self->waiting_recipe, g_ptr_array_unref);
        self->waiting_recipe = g_ptr_array_ref(recipe);
        nadir_show_toast(self, _("The recipe will be applied to the scene that you open."));
        return;
    }
    NadirLayer *layer = nadir_document_edit(document);
    nadir_layer_take_recipe(layer, recipe);
    nadir_document_mark_steps_saved(document, layer);
    nadir_document_commit(document, layer, 0);
}

static void apply_library(NadirWindow *self, NadirValue *library)
{
    if (nadir_workspace_frame(&self->workspace) == NULL) {
        nadir_show_error(self, _("This Is a Spectral Library"),
                         _("Open a scene first. The library then names the materials in it."));
        return;
    }
    NadirLayer *layer = nadir_document_edit(self->workspace.document);
    nadir_preset_use_library(layer, library);
    nadir_document_commit(self->workspace.document, layer, 0);
}

void nadir_window_replace_scenes(NadirWindow *self, const GPtrArray *scenes,
                                 const GPtrArray *recipe)
{
    g_autoptr(GPtrArray) waiting = g_steal_pointer(&self->waiting_recipe);
    if (nadir_document_replace_scenes(self->workspace.document, scenes,
                                      recipe != NULL ? recipe : waiting))
        nadir_show_toast(self, _("Your steps were kept. “Reset Steps” in the menu starts afresh."));
}

static void take_scenes(NadirWindow *self, Opening *opening)
{
    NadirDocument *document = self->workspace.document;
    GPtrArray *scenes = opening->scenes;
    gboolean has_scene = nadir_document_frame(document) != NULL;
    gboolean has_project =
        nadir_document_path(document) != NULL || nadir_document_project(document)->layers->len > 1;
    if (!opening->simulates)
        nadir_window_add_recent(self, ((const NadirScene *)scenes->pdata[0])->paths);
    if (opening->failures != NULL && opening->failures->len > 0) {
        g_autoptr(GString) causes = g_string_new(NULL);
        for (guint i = 0; i < MIN(opening->failures->len, MAX_LISTED_FAILURES); i++)
            g_string_append_printf(causes, "%s\n", (const char *)opening->failures->pdata[i]);
        nadir_show_error(self, _("Some Scenes Were Left Out"), causes->str);
    }
    if (opening->recipe == NULL &&
        nadir_window_continue_job(self, scenes, opening->failures != NULL))
        return;
    if (opening->failures != NULL && !has_scene)
        nadir_window_open_series(self, scenes);
    else if (opening->recipe == NULL &&
             (scenes->len > 1 || (has_scene && (opening->asks || has_project))))
        nadir_window_offer_scenes(self, opening->arena, scenes, opening->carried_recipe);
    else
        nadir_window_replace_scenes(self, scenes, opening->recipe);
}

static void take_items(NadirWindow *self, Opening *opening)
{
    nadir_window_add_recent(self, (const char *const[]){opening->items_path, NULL});
    if (!nadir_window_continue_job(self, opening->scenes, opening->scenes->len > 1))
        nadir_window_add_items(self, opening->scenes, g_steal_pointer(&opening->sets),
                               opening->fills_area);
}

static void start_opening(NadirWindow *self, Opening opening);

static void open_again(NadirWindow *self, gpointer job)
{
    const Opening *failed = job;
    gboolean is_only_recipe = failed->paths != NULL && failed->recipe_path == failed->paths[0];
    start_opening(self, (Opening){.paths = failed->paths,
                                  .recipe_path = is_only_recipe ? NULL : failed->recipe_path,
                                  .asks = failed->asks});
}

static void take_opened(gpointer owner, gpointer job, const GError *error)
{
    NadirWindow *self = owner;
    Opening *opening = job;
    if (opening->variables != NULL && opening->variables->name != NULL) {
        nadir_show_variables(GTK_WINDOW(self), opening->paths[0], opening->variables);
        return;
    }
    if (nadir_window_ask_consent(
            self, error, opening->hosts,
            (NadirContinuation){.call = open_again, .data = job, .arena = opening->arena}))
        return;
    if (error != NULL) {
        nadir_show_error(self, _("The File Cannot Be Opened"), error->message);
        return;
    }
    nadir_window_note_hosts(self, opening->hosts);
    if (opening->library != NULL)
        apply_library(self, opening->library);
    else if (opening->items_path != NULL)
        take_items(self, opening);
    else if (opening->scenes != NULL)
        take_scenes(self, opening);
    else if (opening->recipe != NULL)
        nadir_window_apply_recipe(self, opening->recipe);
    if (opening->sets != NULL && opening->sets->len > 0)
        nadir_window_add_features(self, opening->sets);
}

static void start_opening(NadirWindow *self, Opening opening)
{
    if (opening.paths != NULL && nadir_is_project_path(opening.paths[0])) {
        nadir_window_open_project(self, opening.paths[0], NULL, FALSE);
        return;
    }
    g_autofree char *path =
        nadir_url_without_secrets(opening.paths != NULL ? opening.paths[0] : opening.recipe_path);
    g_autofree char *name = g_filename_display_basename(path);
    g_autofree char *text = opening.simulates ? g_strdup(_("Simulating a Landsat scene…"))
                                              : g_strdup_printf(_("Opening %s…"), name);
    NadirArena *arena = nadir_arena_new();
    opening.arena = arena;
    opening.hosts = nadir_arena_string_list(arena);
    opening.paths =
        nadir_arena_keep(arena, g_strdupv((char **)opening.paths), (GDestroyNotify)g_strfreev);
    opening.recipe_path = nadir_arena_string(arena, opening.recipe_path);
    nadir_background_task_cancel(self->opening);
    nadir_background_task_start(self->opening, arena,
                                nadir_arena_copy(arena, &opening, sizeof opening));
    nadir_activity_begin(self->opening_bar, text);
}

void nadir_window_open(NadirWindow *window, const char *const *paths, const char *recipe)
{
    if (paths != NULL || recipe != NULL)
        start_opening(window, (Opening){.paths = paths, .recipe_path = recipe});
}

void nadir_window_add_files(NadirWindow *self, const char *const *paths)
{
    start_opening(self, (Opening){.paths = paths, .asks = TRUE});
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
    return nadir_background_task_is_running(window->opening) ||
           nadir_background_task_is_running(window->project_io);
}

/* A drag that only offers to move is reported as refused, or its source might delete the files. */
static gboolean take_drop(NadirWindow *self, const GValue *value, double x, double y,
                          GtkDropTarget *target)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (const GSList *file = g_value_get_boxed(value); file != NULL; file = file->next)
        if (g_file_peek_path(file->data) != NULL)
            g_ptr_array_add(paths, (gpointer)g_file_peek_path(file->data));
    if (paths->len > 0)
        nadir_window_add_files(self, (const char *const *)paths->pdata);
    else
        nadir_show_toast(self, _("Only local files can be used."));
    GdkDrop *drop = gtk_drop_target_get_current_drop(target);
    if (gdk_drop_get_actions(drop) & GDK_ACTION_COPY)
        return paths->len > 0;
    gdk_drop_status(drop, 0, 0);
    return FALSE;
}

static void open_chosen(gpointer self, const char *const *paths, GtkFileChooser *chooser)
{
    nadir_window_open(self, paths, NULL);
}

static void add_chosen(gpointer self, const char *const *paths, GtkFileChooser *chooser)
{
    nadir_window_add_files(self, paths);
}

static void open_chosen_recipe(gpointer self, const char *const *paths, GtkFileChooser *chooser)
{
    nadir_window_open(self, NULL, paths[0]);
}

static void open_location(GSimpleAction *action, GVariant *location, gpointer self)
{
    nadir_window_add_files(self, (const char *const[]){g_variant_get_bytestring(location), NULL});
}

static void choose_files(GSimpleAction *action, GVariant *unused, gpointer self)
{
    gboolean adds = g_str_equal(g_action_get_name(G_ACTION(action)), "add-scene");
    GtkFileChooser *chooser = nadir_file_dialog_new(
        self, adds ? _("Add a Scene") : _("Open a Scene"), GTK_FILE_CHOOSER_ACTION_OPEN);
    gtk_file_chooser_set_select_multiple(chooser, TRUE);
    nadir_file_dialog_filter(chooser, _("Scenes, features, spectra and projects"),
                             "tif tiff txt xml json tar gz tgz zip hdr img dat bsq bil bip sli csv "
                             "jp2 nc hdf h5 he5 vrt safe "
                             "nadir geojson shp gpkg kml kmz");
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
    NadirLayer *layer = nadir_document_edit(document);
    g_autoptr(NadirLayer) fresh = nadir_preset_layer(nadir_layer_scene(layer));
    nadir_layer_keep_first_scene(layer);
    nadir_layer_take_steps(layer, fresh);
    nadir_document_mark_steps_saved(document, layer);
    nadir_document_commit(document, layer, 0);
}

void nadir_window_set_up_opening(NadirWindow *self)
{
    static const GActionEntry always[] = {
        {"open", choose_files},
        {"open-folder", choose_folder},
        {"open-recipe", choose_recipe},
        {"simulate", open_simulated},
        {"open-location", open_location, "ay"},
        {"open-recent", open_recent, "i"},
    };
    static const GActionEntry with_scene[] = {{"add-scene", choose_files},
                                              {"reset-steps", reset_steps}};
    g_action_map_add_action_entries(G_ACTION_MAP(self), always, G_N_ELEMENTS(always), self);
    nadir_window_add_scene_actions(self, with_scene, G_N_ELEMENTS(with_scene));
    self->opening = nadir_background_task_new(self, nadir_document_engine(self->workspace.document),
                                              open_on_worker, take_opened);
    self->opening_bar = nadir_pack(self->activities, nadir_activity_new(self->opening), NULL);

    GtkDropTarget *target =
        gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY | GDK_ACTION_MOVE);
    gtk_event_controller_set_propagation_phase(GTK_EVENT_CONTROLLER(target), GTK_PHASE_CAPTURE);
    nadir_connect(target, "drop", take_drop, self);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(target));
    list_recent(self);
}
