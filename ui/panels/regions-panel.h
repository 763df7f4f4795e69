/* The tools that draw regions, and what was measured in those of one feature set. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirRegionsPanel, nadir_regions_panel, NADIR, REGIONS_PANEL, AdwBin)

GtkWidget *nadir_regions_panel_new(const NadirWorkspace *workspace);
