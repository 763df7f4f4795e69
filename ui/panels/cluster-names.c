#include "ui/panels/cluster-names.h"

#include "methods/learning/class-colours.h"
#include "ui/controls/drawing.h"
#include "ui/controls/field.h"
#include "ui/presets/presets.h"

struct _NadirClusterNames {
    GtkBox parent;
    NadirDocument *document;
    GtkWidget *rows;
};

G_DEFINE_FINAL_TYPE(NadirClusterNames, nadir_cluster_names, GTK_TYPE_BOX)

static void nadir_cluster_names_class_init(NadirClusterNamesClass *class)
{
}

static void nadir_cluster_names_init(NadirClusterNames *self)
{
    g_object_set(self, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 6, NULL);
}

static int position_of(NadirClusterNames *self)
{
    return nadir_preset_find_land_cover(nadir_document_frame(self->document)->layer,
                                        NADIR_LAND_COVER_CLUSTERS);
}

static void rename_clusters(NadirClusterNames *self)
{
    if (position_of(self) < 0)
        return;
    g_autoptr(GString) names = g_string_new(NULL);
    for (GtkWidget *row = gtk_widget_get_first_child(self->rows); row != NULL;
         row = gtk_widget_get_next_sibling(row)) {
        g_autofree char *name =
            g_strdelimit(g_strdup(nadir_field_text(gtk_widget_get_last_child(row))), ",", ';');
        g_string_append_printf(names, "%s%s", name,
                               gtk_widget_get_next_sibling(row) != NULL ? "," : "");
    }
    NadirLayer *layer = nadir_document_edit(self->document);
    nadir_step_set(layer->steps->pdata[position_of(self)], "names", names->str, NULL);
    nadir_document_commit(self->document, layer, 0);
}

static GtkWidget *add_row(NadirClusterNames *self, int number)
{
    GtkWidget *row = nadir_pack_row(self->rows, 8, NULL);
    g_autofree char *title = g_strdup_printf(_("Name of cluster %d"), number);
    nadir_pack(row, nadir_swatch_new(0), NULL);
    GtkWidget *field = nadir_pack(row, nadir_field_new(title, 0), NULL);
    nadir_field_hint(field, title);
    nadir_connect(field, "entered", rename_clusters, self);
    return row;
}

static void refresh(NadirClusterNames *self)
{
    gtk_widget_set_visible(GTK_WIDGET(self), position_of(self) >= 0);
    if (position_of(self) < 0)
        return;
    const NadirStep *step =
        nadir_document_frame(self->document)->layer->steps->pdata[position_of(self)];
    const NadirValue *text = nadir_step_get(step, "names");
    g_auto(GStrv) names = g_strsplit(text != NULL ? text->text : "", ",", -1);
    const int count = (int)nadir_step_get(step, "count")->numbers[0];
    const int named = (int)g_strv_length(names);
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirClass *clusters = nadir_colour_clusters(arena, names, count);
    GtkWidget *row = gtk_widget_get_first_child(self->rows);
    for (int i = 0; i < count; i++, row = gtk_widget_get_next_sibling(row)) {
        if (row == NULL)
            row = add_row(self, i + 1);
        gtk_box_remove(GTK_BOX(row), gtk_widget_get_first_child(row));
        gtk_box_prepend(GTK_BOX(row), nadir_swatch_new(clusters[i].rgb));
        nadir_field_show(gtk_widget_get_last_child(row), i < named ? names[i] : "");
    }
    while (row != NULL) {
        GtkWidget *next = gtk_widget_get_next_sibling(row);
        gtk_box_remove(GTK_BOX(self->rows), row);
        row = next;
    }
}

GtkWidget *nadir_cluster_names_new(const NadirWorkspace *workspace)
{
    NadirClusterNames *self = g_object_new(nadir_cluster_names_get_type(), NULL);
    self->document = workspace->document;
    nadir_pack_paragraph(self, _("Clusters of one name become one class."), "caption dim-label");
    self->rows = nadir_pack_column(self, 2, NULL);
    nadir_connect(self->document, "changed", refresh, self);
    refresh(self);
    return GTK_WIDGET(self);
}
