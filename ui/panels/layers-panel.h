/* The sidebar that lists the feature sets and the layers, from the top down, with their legends. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirLayersPanel, nadir_layers_panel, NADIR, LAYERS_PANEL, GtkBox)

/* It opens itself once there is more than one layer and what was drawn on it. */
GtkWidget *nadir_layers_panel_new(const NadirWorkspace *workspace);
