/* The drawn regions, and the statistics of each band in them. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirRegionsPanel, nadir_regions_panel, NADIR, REGIONS_PANEL, AdwBin)

GtkWidget *nadir_regions_panel_new(const NadirWorkspace *workspace);
