/* The page of results that shows what was measured in the regions of one feature set. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirRegionsPanel, nadir_regions_panel, NADIR, REGIONS_PANEL, AdwBin)

GtkWidget *nadir_regions_panel_new(const NadirWorkspace *workspace);

/* Fills a drop-down list with the names of the project's feature sets. */
void nadir_drop_down_list_sets(GtkWidget *drop_down, const NadirProject *project,
                               const NadirFeatureSet *selected);
