#include "ui/panels/insight-view.h"

#include "ui/controls/cells-view.h"
#include "ui/controls/plot-view.h"
#include "ui/panels/material-list.h"

struct _NadirInsightView {
    GtkBox parent;
    const NadirWorkspace *workspace;
    int position;
    GtkWidget *summary, *notes, *plot, *tables, *save_button, *figure_button;
};

G_DEFINE_FINAL_TYPE(NadirInsightView, nadir_insight_view, GTK_TYPE_BOX)

static void nadir_insight_view_class_init(NadirInsightViewClass *class)
{
}

static void nadir_insight_view_init(NadirInsightView *self)
{
    self->plot = nadir_pack(self, nadir_plot_view_new(130), NULL);
    GtkWidget *row = nadir_pack_row(self, 4, NULL);
    self->summary = nadir_pack_paragraph(row, NULL, "caption numeric");
    gtk_widget_set_hexpand(self->summary, TRUE);
    self->figure_button = nadir_plot_view_pack_button(self->plot, row);
    g_object_set(self->figure_button, "hexpand", TRUE, "halign", GTK_ALIGN_END, "valign",
                 GTK_ALIGN_START, NULL);
    g_object_bind_property(self->plot, "visible", self->figure_button, "visible",
                           G_BINDING_DEFAULT);
    self->notes = nadir_pack_paragraph(self, NULL, "caption warning");
    self->tables = nadir_pack_column(self, 4, NULL);
    self->save_button = nadir_pack(self, gtk_button_new_with_label(_("Export Points…")), NULL);
}

static void refresh(NadirInsightView *self)
{
    const NadirExplanation *explanation =
        nadir_insights_get(self->workspace->insights, self->position);
    gtk_widget_set_visible(GTK_WIDGET(self), explanation != NULL);
    if (explanation == NULL)
        return;
    const NadirInsight *insight = &explanation->insight;
    nadir_show_text(self->summary, insight->summary);
    nadir_show_lines(self->notes, explanation->stage.notes);
    gtk_widget_set_visible(self->plot, insight->plot.curve_count > 0);
    nadir_plot_view_show(self->plot, &insight->plot);
    GtkWidget *view = gtk_widget_get_first_child(self->tables);
    for (guint i = 0; i < G_N_ELEMENTS(insight->tables); i++) {
        if (insight->tables[i].rows == 0)
            continue;
        if (view == NULL)
            view = nadir_pack(self->tables, nadir_cells_view_new(), NULL);
        nadir_cells_view_show(view, &insight->tables[i]);
        view = gtk_widget_get_next_sibling(view);
    }
    for (; view != NULL; view = gtk_widget_get_next_sibling(view))
        gtk_widget_set_visible(view, FALSE);
    gtk_widget_set_visible(self->tables, insight->tables->rows > 0);
    gtk_widget_set_visible(self->save_button, insight->mark_count > 0);
}

GtkWidget *nadir_insight_view_new(const NadirWorkspace *workspace, int position)
{
    NadirInsightView *self = g_object_new(nadir_insight_view_get_type(), "orientation",
                                          GTK_ORIENTATION_VERTICAL, "spacing", 6, NULL);
    self->workspace = workspace;
    self->position = position;
    gtk_box_insert_child_after(GTK_BOX(self), nadir_material_list_new(workspace, position),
                               self->tables);
    gtk_actionable_set_action_target(GTK_ACTIONABLE(self->save_button), "i", position);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(self->save_button), "win.export-points");
    nadir_connect(workspace->insights, "changed", refresh, self);
    refresh(self);
    return GTK_WIDGET(self);
}
