/* The controls of the imagery's look: stretch, gamma and colour map. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirDisplayPanel, nadir_display_panel, NADIR, DISPLAY_PANEL, AdwBin)

GtkWidget *nadir_display_panel_new(const NadirWorkspace *workspace);
