/* The controls that make a land-cover map and assess its accuracy. It is visible while the selected
 * layer has such a step. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirClassesPanel, nadir_classes_panel, NADIR, CLASSES_PANEL, GtkBox)

GtkWidget *nadir_classes_panel_new(const NadirWorkspace *workspace);
