#include "ui/panels/insight-view.h"

#include "ui/controls/drawing.h"
#include "ui/controls/plot-view.h"

enum {
    MOST_COLUMNS = 21
};

struct _NadirInsightView {
    GtkBox parent;
    const NadirWorkspace *workspace;
    int position;
    GtkWidget *summary, *notes, *plot, *tables, *list, *save_button;
};

G_DEFINE_FINAL_TYPE(NadirInsightView, nadir_insight_view, GTK_TYPE_BOX)

static void nadir_insight_view_class_init(NadirInsightViewClass *class)
{
}

static void choose_mark(NadirInsightView *self, GtkListBoxRow *row)
{
    int index = gtk_list_box_row_get_index(row);
    const NadirMark *mark =
        &nadir_insights_get(self->workspace->insights, self->position)->insight.marks[index];
    NadirPixel pixel = {(int)mark->x, (int)mark->y};
    nadir_survey_set_focus(self->workspace->survey,
                           (NadirFocus){NADIR_FOCUS_MARK, pixel, index, self->position});
    gtk_widget_activate_action(GTK_WIDGET(self), "win.centre", "(ii)", pixel.x, pixel.y);
}

static void nadir_insight_view_init(NadirInsightView *self)
{
    self->plot = nadir_pack(self, nadir_plot_view_new(130), NULL);
    self->summary = nadir_pack_paragraph(self, NULL, "caption numeric");
    self->notes = nadir_pack_paragraph(self, NULL, "caption warning");
    self->tables = nadir_pack_column(self, 4, NULL);
    self->list = nadir_pack(self, gtk_list_box_new(), "marks");
    nadir_name_widget(self->list, _("Targets"));
    nadir_connect(self->list, "row-activated", choose_mark, self);
    self->save_button = nadir_pack(self, gtk_button_new_with_label(_("Export Points…")), NULL);
}

static GtkWidget *new_mark_row(const NadirMark *mark, int number, const char *text)
{
    GtkWidget *box = nadir_pack_row(NULL, 8, NULL);
    nadir_pack(box, nadir_swatch_new(mark->rgb), NULL);
    nadir_pack(
        box,
        g_object_new(GTK_TYPE_LABEL, "label", nadir_figure(number).text, "width-chars", 2, NULL),
        "heading numeric");
    GtkWidget *column = nadir_pack_column(box, 0, NULL);
    gtk_widget_set_hexpand(column, TRUE);
    nadir_pack_label(column, mark->title, NULL);
    nadir_pack_paragraph(column, mark->details, "caption dim-label");
    GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", box, NULL);
    nadir_name_widget(row, text);
    g_object_set_data_full(G_OBJECT(row), "text", g_strdup(text), g_free);
    return row;
}

/* Rows that still say the same are kept, since one more target changes only the last. */
static void list_marks(NadirInsightView *self, const NadirInsight *insight)
{
    GtkListBox *list = GTK_LIST_BOX(self->list);
    int count = insight->mark_count > 0 && insight->marks->kind == NADIR_MARK_NUMBERED
                    ? insight->mark_count
                    : 0;
    for (int i = 0; i < count; i++) {
        const NadirMark *mark = &insight->marks[i];
        g_autofree char *text = g_strdup_printf("%d. %s. %s", i + 1, mark->title,
                                                mark->details != NULL ? mark->details : "");
        GtkListBoxRow *old = gtk_list_box_get_row_at_index(list, i);
        if (old != NULL && g_str_equal(text, g_object_get_data(G_OBJECT(old), "text")))
            continue;
        if (old != NULL)
            gtk_list_box_remove(list, GTK_WIDGET(old));
        gtk_list_box_insert(list, new_mark_row(mark, i + 1, text), i);
    }
    while (gtk_list_box_get_row_at_index(list, count) != NULL)
        gtk_list_box_remove(list, GTK_WIDGET(gtk_list_box_get_row_at_index(list, count)));
    gtk_widget_set_visible(self->list, count > 0);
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

static void follow_focus(NadirInsightView *self)
{
    NadirFocus focus = nadir_survey_focus(self->workspace->survey);
    gboolean is_here = focus.kind == NADIR_FOCUS_MARK && focus.position == self->position;
    gtk_list_box_select_row(
        GTK_LIST_BOX(self->list),
        is_here ? gtk_list_box_get_row_at_index(GTK_LIST_BOX(self->list), focus.index) : NULL);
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
    list_marks(self, insight);
    gtk_widget_set_visible(self->save_button, insight->mark_count > 0);
}

GtkWidget *nadir_insight_view_new(const NadirWorkspace *workspace, int position)
{
    NadirInsightView *self = g_object_new(nadir_insight_view_get_type(), "orientation",
                                          GTK_ORIENTATION_VERTICAL, "spacing", 6, NULL);
    self->workspace = workspace;
    self->position = position;
    gtk_actionable_set_action_target(GTK_ACTIONABLE(self->save_button), "i", position);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(self->save_button), "win.export-points");
    nadir_connect(workspace->insights, "changed", refresh, self);
    nadir_connect(workspace->survey, "changed", follow_focus, self);
    refresh(self);
    return GTK_WIDGET(self);
}
