/* The page of results that shows what was measured in the regions of one feature set. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirRegionsPanel, nadir_regions_panel, NADIR, REGIONS_PANEL, AdwBin)

GtkWidget *nadir_regions_panel_new(const NadirWorkspace *workspace);
