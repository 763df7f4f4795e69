/* A small table of text, under its title. */
#pragma once

#include "pipeline/insight.h"
#include "ui/controls/widgets.h"

GtkWidget *nadir_cells_view_new(void);

/* A table that is too wide to read in a card hides the view. */
void nadir_cells_view_show(GtkWidget *view, const NadirCells *table);
