/* The values of the pixel or the region in focus, through the dates of a series. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirTimePlot, nadir_time_plot, NADIR, TIME_PLOT, GtkBox)

GtkWidget *nadir_time_plot_new(const NadirWorkspace *workspace);
/* Returns NULL if nothing is plotted. */
const NadirResultTable *nadir_time_plot_tabulate(GtkWidget *plot, NadirArena *arena);
