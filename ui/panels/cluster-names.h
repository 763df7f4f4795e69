/* A name for each cluster of the selected layer. Those of one name become one class. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirClusterNames, nadir_cluster_names, NADIR, CLUSTER_NAMES, GtkBox)

GtkWidget *nadir_cluster_names_new(const NadirWorkspace *workspace);
