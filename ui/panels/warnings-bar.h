/* One line over the canvas, with the newest warning and their count. It opens a list of them all,
 * in which each leads to its step. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

GtkWidget *nadir_warnings_bar_new(const NadirWorkspace *workspace);
