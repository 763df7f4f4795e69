#include "ui/panels/choropleth-legend.h"

#include "ui/controls/drawing.h"

struct _NadirChoroplethLegend {
    GtkBox parent;
    const NadirWorkspace *workspace;
    guint set;
    GtkWidget *title, *list, *error;
};

G_DEFINE_FINAL_TYPE(NadirChoroplethLegend, nadir_choropleth_legend, GTK_TYPE_BOX)

static void nadir_choropleth_legend_class_init(NadirChoroplethLegendClass *class)
{
}

static void nadir_choropleth_legend_init(NadirChoroplethLegend *self)
{
}

static void add_row(NadirChoroplethLegend *self, NadirSwatch swatch)
{
    GtkWidget *row = nadir_pack_row(self->list, 6, NULL);
    nadir_pack(row, nadir_swatch_new(swatch.rgb), NULL);
    nadir_pack_label(row, swatch.text, "numeric");
}

static void refresh(NadirChoroplethLegend *self)
{
    NadirChoropleths *choropleths = self->workspace->choropleths;
    const NadirProject *project = nadir_document_project(self->workspace->document);
    const NadirFeatureSet *set =
        nadir_project_set(project, self->set != 0 ? self->set : project->measured);
    const NadirChoropleth *choropleth =
        set != NULL ? nadir_choropleths_get(choropleths, set) : NULL;
    const char *error = set != NULL ? nadir_choropleths_error(choropleths, set) : NULL;
    gtk_widget_set_visible(GTK_WIDGET(self), choropleth != NULL || error != NULL);
    nadir_set_css_class(GTK_WIDGET(self), "stale", !nadir_choropleths_are_current(choropleths));
    nadir_show_text(self->error, error);
    nadir_show_text(self->title, choropleth != NULL ? choropleth->title : NULL);
    nadir_empty_box(self->list);
    if (choropleth == NULL)
        return;
    for (int i = 0; i < choropleth->class_count; i++)
        add_row(self, choropleth->classes[i]);
    if (choropleth->has_gaps)
        add_row(self, (NadirSwatch){.text = _("no value"), .rgb = NADIR_NO_DATA_RGB});
}

static void follow_document(NadirChoroplethLegend *self, NadirChange change)
{
    if (change != NADIR_CHANGE_DRAG)
        refresh(self);
}

GtkWidget *nadir_choropleth_legend_new(const NadirWorkspace *workspace, guint set)
{
    NadirChoroplethLegend *self = g_object_new(nadir_choropleth_legend_get_type(), "orientation",
                                               GTK_ORIENTATION_VERTICAL, "spacing", 2, NULL);
    self->workspace = workspace;
    self->set = set;
    self->title = nadir_pack_label(self, NULL, NULL);
    gtk_label_set_max_width_chars(GTK_LABEL(self->title), 32);
    self->list = nadir_pack_column(self, 1, "figure");
    self->error = nadir_pack_paragraph(self, NULL, "error");
    g_object_set(self->error, "lines", 4, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    nadir_connect(workspace->choropleths, "changed", refresh, self);
    nadir_connect(workspace->document, "changed", follow_document, self);
    refresh(self);
    return nadir_pack(NULL, GTK_WIDGET(self), "legend");
}
