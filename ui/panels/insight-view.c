#include "ui/panels/insight-view.h"

#include "ui/controls/action-button.h"
#include "ui/controls/plot-view.h"
#include "ui/panels/material-list.h"
#include "ui/panels/step-tables.h"

struct _NadirInsightView {
    GtkBox parent;
    const NadirWorkspace *workspace;
    int position;
    GtkWidget *summary, *plot, *tables_button, *save_button, *figure_button;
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
    self->tables_button = nadir_pack_action(self, "nadir-bottom-pane-symbolic", _("Show Tables"));
    self->save_button = nadir_pack_action(self, "document-save-symbolic", _("Export Points…"));
}

/* A step that comes before the scenes are joined is explained on the first of them. */
static void show_summary(NadirInsightView *self, const char *summary)
{
    const NadirLayer *layer = nadir_workspace_frame(self->workspace)->layer;
    g_autofree char *of_first = NULL;
    if (summary != NULL && layer->scenes->len > 1 &&
        self->position < nadir_layer_find_joining(layer))
        of_first = g_strdup_printf("%s\n%s", _("In the first scene:"), summary);
    nadir_show_text(self->summary, of_first != NULL ? of_first : summary);
}

static void refresh(NadirInsightView *self)
{
    const NadirExplanation *explanation =
        nadir_insights_get(self->workspace->insights, self->position);
    gtk_widget_set_visible(GTK_WIDGET(self), explanation != NULL);
    if (explanation == NULL)
        return;
    const NadirInsight *insight = &explanation->insight;
    show_summary(self, insight->summary);
    gtk_widget_set_visible(self->plot, insight->plot.curve_count > 0);
    nadir_plot_view_show(self->plot, &insight->plot);
    gtk_widget_set_visible(self->tables_button, insight->tables->rows > 0);
    gtk_widget_set_visible(self->save_button, insight->mark_count > 0);
}

static void show_tables(NadirInsightView *self)
{
    gtk_widget_activate_action(
        GTK_WIDGET(self), "win.show-result", "s",
        nadir_step_tables_page(nadir_workspace_frame(self->workspace), self->position));
}

GtkWidget *nadir_insight_view_new(const NadirWorkspace *workspace, int position)
{
    NadirInsightView *self = g_object_new(nadir_insight_view_get_type(), "orientation",
                                          GTK_ORIENTATION_VERTICAL, "spacing", 6, NULL);
    self->workspace = workspace;
    self->position = position;
    gtk_box_insert_child_after(GTK_BOX(self), nadir_material_list_new(workspace, position),
                               self->tables_button);
    nadir_connect(self->tables_button, "clicked", show_tables, self);
    gtk_actionable_set_action_target(GTK_ACTIONABLE(self->save_button), "i", position);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(self->save_button), "win.export-points");
    nadir_connect(workspace->insights, "changed", refresh, self);
    refresh(self);
    return GTK_WIDGET(self);
}
