/* A small table of text, under its title. */
#pragma once

#include "pipeline/insight.h"
#include "ui/controls/widgets.h"

GtkWidget *nadir_cells_view_new(void);

/* `source` is a heading that says where the table comes from. Of a table that has too many columns
 * to read, only the title is shown. */
void nadir_cells_view_show(GtkWidget *view, const char *source, const NadirCells *table);
