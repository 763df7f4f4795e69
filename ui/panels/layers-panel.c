#include "ui/panels/layers-panel.h"

#include "ui/controls/drawing.h"
#include "ui/controls/field.h"
#include "ui/panels/choropleth-legend.h"
#include "ui/panels/legend.h"
#include "ui/panels/swipe-chooser.h"
#include "ui/presets/presets.h"

enum {
    WIDTH = 290
};

typedef struct {
    guint id;
    GtkWidget *row, *check, *name, *details;
    GtkWidget *legend_bin; /* which holds a legend while the layer is drawn */
} Row;

struct _NadirLayersPanel {
    GtkBox parent;
    const NadirWorkspace *workspace;
    GtkWidget *list, *name;
    GtkWidget *up_button, *down_button, *remove_button;
    GMenu *others; /* the layers that the selected one can be compared with */
    GArray *rows;
    guint chosen;   /* the layer or the set that the controls are for */
    guint selected; /* the project's, when it was last seen */
    gboolean is_refreshing, is_needed;
};

G_DEFINE_FINAL_TYPE(NadirLayersPanel, nadir_layers_panel, GTK_TYPE_BOX)

static void finalize(GObject *object)
{
    g_array_unref(NADIR_LAYERS_PANEL(object)->rows);
    g_object_unref(NADIR_LAYERS_PANEL(object)->others);
    G_OBJECT_CLASS(nadir_layers_panel_parent_class)->finalize(object);
}

static void nadir_layers_panel_class_init(NadirLayersPanelClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
}

static void nadir_layers_panel_init(NadirLayersPanel *self)
{
    self->rows = g_array_new(FALSE, FALSE, sizeof(Row));
    self->others = g_menu_new();
}

static NadirProject *edit(NadirLayersPanel *self)
{
    return nadir_document_edit_project(self->workspace->document);
}

static void commit(NadirLayersPanel *self, NadirProject *project)
{
    nadir_document_commit_project(self->workspace->document, project, 0);
}

static void follow_check(NadirLayersPanel *self, GtkCheckButton *check)
{
    if (self->is_refreshing)
        return;
    guint id = GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(check), "id"));
    NadirProject *project = edit(self);
    NadirFeatureSet *set = nadir_project_set(project, id);
    gboolean is_visible = gtk_check_button_get_active(check);
    if (set != NULL)
        set->is_visible = is_visible;
    else
        nadir_project_edit_layer(project, id)->is_visible = is_visible;
    commit(self, project);
}

static Row new_row(NadirLayersPanel *self, guint id, GtkWidget *icon)
{
    GtkWidget *content = nadir_pack_column(NULL, 0, NULL);
    GtkWidget *box = nadir_pack_row(content, 4, NULL);
    Row row = {.id = id,
               .row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", content, NULL),
               .check = nadir_pack(box, gtk_check_button_new(), NULL),
               .legend_bin = nadir_pack(content, adw_bin_new(), NULL)};
    g_object_set_data(G_OBJECT(row.check), "id", GUINT_TO_POINTER(id));
    nadir_connect(row.check, "toggled", follow_check, self);
    GtkWidget *column = nadir_pack_column(box, 0, NULL);
    gtk_widget_set_hexpand(column, TRUE);
    row.name = nadir_pack_label(column, NULL, NULL);
    row.details = nadir_pack_label(column, NULL, "caption dim-label");
    g_object_set(row.name, "max-width-chars", 1, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
    g_object_set(row.details, "max-width-chars", 1, NULL);
    if (icon != NULL)
        nadir_pack(box, icon, NULL);
    return row;
}

/* The rows list the sets and then the layers, each from the top down. */
static guint id_at(const NadirProject *project, guint row_index)
{
    guint sets = project->sets->len;
    return row_index < sets
               ? nadir_project_set_at(project, sets - 1 - row_index)->id
               : nadir_project_layer_at(project, project->layers->len + sets - 1 - row_index)->id;
}

/* Rows at the bottom that are still the right ones stay, since new layers come on top. */
static void list_rows(NadirLayersPanel *self, const NadirProject *project)
{
    guint count = project->sets->len + project->layers->len;
    guint kept = 0;
    while (kept < MIN(count, self->rows->len) &&
           g_array_index(self->rows, Row, self->rows->len - 1 - kept).id ==
               id_at(project, count - 1 - kept))
        kept++;
    for (guint i = 0; i < self->rows->len - kept; i++)
        gtk_list_box_remove(GTK_LIST_BOX(self->list), g_array_index(self->rows, Row, i).row);
    g_array_remove_range(self->rows, 0, self->rows->len - kept);
    for (guint i = 0; i < count - kept; i++) {
        GtkWidget *swatch = NULL;
        if (i < project->sets->len)
            swatch = nadir_swatch_new(nadir_outline_colour(project->sets->len - 1 - i));
        Row row = new_row(self, id_at(project, i), swatch);
        g_array_insert_val(self->rows, i, row);
        gtk_list_box_insert(GTK_LIST_BOX(self->list), row.row, (int)i);
    }
}

static char *describe_layer(NadirLayersPanel *self, const NadirLayer *layer, gboolean *has_error)
{
    const GPtrArray *tilings = nadir_presenter_tilings(self->workspace->presenter);
    for (guint i = 0; i < tilings->len; i++) {
        const NadirTiling *tiling = tilings->pdata[i];
        if (tiling->layer != layer->id)
            continue;
        *has_error = TRUE;
        if (!nadir_frame_check(nadir_document_frame_of(self->workspace->document, layer->id),
                               NULL) &&
            !(layer == nadir_workspace_frame(self->workspace)->layer &&
              nadir_trainer_waiting_step(self->workspace->trainer) >= 0))
            return g_strdup(_("A step has failed"));
        if (tiling->placement.width == 0)
            return g_strdup(_("Outside the selected layer"));
        *has_error = FALSE;
    }
    const NadirScene *scene = nadir_layer_scene(layer);
    if (scene->reference != NULL)
        return g_strdup_printf(_("From %s"), scene->reference);
    if (layer->scenes->len > 1)
        return g_strdup_printf(
            g_dngettext(GETTEXT_PACKAGE, "%u scene", "%u scenes", layer->scenes->len),
            layer->scenes->len);
    return g_strdup(g_str_equal(scene->name, layer->name) ? nadir_grid_crs(&scene->image->grid)
                                                          : scene->name);
}

/* `set` is NULL in the row of a layer. */
static void show_legend(NadirLayersPanel *self, const Row *row, const NadirFeatureSet *set)
{
    AdwBin *bin = ADW_BIN(row->legend_bin);
    const gboolean has_legend =
        set != NULL ? set->choropleth.column != NULL
                    : nadir_display_colouring(self->workspace->display, row->id) != NULL;
    if (!has_legend)
        adw_bin_set_child(bin, NULL);
    else if (adw_bin_get_child(bin) == NULL)
        adw_bin_set_child(bin, set != NULL ? nadir_choropleth_legend_new(self->workspace, row->id)
                                           : nadir_legend_view_new(self->workspace, row->id));
}

static void show_row(NadirLayersPanel *self, const NadirProject *project, const Row *row)
{
    const NadirLayer *layer = nadir_project_layer(project, row->id);
    const NadirFeatureSet *set = layer == NULL ? nadir_project_set(project, row->id) : NULL;
    const char *name = layer != NULL ? layer->name : set->name;
    guint count = set != NULL ? set->features->items->len : 0;
    gboolean has_error = FALSE;
    g_autofree char *details =
        layer != NULL
            ? describe_layer(self, layer, &has_error)
            : g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%u feature", "%u features", count),
                              count);
    if (!g_str_equal(name, gtk_label_get_text(GTK_LABEL(row->name)))) {
        g_autofree char *check_name = g_strdup_printf(_("Show %s"), name);
        nadir_show_text(row->name, name);
        nadir_set_accessible_name(row->row, name);
        nadir_set_accessible_name(row->check, check_name);
    }
    nadir_show_text(row->details, details);
    nadir_set_css_class(row->details, "error", has_error);
    nadir_set_css_class(row->name, "heading", row->id == project->selected);
    gtk_check_button_set_active(GTK_CHECK_BUTTON(row->check),
                                layer != NULL ? layer->is_visible : set->is_visible);
    show_legend(self, row, set);
    if (row->id == self->chosen)
        gtk_list_box_select_row(GTK_LIST_BOX(self->list), GTK_LIST_BOX_ROW(row->row));
}

static void show_controls(NadirLayersPanel *self, const NadirProject *project)
{
    const NadirLayer *layer = nadir_project_layer(project, self->chosen);
    const NadirFeatureSet *set = nadir_project_set(project, self->chosen);
    GPtrArray *list = layer != NULL ? project->layers : project->sets;
    guint index = 0;
    g_ptr_array_find(list, layer != NULL ? (gconstpointer)layer : set, &index);
    nadir_field_show(self->name, layer != NULL ? layer->name : set->name);
    gtk_widget_set_sensitive(self->up_button, index + 1 < list->len);
    gtk_widget_set_sensitive(self->down_button, index > 0);
    gtk_widget_set_sensitive(self->remove_button, layer == NULL || list->len > 1);
}

/* One layer and what was drawn on it need no panel, so drawing never opens it and moves the map. */
static gboolean needs_panel(const NadirProject *project)
{
    for (guint i = 0; i < project->sets->len; i++) {
        const NadirFeatureSet *set = nadir_project_set_at(project, i);
        if (set->features->path != NULL || !set->is_visible)
            return TRUE;
    }
    guint lassos = 0;
    for (guint i = 0; i < project->layers->len; i++)
        lassos += nadir_preset_is_lasso(nadir_project_layer_at(project, i));
    return project->layers->len - lassos > 1 ||
           !nadir_project_layer(project, project->selected)->is_visible;
}

static void refresh(NadirLayersPanel *self)
{
    const NadirProject *project = nadir_document_project(self->workspace->document);
    if (!gtk_widget_get_visible(GTK_WIDGET(self)))
        return;
    if (project->selected != self->selected || nadir_project_set(project, self->chosen) == NULL)
        self->chosen = project->selected;
    else
        self->chosen = project->measured;
    self->selected = project->selected;
    self->is_refreshing = TRUE;
    list_rows(self, project);
    for (guint i = 0; i < self->rows->len; i++)
        show_row(self, project, &g_array_index(self->rows, Row, i));
    show_controls(self, project);
    self->is_refreshing = FALSE;
}

/* It opens when it is first needed. Only the user closes it. */
static void follow_document(NadirLayersPanel *self, NadirChange change)
{
    if (change == NADIR_CHANGE_DRAG)
        return;
    gboolean was_needed = self->is_needed;
    self->is_needed = needs_panel(nadir_document_project(self->workspace->document));
    if (self->is_needed && !was_needed)
        gtk_widget_show(GTK_WIDGET(self));
    refresh(self);
}

/* Only the presenter knows which layers cannot be placed. */
static void follow_presenter(NadirLayersPanel *self)
{
    const NadirPresenterStatus *status = nadir_presenter_status(self->workspace->presenter);
    if (status->is_exact && status->needs_redraw && gtk_widget_get_visible(GTK_WIDGET(self)))
        refresh(self);
}

static void choose_row(NadirLayersPanel *self, GtkListBoxRow *row)
{
    if (self->is_refreshing || row == NULL)
        return;
    self->chosen = g_array_index(self->rows, Row, gtk_list_box_row_get_index(row)).id;
    nadir_document_select(self->workspace->document, self->chosen);
    refresh(self);
}

static void rename_chosen(NadirLayersPanel *self)
{
    if (*nadir_field_text(self->name) != '\0') {
        NadirProject *project = edit(self);
        nadir_project_rename(project, self->chosen, nadir_field_text(self->name));
        commit(self, project);
    }
    refresh(self);
}

static void press_button(NadirLayersPanel *self, GtkWidget *button)
{
    NadirProject *project = edit(self);
    if (button == self->remove_button)
        nadir_project_remove(project, self->chosen);
    else
        nadir_project_move(project, self->chosen, button == self->up_button ? 1 : -1);
    commit(self, project);
}

static void list_others(GtkMenuButton *button, gpointer data)
{
    NadirLayersPanel *self = data;
    const NadirProject *project = nadir_document_project(self->workspace->document);
    g_menu_remove_all(self->others);
    for (guint i = project->layers->len; i-- > 0;) {
        const NadirLayer *layer = nadir_project_layer_at(project, i);
        g_autofree char *action = g_strdup_printf("win.subtract(%u)", layer->id);
        g_autofree char *label = nadir_menu_label(layer->name);
        if (layer->id != project->selected)
            g_menu_append(self->others, label, action);
    }
}

static void add_buttons(NadirLayersPanel *self, GtkWidget *box)
{
    GtkWidget *row = nadir_pack_row(box, 0, NULL);
    self->up_button = nadir_pack_icon_button(row, "go-up-symbolic", _("Move the layer up"));
    self->down_button = nadir_pack_icon_button(row, "go-down-symbolic", _("Move the layer down"));
    self->remove_button = nadir_pack_icon_button(row, "user-trash-symbolic", _("Remove the layer"));
    nadir_connect(self->up_button, "clicked", press_button, self);
    nadir_connect(self->down_button, "clicked", press_button, self);
    nadir_connect(self->remove_button, "clicked", press_button, self);

    g_autoptr(GMenu) menu = g_menu_new();
    g_menu_append(menu, _("_Add Raster or Vector Layers…"), "win.add-scene");
    g_menu_append(menu, _("_Duplicate the Layer"), "win.duplicate-layer");
    g_menu_append(menu, _("_New Layer from Its Result"), "win.derive-layer");
    g_menu_append_submenu(menu, _("_Subtract Another Layer"), G_MENU_MODEL(self->others));
    g_menu_append(menu, _("_Copy Its Steps to All Scenes"), "win.share-steps");
    g_menu_append(menu, _("New _Vector Layer"), "win.new-set");
    GtkWidget *button = nadir_pack(
        row, nadir_menu_button_new("list-add-symbolic", _("Add a layer"), G_MENU_MODEL(menu)),
        "flat");
    g_object_set(button, "hexpand", TRUE, "halign", GTK_ALIGN_END, NULL);
    gtk_menu_button_set_create_popup_func(GTK_MENU_BUTTON(button), list_others, self, NULL);
}

GtkWidget *nadir_layers_panel_new(const NadirWorkspace *workspace)
{
    NadirLayersPanel *self =
        g_object_new(nadir_layers_panel_get_type(), "orientation", GTK_ORIENTATION_VERTICAL,
                     "visible", FALSE, "width-request", WIDTH, "hexpand", FALSE, NULL);
    self->workspace = workspace;
    self->list = nadir_pack(NULL, gtk_list_box_new(), "navigation-sidebar");
    nadir_set_accessible_name(self->list, _("Layers"));
    nadir_connect(self->list, "row-selected", choose_row, self);
    gtk_widget_set_vexpand(nadir_pack(self, nadir_scroller_new(self->list), NULL), TRUE);

    GtkWidget *controls = nadir_pack_column(self, 4, "panel");
    add_buttons(self, controls);
    self->name = nadir_pack(controls, nadir_field_new(_("Layer name"), 0), NULL);
    nadir_connect(self->name, "entered", rename_chosen, self);
    nadir_pack(controls, nadir_swipe_chooser_new(workspace), NULL);

    g_signal_connect(self, "notify::visible", G_CALLBACK(refresh), NULL);
    nadir_connect(workspace->document, "changed", follow_document, self);
    nadir_connect(workspace->presenter, "changed", follow_presenter, self);
    return nadir_pack(NULL, GTK_WIDGET(self), "layers");
}
