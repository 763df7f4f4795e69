#include "ui/panels/choropleth-controls.h"

enum {
    NO_COLUMN = -1,
    OTHER_COLUMN = -2, /* the set's, which the table on offer does not have */
};

struct _NadirChoroplethControls {
    GtkBox parent;
    const NadirWorkspace *workspace;
    const NadirAttributes *attributes;
    const NadirAttributeQuery *query;
    GArray *offered; /* the column of each item of the list */
    GtkWidget *column, *options, *breaks, *class_count, *colours;
    gboolean is_refreshing;
};

G_DEFINE_FINAL_TYPE(NadirChoroplethControls, nadir_choropleth_controls, GTK_TYPE_BOX)

static void finalize(GObject *object)
{
    g_array_unref(NADIR_CHOROPLETH_CONTROLS(object)->offered);
    G_OBJECT_CLASS(nadir_choropleth_controls_parent_class)->finalize(object);
}

static void nadir_choropleth_controls_class_init(NadirChoroplethControlsClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
}

static void nadir_choropleth_controls_init(NadirChoroplethControls *self)
{
    self->offered = g_array_new(FALSE, FALSE, sizeof(int));
}

static guint selected(GtkWidget *drop_down)
{
    return gtk_drop_down_get_selected(GTK_DROP_DOWN(drop_down));
}

static int find_styled_column(NadirChoroplethControls *self, const NadirChoroplethStyle *style)
{
    if (style->column == NULL)
        return NO_COLUMN;
    if (self->attributes == NULL)
        return OTHER_COLUMN;
    const int column = nadir_attributes_find_column(self->attributes, style->column);
    const gboolean is_same_query = style->query.layer == self->query->layer &&
                                   style->query.is_by_date == self->query->is_by_date &&
                                   g_strcmp0(style->query.band, self->query->band) == 0;
    if (column < 0 || !nadir_attribute_is_numeric(&self->attributes->columns[column]))
        return OTHER_COLUMN;
    return column < self->attributes->field_count || is_same_query ? column : OTHER_COLUMN;
}

static void offer(NadirChoroplethControls *self, GStrvBuilder *titles, int column,
                  const char *title)
{
    g_array_append_val(self->offered, column);
    g_strv_builder_add(titles, title);
}

static void list_columns(NadirChoroplethControls *self, const NadirFeatureSet *set)
{
    const int styled = find_styled_column(self, &set->choropleth);
    const NadirChoropleth *choropleth = nadir_choropleths_get(self->workspace->choropleths, set);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_array_set_size(self->offered, 0);
    offer(self, builder, NO_COLUMN, _("None"));
    for (int i = 0; self->attributes != NULL && i < self->attributes->column_count; i++)
        if (nadir_attribute_is_numeric(&self->attributes->columns[i]))
            offer(self, builder, i, self->attributes->columns[i].title);
    if (styled == OTHER_COLUMN)
        offer(self, builder, OTHER_COLUMN,
              choropleth != NULL ? choropleth->title : set->choropleth.column);
    g_auto(GStrv) titles = g_strv_builder_end(builder);
    nadir_drop_down_set_items(self->column, (const char *const *)titles);
    for (guint i = 0; i < self->offered->len; i++)
        if (g_array_index(self->offered, int, i) == styled)
            gtk_drop_down_set_selected(GTK_DROP_DOWN(self->column), i);
}

static void refresh(NadirChoroplethControls *self)
{
    const NadirFeatureSet *set = nadir_regions_set(self->workspace->document);
    if (set == NULL)
        return;
    const NadirChoroplethStyle *style = &set->choropleth;
    self->is_refreshing = TRUE;
    list_columns(self, set);
    gtk_drop_down_set_selected(GTK_DROP_DOWN(self->breaks), style->breaks);
    gtk_drop_down_set_selected(GTK_DROP_DOWN(self->class_count),
                               style->class_count - NADIR_MIN_CHOROPLETH_CLASSES);
    gtk_drop_down_set_selected(GTK_DROP_DOWN(self->colours), style->map);
    gtk_widget_set_sensitive(self->options, style->column != NULL);
    self->is_refreshing = FALSE;
}

/* A field of the features needs no layer. */
static void choose_column(NadirChoroplethControls *self)
{
    if (self->is_refreshing)
        return;
    const int column = g_array_index(self->offered, int, selected(self->column));
    if (column == OTHER_COLUMN)
        return;
    NadirProject *project = nadir_document_edit_project(self->workspace->document);
    NadirFeatureSet *set = nadir_project_set(project, project->measured);
    if (column == NO_COLUMN) {
        nadir_choropleth_style_set_column(&set->choropleth, NULL, NULL);
    } else {
        const gboolean is_field = column < self->attributes->field_count;
        nadir_choropleth_style_set_column(&set->choropleth, self->attributes->columns[column].name,
                                          is_field ? &(NadirAttributeQuery){0} : self->query);
        set->is_visible = TRUE;
    }
    nadir_document_commit_project(self->workspace->document, project, 0);
}

static void choose_classes(NadirChoroplethControls *self)
{
    if (self->is_refreshing)
        return;
    NadirProject *project = nadir_document_edit_project(self->workspace->document);
    NadirChoroplethStyle *style = &nadir_project_set(project, project->measured)->choropleth;
    style->breaks = selected(self->breaks);
    style->class_count = (int)selected(self->class_count) + NADIR_MIN_CHOROPLETH_CLASSES;
    style->map = selected(self->colours);
    nadir_document_commit_project(self->workspace->document, project, 0);
}

void nadir_choropleth_controls_offer(GtkWidget *controls, const NadirAttributes *attributes,
                                     const NadirAttributeQuery *query)
{
    NadirChoroplethControls *self = NADIR_CHOROPLETH_CONTROLS(controls);
    self->attributes = attributes;
    self->query = query;
    refresh(self);
}

static GtkWidget *add_option(NadirChoroplethControls *self, GtkWidget *box, const char *title,
                             const char *const *items)
{
    GtkWidget *list = nadir_pack_titled(box, title, nadir_drop_down_new(items));
    nadir_connect(list, "notify::selected", choose_classes, self);
    return list;
}

static GtkWidget *new_options(NadirChoroplethControls *self)
{
    const char *const methods[] = {_("Quantiles"), _("Equal intervals"), NULL};
    const char *const counts[] = {"2", "3", "4", "5", "6", "7", "8", "9", NULL};
    const char *maps[NADIR_MAP_COUNT + 1] = {0};
    for (NadirColourMap map = 0; map < NADIR_MAP_COUNT; map++)
        maps[map] = nadir_colour_map_title(map);
    GtkWidget *box = nadir_pack_column(NULL, 6, NULL);
    self->breaks = add_option(self, box, _("Class breaks"), methods);
    self->class_count = add_option(self, box, _("Classes"), counts);
    self->colours = add_option(self, box, _("Colour ramp"), maps);
    GtkWidget *button =
        nadir_menu_button_new("emblem-system-symbolic", _("Classes and colours"), NULL);
    gtk_menu_button_set_popover(GTK_MENU_BUTTON(button),
                                g_object_new(GTK_TYPE_POPOVER, "child", box, NULL));
    return button;
}

GtkWidget *nadir_choropleth_controls_new(const NadirWorkspace *workspace)
{
    NadirChoroplethControls *self =
        g_object_new(nadir_choropleth_controls_get_type(), "spacing", 4, NULL);
    self->workspace = workspace;
    nadir_pack_label(self, _("Colour by"), NULL);
    self->column = nadir_pack(self, nadir_drop_down_new(NULL), NULL);
    nadir_set_accessible_name(self->column, _("Colour by"));
    nadir_connect(self->column, "notify::selected", choose_column, self);
    self->options = nadir_pack(self, new_options(self), "flat");
    nadir_connect(workspace->document, "changed", refresh, self);
    nadir_connect(workspace->choropleths, "changed", refresh, self);
    return GTK_WIDGET(self);
}
