#include "ui/controls/cells-view.h"

enum {
    MAX_COLUMNS = 34
};

G_DECLARE_FINAL_TYPE(NadirCellsView, nadir_cells_view, NADIR, CELLS_VIEW, GtkBox)

struct _NadirCellsView {
    GtkBox parent;
    GtkWidget *source, *title, *overflow_note;
    GtkGrid *grid;
    int rows, columns;
};

G_DEFINE_FINAL_TYPE(NadirCellsView, nadir_cells_view, GTK_TYPE_BOX)

static void nadir_cells_view_class_init(NadirCellsViewClass *class)
{
}

static void nadir_cells_view_init(NadirCellsView *self)
{
    GtkWidget *heading = nadir_pack_row(self, 12, NULL);
    self->source =
        nadir_pack(heading, g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, NULL), "caption-heading");
    self->title =
        nadir_pack(heading, g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, NULL), "caption figure");
    self->grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 12, "row-spacing", 1, "halign",
                              GTK_ALIGN_START, NULL);
    nadir_pack(self, GTK_WIDGET(self->grid), "figure");
    self->overflow_note = nadir_pack_paragraph(
        self, _("The table is too large to show. Export it from its step."), "caption dim-label");
}

GtkWidget *nadir_cells_view_new(void)
{
    return g_object_new(nadir_cells_view_get_type(), "orientation", GTK_ORIENTATION_VERTICAL,
                        "spacing", 2, NULL);
}

/* Labels stay from one table to the next, because laying out new ones holds up the window. */
static void show_cell(GtkGrid *grid, int column, int row, const char *text)
{
    gboolean is_heading = row == 0 || column == 0;
    GtkWidget *cell = gtk_grid_get_child_at(grid, column, row);
    if (cell == NULL) {
        cell =
            nadir_pack(NULL, g_object_new(GTK_TYPE_LABEL, "xalign", column > 0 ? 1.0 : 0.0, NULL),
                       is_heading ? "caption-heading" : "caption numeric");
        gtk_grid_attach(grid, cell, column, row, 1, 1);
    }
    nadir_show_text(cell, text);
}

void nadir_cells_view_show(GtkWidget *view, const char *source, const NadirCells *table)
{
    NadirCellsView *self = NADIR_CELLS_VIEW(view);
    gtk_widget_show(view);
    nadir_show_text(self->source, source);
    nadir_show_text(self->title, table->title);
    gtk_widget_set_visible(GTK_WIDGET(self->grid), table->columns <= MAX_COLUMNS);
    gtk_widget_set_visible(self->overflow_note, table->columns > MAX_COLUMNS);
    if (table->columns > MAX_COLUMNS)
        return;
    for (int row = self->rows - 1; row >= table->rows; row--)
        gtk_grid_remove_row(self->grid, row);
    for (int column = self->columns - 1; column >= table->columns; column--)
        gtk_grid_remove_column(self->grid, column);
    self->rows = table->rows;
    self->columns = table->columns;
    for (int i = 0; i < table->rows * table->columns; i++)
        show_cell(self->grid, i % table->columns, i / table->columns, table->cells[i]);
}
