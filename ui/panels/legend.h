/* The key to the colours on screen: classes with their shares, or a single band's colour bar. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirLegendView, nadir_legend_view, NADIR, LEGEND_VIEW, GtkBox)

/* Makes the legend of the layer with that id, or for 0 of whichever is selected. It shows itself
 * only when there is something to explain. */
GtkWidget *nadir_legend_view_new(const NadirWorkspace *workspace, guint layer);
