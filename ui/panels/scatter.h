/* Two bands of the selected layer against each other, from a sample of the whole scene and in the
 * colours of its classes. A lasso on it becomes a layer that lights those pixels. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirScatterView, nadir_scatter_view, NADIR, SCATTER_VIEW, GtkBox)

GtkWidget *nadir_scatter_view_new(const NadirWorkspace *workspace);
