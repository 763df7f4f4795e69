#include "ui/panels/insight-view.h"

#include "ui/controls/plot-view.h"
#include "ui/panels/material-list.h"

enum {
    MOST_COLUMNS = 21
};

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

/* One that is too large to read here is in the exported table. */
static void add_table(NadirInsightView *self, const NadirCells *table)
{
    if (table->rows == 0 || table->columns > MOST_COLUMNS)
        return;
    nadir_pack_paragraph(self->tables, table->title, "caption-heading");
    GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 6, NULL);
    for (int i = 0; i < table->rows * table->columns; i++) {
        if (table->cells[i] == NULL)
            continue;
        gboolean is_heading = i < table->columns || i % table->columns == 0;
        GtkWidget *cell = nadir_pack_label(NULL, table->cells[i],
                                           is_heading ? "caption dim-label" : "caption numeric");
        g_object_set(cell, "xalign", i % table->columns > 0 ? 1.0 : 0.0, "hexpand", TRUE,
                     "tooltip-text", is_heading ? table->cells[i] : NULL, "ellipsize",
                     is_heading ? PANGO_ELLIPSIZE_END : PANGO_ELLIPSIZE_NONE, "max-width-chars",
                     i < table->columns ? 4 : 20, NULL);
        gtk_grid_attach(grid, cell, i % table->columns, i / table->columns, 1, 1);
    }
    nadir_pack(self->tables,
               g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", grid, "vscrollbar-policy",
                            GTK_POLICY_NEVER, NULL),
               NULL);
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
    nadir_empty_box(self->tables);
    for (guint i = 0; i < G_N_ELEMENTS(insight->tables); i++)
        add_table(self, &insight->tables[i]);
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
