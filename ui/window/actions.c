/* The window's actions that touch no file, and the keys of them all. */
#include "ui/controls/plot-view.h"
#include "ui/dialogs/dialogs.h"
#include "ui/presets/presets.h"
#include "ui/window/window-private.h"

/* They act only on keys that the widget in focus has no use for, so digits can still be typed. */
static const struct {
    const char *keys, *action;
} shortcuts[] = {
    {"<Control>n", "win.new-project"},
    {"<Control>o", "win.open"},
    {"<Control><Shift>o", "win.open-folder"},
    {"<Control>f", "win.find-scenes"},
    {"<Control>e", "win.export"},
    {"<Control><Shift>e", "win.figure"},
    {"<Control>s", "win.save"},
    {"<Control><Shift>s", "win.save-as"},
    {"<Control><Shift>r", "win.save-recipe"},
    {"<Control>r", "win.open-recipe"},
    {"<Control><Shift>c", "win.copy-command"},
    {"<Control>z", "win.undo"},
    {"<Control><Shift>z|<Control>y", "win.redo"},
    {"plus|equal|KP_Add|<Control>plus", "win.zoom-in"},
    {"minus|KP_Subtract|<Control>minus", "win.zoom-out"},
    {"<Control>0|<Control>KP_0", "win.fit"},
    {"<Control>1|<Control>KP_1", "win.one-to-one"},
    {"s|<Shift>s", "win.swipe"},
    {"m", "win.marks"},
    {"<Control>b", "win.basemap"},
    {"a", "win.stretch"},
    {"F9", "win.layers-pane"},
    {"<Control>F9", "win.results-pane"},
    {"<Control>g", "win.go-to"},
    {"<Control>i", "win.information"},
    {"<Control>comma", "win.preferences"},
    {"<Control>question", "win.show-help-overlay"},
    {"<Control>w", "win.close-project"},
    {"<Control>q", "window.close"},
};

GSimpleAction *nadir_window_action(NadirWindow *self, const char *name)
{
    return G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self), name));
}

void nadir_window_add_scene_actions(NadirWindow *self, const GActionEntry *entries, int count)
{
    g_action_map_add_action_entries(G_ACTION_MAP(self), entries, count, self);
    for (int i = 0; i < count; i++) {
        g_simple_action_set_enabled(nadir_window_action(self, entries[i].name), FALSE);
        g_ptr_array_add(self->scene_actions, nadir_window_action(self, entries[i].name));
    }
}

static gboolean is_named(GSimpleAction *action, const char *name)
{
    return g_str_equal(g_action_get_name(G_ACTION(action)), name);
}

static void choose_view(GSimpleAction *action, GVariant *name, gpointer data)
{
    NadirWindow *self = data;
    const NadirFrame *frame = nadir_workspace_frame(&self->workspace);
    for (NadirView view = 0; view < NADIR_VIEW_COUNT; view++) {
        if (view == frame->view ||
            !g_str_equal(nadir_views[view].name, g_variant_get_string(name, NULL)))
            continue;
        g_autofree char *obstacle = nadir_frame_explain_unavailable(frame, view);
        if (obstacle != NULL) {
            nadir_show_toast(self, "%s", obstacle);
            return;
        }
        NadirLayer *layer = nadir_document_edit(self->workspace.document);
        layer->view = view;
        nadir_document_commit(self->workspace.document, layer, 0);
        return;
    }
}

static void undo_or_redo(GSimpleAction *action, GVariant *unused, gpointer data)
{
    nadir_document_move_in_history(((NadirWindow *)data)->workspace.document,
                                   is_named(action, "undo") ? -1 : 1);
}

static void zoom(GSimpleAction *action, GVariant *unused, gpointer data)
{
    NadirCanvas *canvas = ((NadirWindow *)data)->canvas;
    if (is_named(action, "fit"))
        nadir_canvas_fit(canvas);
    else if (is_named(action, "one-to-one"))
        nadir_canvas_zoom_to(canvas, 1);
    else
        nadir_canvas_zoom_by(canvas, is_named(action, "zoom-in") ? 2 : 0.5);
}

static void centre(GSimpleAction *action, GVariant *place, gpointer data)
{
    NadirPixel pixel;
    g_variant_get(place, "(ii)", &pixel.x, &pixel.y);
    if (is_named(action, "centre"))
        nadir_canvas_go_to(((NadirWindow *)data)->canvas, pixel);
    else
        nadir_canvas_scroll_to(((NadirWindow *)data)->canvas, pixel);
}

static void make_figure(GSimpleAction *action, GVariant *unused, gpointer self)
{
    if (nadir_window_check_steps(self))
        nadir_window_show_figure(self, NULL);
}

/* Its target is the view's number, since a plot has no other name. */
static void make_plot_figure(GSimpleAction *action, GVariant *number, gpointer self)
{
    const NadirPlot *plot = nadir_plot_view_find(self, g_variant_get_uint32(number));
    if (plot != NULL && plot->curve_count > 0)
        nadir_window_show_figure(self, plot);
}

static void reveal_region(GSimpleAction *action, GVariant *unused, gpointer data)
{
    NadirWindow *self = data;
    NadirDocument *document = self->workspace.document;
    g_autoptr(NadirArena) arena = nadir_arena_new();
    int region = nadir_selection_region(self->workspace.selection);
    if (region < 0)
        return;
    const NadirShapes *shapes =
        nadir_regions_place(document, nadir_regions_set(document)->features, arena, NULL);
    if (shapes != NULL)
        nadir_canvas_reveal(self->canvas, shapes->at[region].bounds);
}

/* A warning without a step is about the scene. */
static void reveal_step(GSimpleAction *action, GVariant *position, gpointer self)
{
    if (g_variant_get_int32(position) < 0)
        g_action_group_activate_action(self, "information", NULL);
    else
        nadir_window_reveal_step(self, g_variant_get_int32(position));
}

static void switch_option(GSimpleAction *action, GVariant *state, gpointer data)
{
    NadirDisplay *display = ((NadirWindow *)data)->workspace.display;
    NadirDisplayOptions options = nadir_display_options(display);
    if (is_named(action, "swipe"))
        options.swipes = g_variant_get_boolean(state);
    else
        options.hides_marks = !g_variant_get_boolean(state);
    nadir_display_set_options(display, options);
}

static void stretch(GSimpleAction *action, GVariant *unused, gpointer data)
{
    NadirDisplay *display = ((NadirWindow *)data)->workspace.display;
    if (nadir_display_look(display) == NULL)
        return;
    NadirLook look = *nadir_display_look(display);
    if (look.method == NADIR_STRETCH_MANUAL)
        look.method = NADIR_STRETCH_PERCENTILE;
    nadir_display_set_look(display, &look);
    nadir_display_stretch_again(display);
}

static int find_training(NadirWindow *self)
{
    return nadir_preset_find_land_cover(nadir_workspace_frame(&self->workspace)->layer,
                                        NADIR_LAND_COVER_TRAINING);
}

/* Opens the card of the step that is trained by painting, which is added if need be. */
static void prepare_training(NadirWindow *self)
{
    if (find_training(self) < 0) {
        NadirLayer *layer = nadir_document_edit(self->workspace.document);
        nadir_preset_switch_on_land_cover(layer, NADIR_LAND_COVER_TRAINING);
        nadir_document_commit(self->workspace.document, layer, 0);
    }
    nadir_window_reveal_step(self, find_training(self));
}

/* Choosing the present tool puts it away. */
static void choose_tool(GSimpleAction *action, GVariant *name, gpointer data)
{
    NadirWindow *self = data;
    NadirTool tool = NADIR_TOOL_COUNT - 1;
    while (tool > NADIR_TOOL_PAN &&
           !g_str_equal(nadir_tools[tool].name, g_variant_get_string(name, NULL)))
        tool--;
    if (tool == nadir_canvas_tool(self->canvas))
        tool = NADIR_TOOL_PAN;
    if (tool >= NADIR_TOOL_BRUSH)
        prepare_training(self);
    nadir_canvas_set_tool(self->canvas, tool);
    gtk_widget_grab_focus(GTK_WIDGET(self->canvas));
}

static void open_dialog(GSimpleAction *action, GVariant *unused, gpointer data)
{
    NadirWindow *self = data;
    if (is_named(action, "go-to"))
        nadir_show_go_to(GTK_WINDOW(self), &self->workspace);
    else if (is_named(action, "information"))
        nadir_show_information(GTK_WINDOW(self),
                               nadir_workspace_frame(&self->workspace)->layer->scenes);
    else if (is_named(action, "describe") &&
             nadir_layer_scene(nadir_workspace_frame(&self->workspace)->layer)->image == NULL)
        nadir_show_toast(self, _("This is the result of another layer."));
    else if (is_named(action, "describe"))
        nadir_show_band_table(GTK_WINDOW(self), self->workspace.document);
    else if (is_named(action, "preferences"))
        nadir_show_preferences(GTK_WINDOW(self), self->settings);
    else
        nadir_show_about(GTK_WINDOW(self));
}

static void enable_scene_actions(NadirWindow *self, gboolean enabled)
{
    for (guint i = 0; i < self->scene_actions->len; i++)
        g_simple_action_set_enabled(self->scene_actions->pdata[i], enabled);
}

static void follow_document(NadirWindow *self, NadirChange change)
{
    NadirDocument *document = self->workspace.document;
    if (change == NADIR_CHANGE_SCENE)
        enable_scene_actions(self, TRUE);
    if (nadir_canvas_tool(self->canvas) >= NADIR_TOOL_BRUSH && find_training(self) < 0)
        nadir_canvas_set_tool(self->canvas, NADIR_TOOL_PAN);
    g_simple_action_set_enabled(nadir_window_action(self, "undo"),
                                nadir_document_can_move_in_history(document, -1));
    g_simple_action_set_enabled(nadir_window_action(self, "redo"),
                                nadir_document_can_move_in_history(document, 1));
    g_simple_action_set_state(
        nadir_window_action(self, "view"),
        g_variant_new_string(nadir_views[nadir_document_frame(document)->view].name));
}

static void follow_display(NadirWindow *self)
{
    NadirDisplayOptions options = nadir_display_options(self->workspace.display);
    g_simple_action_set_state(nadir_window_action(self, "swipe"),
                              g_variant_new_boolean(options.swipes));
    g_simple_action_set_state(nadir_window_action(self, "marks"),
                              g_variant_new_boolean(!options.hides_marks));
}

static void follow_canvas(NadirWindow *self)
{
    g_simple_action_set_state(
        nadir_window_action(self, "tool"),
        g_variant_new_string(nadir_tools[nadir_canvas_tool(self->canvas)].name));
}

static void show_original(NadirWindow *self, gboolean shows)
{
    NadirDisplayOptions options = nadir_display_options(self->workspace.display);
    if (options.shows_original == shows)
        return;
    options.shows_original = shows;
    nadir_display_set_options(self->workspace.display, options);
}

/* The original shows for as long as the O key is held down. */
static gboolean press_key(NadirWindow *self, guint key, guint code, GdkModifierType modifiers,
                          GtkEventController *controller)
{
    gboolean is_original_key =
        gdk_key_event_matches(gtk_event_controller_get_current_event(controller), GDK_KEY_o, 0) !=
        GDK_KEY_MATCH_NONE;
    if (is_original_key)
        show_original(self, TRUE);
    return is_original_key;
}

static void release_key(NadirWindow *self)
{
    show_original(self, FALSE);
}

static void add_shortcut(GtkEventController *controller, const char *keys,
                         const char *detailed_action)
{
    g_autofree char *name = NULL;
    g_autoptr(GVariant) target = NULL;
    g_action_parse_detailed_name(detailed_action, &name, &target, NULL);
    GtkShortcut *shortcut =
        gtk_shortcut_new(gtk_shortcut_trigger_parse_string(keys), gtk_named_action_new(name));
    gtk_shortcut_set_arguments(shortcut, target);
    gtk_shortcut_controller_add_shortcut(GTK_SHORTCUT_CONTROLLER(controller), shortcut);
}

static void add_keys(NadirWindow *self)
{
    GtkEventController *controller = gtk_shortcut_controller_new();
    for (guint i = 0; i < G_N_ELEMENTS(shortcuts); i++) {
        g_auto(GStrv) alternatives = g_strsplit(shortcuts[i].keys, "|", -1);
        for (guint j = g_strv_length(alternatives); j-- > 0;)
            add_shortcut(controller, alternatives[j], shortcuts[i].action);
    }
    for (NadirView view = 0; view < NADIR_VIEW_COUNT; view++) {
        g_autofree char *keys = g_strdup_printf("%d|KP_%d", view + 1, view + 1);
        g_autofree char *action = g_strconcat("win.view::", nadir_views[view].name, NULL);
        add_shortcut(controller, keys, action);
    }
    for (NadirTool tool = 0; tool < NADIR_TOOL_COUNT; tool++) {
        g_autofree char *action = g_strconcat("win.tool::", nadir_tools[tool].name, NULL);
        if (nadir_tools[tool].key != NULL)
            add_shortcut(controller, nadir_tools[tool].key, action);
    }
    gtk_widget_add_controller(GTK_WIDGET(self), controller);

    GtkEventController *held = gtk_event_controller_key_new();
    nadir_connect(held, "key-pressed", press_key, self);
    nadir_connect(held, "key-released", release_key, self);
    nadir_connect(self, "notify::is-active", release_key, self);
    gtk_widget_add_controller(GTK_WIDGET(self), held);
}

void nadir_window_set_up_actions(NadirWindow *self)
{
    static const GActionEntry always[] = {{"preferences", open_dialog}, {"about", open_dialog}};
    static const GActionEntry with_scene[] = {
        {"view", choose_view, "s", "'natural'"},
        {"undo", undo_or_redo},
        {"redo", undo_or_redo},
        {"zoom-in", zoom},
        {"zoom-out", zoom},
        {"fit", zoom},
        {"one-to-one", zoom},
        {"centre", centre, "(ii)"},
        {"bring-in", centre, "(ii)"},
        {"figure", make_figure},
        {"plot-figure", make_plot_figure, "u"},
        {"reveal-region", reveal_region},
        {"reveal-step", reveal_step, "i"},
        {"swipe", NULL, NULL, "false", switch_option},
        {"marks", NULL, NULL, "true", switch_option},
        {"stretch", stretch},
        {"tool", choose_tool, "s", "'pan'"},
        {"go-to", open_dialog},
        {"information", open_dialog},
        {"describe", open_dialog},
    };
    g_action_map_add_action_entries(G_ACTION_MAP(self), always, G_N_ELEMENTS(always), self);
    nadir_window_add_scene_actions(self, with_scene, G_N_ELEMENTS(with_scene));
    add_keys(self);
}

void nadir_window_connect_actions(NadirWindow *self)
{
    enable_scene_actions(self, FALSE);
    nadir_connect(self->workspace.document, "changed", follow_document, self);
    nadir_connect(self->workspace.display, "changed", follow_display, self);
    nadir_connect(self->canvas, "changed", follow_canvas, self);
    follow_display(self);
    follow_canvas(self);
}
