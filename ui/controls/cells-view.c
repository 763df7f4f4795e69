#include "ui/controls/cells-view.h"

enum {
    MAX_COLUMNS = 21
};

G_DECLARE_FINAL_TYPE(NadirCellsView, nadir_cells_view, NADIR, CELLS_VIEW, GtkBox)

struct _NadirCellsView {
    GtkBox parent;
    GtkWidget *title;
    GtkGrid *grid;
    int rows, columns;
};

G_DEFINE_FINAL_TYPE(NadirCellsView, nadir_cells_view, GTK_TYPE_BOX)

static void nadir_cells_view_class_init(NadirCellsViewClass *class)
{
}

static void nadir_cells_view_init(NadirCellsView *self)
{
    self->title = nadir_pack_paragraph(self, NULL, "caption-heading");
    self->grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 6, NULL);
    nadir_pack(self,
               g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->grid, "vscrollbar-policy",
                            GTK_POLICY_NEVER, NULL),
               NULL);
}

GtkWidget *nadir_cells_view_new(void)
{
    return g_object_new(nadir_cells_view_get_type(), "orientation", GTK_ORIENTATION_VERTICAL,
                        "spacing", 4, NULL);
}

/* Labels stay from one table to the next, because laying out new ones holds up the window. */
static void show_cell(GtkGrid *grid, int column, int row, const char *text)
{
    gboolean is_heading = row == 0 || column == 0;
    GtkWidget *cell = gtk_grid_get_child_at(grid, column, row);
    if (cell == NULL) {
        cell = nadir_pack_label(NULL, NULL, is_heading ? "caption dim-label" : "caption numeric");
        g_object_set(cell, "xalign", column > 0 ? 1.0 : 0.0, "hexpand", TRUE, "ellipsize",
                     is_heading ? PANGO_ELLIPSIZE_END : PANGO_ELLIPSIZE_NONE, "max-width-chars",
                     row == 0 ? 4 : 20, NULL);
        gtk_grid_attach(grid, cell, column, row, 1, 1);
    }
    nadir_set_tooltip(cell, is_heading ? text : NULL);
    nadir_show_text(cell, text);
}

void nadir_cells_view_show(GtkWidget *view, const NadirCells *table)
{
    NadirCellsView *self = NADIR_CELLS_VIEW(view);
    gtk_widget_set_visible(view, table->columns <= MAX_COLUMNS);
    if (table->columns > MAX_COLUMNS)
        return;
    nadir_show_text(self->title, table->title);
    for (int row = self->rows - 1; row >= table->rows; row--)
        gtk_grid_remove_row(self->grid, row);
    for (int column = self->columns - 1; column >= table->columns; column--)
        gtk_grid_remove_column(self->grid, column);
    self->rows = table->rows;
    self->columns = table->columns;
    for (int i = 0; i < table->rows * table->columns; i++)
        show_cell(self->grid, i % table->columns, i / table->columns, table->cells[i]);
}
