/* The classes of a feature set that is coloured by a column. It hides while there are none. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirChoroplethLegend, nadir_choropleth_legend, NADIR, CHOROPLETH_LEGEND,
                     GtkBox)

/* A `set` of 0 follows the measured one. */
GtkWidget *nadir_choropleth_legend_new(const NadirWorkspace *workspace, guint set);
