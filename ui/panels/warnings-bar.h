/* The warnings, over a corner of the canvas. Each leads to its step. They can be folded to their
 * count, and unfold when there is a new one. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

GtkWidget *nadir_warnings_bar_new(const NadirWorkspace *workspace);
