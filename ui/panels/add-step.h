/* The button that finds a module, or an index by its name, and adds it to the selected layer. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

GtkWidget *nadir_add_step_button_new(const NadirWorkspace *workspace);
