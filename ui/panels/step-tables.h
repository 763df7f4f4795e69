/* The tables of the selected layer's steps, with the last step's first. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

/* It has the tables of the steps that assess accuracy, or else of all the others. It shows itself
 * only while there are some. */
GtkWidget *nadir_step_tables_new(const NadirWorkspace *workspace, gboolean are_of_accuracy);

/* The name of the page of results that has the tables of the step at a position. */
const char *nadir_step_tables_page(const NadirFrame *frame, int position);
