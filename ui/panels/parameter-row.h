/* The control for one parameter of a step, made from its declaration. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirParameterRow, nadir_parameter_row, NADIR, PARAMETER_ROW, GtkBox)

/* `position` is the step's in the frame, and `index` the parameter's in its module. */
GtkWidget *nadir_parameter_row_new(const NadirWorkspace *workspace, int position, int index);

/* Shows the step's present value, or hides the row if the parameter has no effect. */
void nadir_parameter_row_refresh(GtkWidget *row);

/* Returns the row's first slider, or NULL. */
GtkWidget *nadir_parameter_row_slider(GtkWidget *row);

/* A message with the titles of the steps' parameters, and of their choices, in place of flags. */
char *nadir_reword_flags(const char *message, const GPtrArray *steps);
