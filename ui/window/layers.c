/* The ways in which a project gets more layers and feature sets. */
#include "base/path.h"
#include "ui/panels/results-pane.h"
#include "ui/presets/presets.h"
#include "ui/window/window-private.h"

enum {
    MAX_SHOWN = 8 /* of the layers that are added at once */
};

static NadirProject *edit(NadirWindow *self)
{
    return nadir_document_edit_project(self->workspace.document);
}

static gboolean has_room(NadirWindow *self, const GPtrArray *list, guint count)
{
    if (list->len + count <= NADIR_MAX_LAYERS)
        return TRUE;
    g_autofree char *message =
        g_strdup_printf(_("A project has at most %d layers."), NADIR_MAX_LAYERS);
    nadir_show_error(self, _("There Are Too Many Layers"), message);
    return FALSE;
}

/* Takes the project. The swipe would be between the layer that was selected and the one that is. */
static void commit_layers(NadirWindow *self, NadirProject *project, gboolean compares)
{
    NadirDisplayOptions options = nadir_display_options(self->workspace.display);
    options.swipe_layers[0] = nadir_document_project(self->workspace.document)->selected;
    options.swipe_layers[1] = project->selected;
    options.swipes = compares;
    if (compares)
        options.shares_stretch = TRUE;
    nadir_display_set_options(self->workspace.display, options);
    nadir_document_commit_project(self->workspace.document, project, 0);
}

/* Layers that it is made from are hidden, since they would show through its gaps as if they were
 * its values. They are given by id, or 0. */
static void add_layer(NadirWindow *self, NadirLayer *layer, guint source, guint other_source)
{
    g_autoptr(NadirProject) project = edit(self);
    if (source != 0)
        nadir_project_edit_layer(project, source)->is_visible = FALSE;
    if (other_source != 0)
        nadir_project_edit_layer(project, other_source)->is_visible = FALSE;
    gboolean fits = has_room(self, project->layers, 1);
    nadir_project_add_layer(project, layer);
    if (fits)
        commit_layers(self, g_steal_pointer(&project), FALSE);
}

/* Commits the project with the change between the selected layer and `other` on top, if there can
 * be one. */
static void commit_comparison(NadirWindow *self, NadirProject *project, guint other)
{
    NadirDisplayOptions options = nadir_display_options(self->workspace.display);
    g_autoptr(NadirProject) with_change = nadir_project_copy(project);
    g_autoptr(GError) error = NULL;
    if (project->layers->len >= NADIR_MAX_LAYERS ||
        !nadir_preset_compare(with_change, other, project->selected, &options, &error)) {
        commit_layers(self, nadir_project_ref(project), TRUE);
        if (error != NULL)
            nadir_show_error(self, _("There Is No Change Map"), error->message);
        return;
    }
    nadir_display_set_options(self->workspace.display, options);
    nadir_document_commit_project(self->workspace.document, g_steal_pointer(&with_change), 0);
}

/* Scenes that are compared go through the same steps. */
static void add_scenes(NadirWindow *self, const GPtrArray *scenes, gboolean compares)
{
    const NadirLayer *selected_layer = nadir_workspace_frame(&self->workspace)->layer;
    g_autoptr(NadirProject) project = edit(self);
    if (!has_room(self, project->layers, scenes->len))
        return;
    for (guint i = 0; i < scenes->len; i++) {
        NadirLayer *layer = nadir_preset_layer(scenes->pdata[i]);
        if (compares && nadir_layer_scene(selected_layer)->image != NULL &&
            !nadir_preset_is_untouched(selected_layer))
            nadir_layer_take_steps(layer, selected_layer);
        layer->is_visible = i + MAX_SHOWN >= scenes->len;
        nadir_project_add_layer(project, layer);
    }
    if (compares)
        commit_comparison(self, project, selected_layer->id);
    else
        commit_layers(self, g_steal_pointer(&project), FALSE);
}

static void map_burns(NadirWindow *self, NadirScene *scene)
{
    g_autoptr(NadirProject) project = edit(self);
    if (!has_room(self, project->layers, 2))
        return;
    const guint first = project->selected;
    nadir_project_add_layer(project, nadir_preset_layer(scene));
    g_autoptr(GError) error = NULL;
    if (nadir_preset_map_burns(project, first, project->selected, &error))
        commit_layers(self, g_steal_pointer(&project), FALSE);
    else
        nadir_show_error(self, _("Burn Severity Cannot Be Mapped"), error->message);
}

/* It takes the place of the selected layer, and has its scenes too. */
static void make_series(NadirWindow *self, const GPtrArray *scenes)
{
    const NadirLayer *old = nadir_workspace_frame(&self->workspace)->layer;
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_ptr_array_extend(all, old->scenes, NULL, NULL);
    g_ptr_array_extend(all, (GPtrArray *)scenes, NULL, NULL);
    g_autoptr(NadirProject) project = edit(self);
    gboolean was_series =
        old->scenes->len > 1 && nadir_layer_find_joining(old) >= 0 &&
        ((const NadirStep *)old->steps->pdata[nadir_layer_find_joining(old)])->module->takes_series;
    NadirLayer *layer = nadir_preset_series(all);
    layer->id = old->id;
    if (was_series)
        nadir_layer_take_steps(layer, old);
    g_autofree char *name = g_strdup(was_series ? old->name : layer->name);
    g_free(layer->name);
    layer->name = g_strdup(old->name);
    nadir_project_put_layer(project, layer);
    nadir_project_rename(project, old->id, name);
    const NadirFrame *trial = nadir_frame_new(project, old->id);
    g_autoptr(NadirArena) arena = trial->arena;
    g_autoptr(GError) error = NULL;
    if (nadir_frame_check(trial, &error))
        nadir_document_commit_project(self->workspace.document, g_steal_pointer(&project), 0);
    else
        nadir_show_error(self, _("The Scenes Cannot Be Joined"), error->message);
}

/* Scenes that cannot be joined leave the layer as it was. */
static void join_scenes(NadirWindow *self, const GPtrArray *scenes, NadirJoin join)
{
    g_autoptr(NadirProject) project = edit(self);
    NadirLayer *layer = nadir_project_edit_layer(project, project->selected);
    for (guint i = 0; i < scenes->len; i++)
        nadir_preset_join(layer, scenes->pdata[i], join);
    const NadirFrame *trial = nadir_frame_new(project, layer->id);
    g_autoptr(NadirArena) arena = trial->arena;
    const char *error = trial->outcomes[nadir_layer_find_joining(layer)].error;
    if (error != NULL)
        nadir_show_error(self, _("The Scenes Cannot Be Joined"), error);
    else
        nadir_document_commit_project(self->workspace.document, g_steal_pointer(&project), 0);
}

/* A DEM becomes a layer: one to look at, or a hidden one that corrects the selected layer. */
static void add_dem(NadirWindow *self, NadirScene *scene, gboolean corrects)
{
    g_autoptr(NadirProject) project = edit(self);
    if (!has_room(self, project->layers, 1))
        return;
    guint selected = project->selected;
    NadirLayer *dem = nadir_preset_layer(scene);
    dem->is_visible = !corrects;
    if (!corrects)
        nadir_preset_hillshade(dem);
    nadir_project_add_layer(project, dem);
    if (corrects) {
        nadir_preset_use_dem(nadir_project_edit_layer(project, selected), dem->name);
        project->selected = selected;
    }
    commit_layers(self, g_steal_pointer(&project), FALSE);
}

static void take_answer(NadirWindow *self, const char *response, GObject *dialog)
{
    const GPtrArray *scenes = g_object_get_data(dialog, "scenes");
    if (g_str_equal(response, "replace"))
        nadir_window_replace_scenes(self, scenes, NULL);
    else if (g_str_equal(response, "recipe"))
        nadir_window_apply_recipe(self, g_object_get_data(dialog, "recipe"));
    else if (g_str_equal(response, "add") || g_str_equal(response, "compare"))
        add_scenes(self, scenes, g_str_equal(response, "compare"));
    else if (g_str_equal(response, "burns"))
        map_burns(self, scenes->pdata[0]);
    else if (g_str_equal(response, "series"))
        make_series(self, scenes);
    else if (g_str_equal(response, "heights") || g_str_equal(response, "hillshade"))
        add_dem(self, scenes->pdata[0], g_str_equal(response, "heights"));
    else if (!g_str_equal(response, "cancel"))
        join_scenes(self, scenes,
                    g_str_equal(response, "join") ? NADIR_JOIN_MOSAIC : NADIR_JOIN_REGISTER);
}

static void open_first(NadirWindow *self, GPtrArray *scenes)
{
    g_autoptr(GPtrArray) first = g_ptr_array_new_with_free_func((GDestroyNotify)nadir_scene_unref);
    g_ptr_array_add(first, g_ptr_array_steal_index(scenes, 0));
    nadir_window_replace_scenes(self, first, NULL);
}

static int earlier_first(gconstpointer a, gconstpointer b)
{
    return g_strcmp0((*(NadirScene *const *)a)->image->acquisition.date,
                     (*(NadirScene *const *)b)->image->acquisition.date);
}

void nadir_window_open_series(NadirWindow *self, GPtrArray *scenes)
{
    g_ptr_array_sort(scenes, earlier_first);
    open_first(self, scenes);
    make_series(self, scenes);
}

/* Features must lie on some layer. The error is that of the selected one. */
static gboolean check_place(NadirProject *project, NadirFeatures *features, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    for (guint i = 0; i < project->layers->len; i++) {
        const NadirImage *image = nadir_layer_scene(nadir_project_layer_at(project, i))->image;
        if (image != NULL &&
            nadir_features_place_within(features, arena, &image->grid, NULL) != NULL)
            return TRUE;
    }
    if (project->layers->len == 0)
        return TRUE;
    const NadirFrame *frame = nadir_frame_new(project, project->selected);
    g_autoptr(NadirArena) frame_arena = frame->arena;
    return nadir_features_place_within(features, arena, &frame->result->output->grid, error) !=
           NULL;
}

static void add_sets(NadirWindow *self, NadirProject *project, const GPtrArray *sets)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    for (guint i = 0; i < sets->len && has_room(self, project->sets, 1); i++) {
        NadirFeatures *features = sets->pdata[i];
        const char *name = nadir_path_title(arena, features->path);
        g_autoptr(GError) error = NULL;
        if (check_place(project, features, &error))
            nadir_project_add_set(project, name, features);
        else
            nadir_show_error(self, _("The Features Cannot Be Used"),
                             nadir_arena_printf(arena, "%s: %s", name, error->message));
    }
}

void nadir_window_add_items(NadirWindow *self, const GPtrArray *scenes, const GPtrArray *sets,
                            gboolean fills_area)
{
    g_autoptr(NadirProject) project = edit(self);
    if (!has_room(self, project->layers, 1))
        return;
    NadirLayer *layer =
        scenes->len > 1 ? nadir_preset_series(scenes) : nadir_preset_layer(scenes->pdata[0]);
    if (scenes->len == 1)
        nadir_preset_mask_clouds(layer);
    else if (fills_area)
        nadir_step_set(layer->steps->pdata[nadir_layer_find_joining(layer)], "extent", "first",
                       NULL);
    nadir_project_add_layer(project, layer);
    const NadirFrame *trial = nadir_frame_new(project, layer->id);
    g_autoptr(NadirArena) arena = trial->arena;
    g_autoptr(GError) error = NULL;
    if (!nadir_frame_check(trial, &error)) {
        nadir_show_error(self, _("The Scenes Cannot Be Joined"), error->message);
        return;
    }
    const guint measured = project->measured;
    add_sets(self, project, sets);
    project->measured = measured;
    commit_layers(self, g_steal_pointer(&project), FALSE);
    nadir_canvas_fit(self->canvas);
}

static void respond(AdwMessageDialog *dialog, GObject *button)
{
    adw_message_dialog_response(dialog, g_object_get_data(button, "response"));
    gtk_window_destroy(GTK_WINDOW(dialog));
}

/* Adds a row to the dialog's list of the ways to combine the scenes. */
static void offer(AdwMessageDialog *dialog, const char *response, const char *title,
                  const char *help)
{
    GtkWidget *row = nadir_pack_row(NULL, 12, NULL);
    GtkWidget *lines = nadir_pack_column(row, 0, NULL);
    gtk_widget_set_hexpand(lines, TRUE);
    nadir_pack_label(lines, title, NULL);
    gtk_label_set_max_width_chars(GTK_LABEL(nadir_pack_paragraph(lines, help, "caption dim-label")),
                                  50);
    nadir_pack(row, gtk_image_new_from_icon_name("go-next-symbolic"), NULL);
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "child", row, NULL);
    nadir_set_accessible_name(button, title);
    g_object_set_data(G_OBJECT(button), "response", (gpointer)response);
    nadir_connect(button, "clicked", respond, dialog);
    nadir_pack(adw_message_dialog_get_extra_child(dialog), button, "flat");
}

/* Only what suits the scenes is offered. */
static void offer_combinations(AdwMessageDialog *dialog, const NadirLayer *layer,
                               const GPtrArray *scenes)
{
    const NadirScene *first = scenes->pdata[0];
    const NadirImage *open = nadir_layer_scene(layer)->image;
    gboolean is_single = scenes->len == 1;
    if (is_single && nadir_preset_may_be_dem(first, layer)) {
        offer(dialog, "heights", _("Use as DEM"),
              _("For topographic correction or orthorectification"));
        offer(dialog, "hillshade", _("Show as Hillshade"), _("A new layer of shaded relief"));
        return;
    }
    if (is_single)
        offer(dialog, "compare", _("Compare"), _("Swipe between the two, and detect change"));
    if (is_single && layer->scenes->len == 1 &&
        nadir_preset_can_map_burns(nadir_layer_scene(layer), scenes->pdata[0]))
        offer(dialog, "burns", _("Burn Severity"),
              _("dNBR between the dates, in the classes of the USGS"));
    if (open != NULL && first->image->acquisition.date != NULL)
        offer(dialog, "series", _("Time Series"), _("A cloud-free composite, and plots by date"));
    if (!is_single || open == NULL || !nadir_grid_matches(&open->grid, &first->image->grid))
        offer(dialog, "join", _("Mosaic"), _("Join the scenes into one image"));
    if (is_single)
        offer(dialog, "register", _("Co-register"),
              _("Align it with the open scene by tie points"));
}

static AdwMessageDialog *new_question(NadirWindow *self, const GPtrArray *scenes,
                                      gboolean had_scene)
{
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(
        GTK_WINDOW(self), had_scene ? _("A Scene Is Already Open") : _("There Are Several Scenes"),
        NULL));
    const char *name = nadir_workspace_frame(&self->workspace)->layer->name;
    g_autofree char *scene = g_utf8_make_valid(((const NadirScene *)scenes->pdata[0])->name, -1);
    if (scenes->len == 1)
        adw_message_dialog_format_body(dialog, _("Add %s as a layer, or combine it with “%s”."),
                                       scene, name);
    else
        adw_message_dialog_format_body(
            dialog,
            g_dngettext(GETTEXT_PACKAGE, "Add %u more scene as a layer, or combine it with “%s”.",
                        "Add %u more scenes as layers, or combine them with “%s”.", scenes->len),
            scenes->len, name);
    adw_message_dialog_set_extra_child(dialog, nadir_pack_column(NULL, 0, "card choices"));
    return dialog;
}

void nadir_window_offer_scenes(NadirWindow *self, NadirArena *arena, GPtrArray *scenes,
                               GPtrArray *recipe)
{
    gboolean had_scene = nadir_workspace_frame(&self->workspace) != NULL;
    g_ptr_array_sort(scenes, earlier_first);
    if (!had_scene)
        open_first(self, scenes);
    gboolean may_replace = had_scene && scenes->len == 1;
    AdwMessageDialog *dialog = new_question(self, scenes, had_scene);
    offer_combinations(dialog, nadir_workspace_frame(&self->workspace)->layer, scenes);
    if (may_replace && recipe != NULL)
        offer(dialog, "recipe", _("Apply Its Recipe"),
              _("Give the open scene the steps that made this file"));

    adw_message_dialog_add_response(dialog, "cancel", _("_Cancel"));
    if (may_replace)
        adw_message_dialog_add_response(dialog, "replace", _("_Replace"));
    adw_message_dialog_add_response(dialog, "add",
                                    scenes->len == 1 ? _("Add _Layer") : _("Add _Layers"));
    adw_message_dialog_set_response_appearance(dialog, "add", ADW_RESPONSE_SUGGESTED);
    adw_message_dialog_set_default_response(dialog, "add");
    g_object_set_data(G_OBJECT(dialog), "scenes", scenes);
    g_object_set_data(G_OBJECT(dialog), "recipe", recipe);
    g_object_set_data_full(G_OBJECT(dialog), "arena", nadir_arena_ref(arena),
                           (GDestroyNotify)nadir_arena_unref);
    nadir_connect(dialog, "response", take_answer, self);
    nadir_present_dialog(GTK_WIDGET(dialog));
}

void nadir_window_add_features(NadirWindow *self, const GPtrArray *sets)
{
    NadirDocument *document = self->workspace.document;
    g_autoptr(NadirProject) project = edit(self);
    guint before = project->sets->len;
    add_sets(self, project, sets);
    if (project->sets->len == before)
        return;
    /* A step that waits for its training takes them. */
    const NadirLayer *layer = nadir_project_layer(project, project->selected);
    int position =
        layer != NULL ? nadir_preset_find_land_cover(layer, NADIR_LAND_COVER_TRAINING) : -1;
    const NadirStep *step = position >= 0 ? layer->steps->pdata[position] : NULL;
    gboolean trains = step != NULL && nadir_preset_features_of(step) == NULL &&
                      nadir_step_get(step, "model") == NULL;
    if (trains)
        nadir_preset_use_set(nadir_project_edit_layer(project, layer->id),
                             NADIR_LAND_COVER_TRAINING,
                             nadir_project_set(project, project->measured)->name);
    nadir_document_commit_project(document, g_steal_pointer(&project), 0);
    if (nadir_document_frame(document) == NULL)
        nadir_show_toast(self, _("The features will be shown on the scene that you open."));
    else if (trains)
        nadir_window_reveal_step(self, position);
    else
        nadir_results_pane_show(self->results_pane, "attributes");
}

static void duplicate(GSimpleAction *action, GVariant *unused, gpointer data)
{
    NadirWindow *self = data;
    add_layer(self, nadir_document_edit(self->workspace.document), 0, 0);
}

static void derive(GSimpleAction *action, GVariant *unused, gpointer data)
{
    NadirWindow *self = data;
    g_autoptr(NadirScene) source =
        nadir_scene_new_reference(nadir_workspace_frame(&self->workspace)->layer->name);
    NadirLayer *layer = nadir_preset_layer(source);
    g_free(layer->name);
    layer->name = g_strdup(source->reference);
    add_layer(self, layer, nadir_document_project(self->workspace.document)->selected, 0);
}

/* The band on screen, and the other layer's only one or that of the same role or name. */
static void subtract(GSimpleAction *action, GVariant *id, gpointer data)
{
    NadirWindow *self = data;
    const NadirFrame *frame = nadir_workspace_frame(&self->workspace);
    const NadirFrame *other =
        nadir_document_frame_of(self->workspace.document, g_variant_get_int32(id));
    if (other == NULL || !nadir_window_check_steps(self))
        return;
    const NadirImage *image = frame->all_steps->output;
    const NadirImage *other_image = other->all_steps->output;
    int band_index = 0;
    if (image->band_count > 1 && frame->bands == frame->all_steps)
        band_index = frame->shown.bands[0];
    const NadirBand *band = &image->bands[band_index];
    const char *word = band->role != NADIR_ROLE_NONE ? nadir_role_name(band->role) : band->name;
    g_autoptr(GError) error = NULL;
    if (image->band_count > 1 && (frame->shown.count != 1 || frame->bands != frame->all_steps))
        nadir_show_error(self, _("The Layers Cannot Be Subtracted"),
                         _("Give both layers an index first, or show one band."));
    else if ((other_image->band_count > 1 || band->quantity == NADIR_QUANTITY_INDEX) &&
             nadir_image_find_band(other_image, word, &error) < 0)
        nadir_show_error(self, _("The Layers Cannot Be Subtracted"), error->message);
    else
        add_layer(
            self,
            nadir_preset_difference(frame->layer->name, other->layer->name, word,
                                    other_image->band_count > 1 ? word : other_image->bands->name),
            frame->layer->id, other->layer->id);
}

static void share_steps(GSimpleAction *action, GVariant *unused, gpointer data)
{
    NadirWindow *self = data;
    const NadirLayer *selected_layer = nadir_workspace_frame(&self->workspace)->layer;
    NadirProject *project = edit(self);
    for (guint i = 0; i < project->layers->len; i++) {
        const NadirLayer *layer = nadir_project_layer_at(project, i);
        if (layer->id != selected_layer->id && layer->scenes->len == 1 &&
            nadir_layer_scene(layer)->image != NULL)
            nadir_layer_take_steps(nadir_project_edit_layer(project, layer->id), selected_layer);
    }
    nadir_document_commit_project(self->workspace.document, project, 0);
}

static void begin_set(GSimpleAction *action, GVariant *unused, gpointer data)
{
    NadirWindow *self = data;
    if (has_room(self, nadir_document_project(self->workspace.document)->sets, 1))
        nadir_regions_begin_set(self->workspace.document);
    nadir_results_pane_show(self->results_pane, "regions");
}

void nadir_window_set_up_layers(NadirWindow *self)
{
    static const GActionEntry entries[] = {
        {"duplicate-layer", duplicate}, {"derive-layer", derive}, {"subtract", subtract, "i"},
        {"share-steps", share_steps},   {"new-set", begin_set},
    };
    nadir_window_add_scene_actions(self, entries, G_N_ELEMENTS(entries));
}
