/* A plot that can be read under the pointer.
 *
 * Signals: "pointed" (double x), with NaN once the pointer has left; and
 * "dragged" (double from, double to), over one that can be explored. A handler that gives
 * TRUE keeps the drag from zooming. */
#pragma once

#include "pipeline/insight.h"
#include "ui/controls/widgets.h"

G_DECLARE_FINAL_TYPE(NadirPlotView, nadir_plot_view, NADIR, PLOT_VIEW, GtkWidget)

GtkWidget *nadir_plot_view_new(int height);
/* Lets it grow, and zoom by the wheel, by a drag and by + and −. The arrows read it. A double click
 * or 0 shows all. */
void nadir_plot_view_allow_exploring(GtkWidget *view);

/* Copies the plot. The zoom stays while the x axis has the same title. */
void nadir_plot_view_show(GtkWidget *view, const NadirPlot *plot);

/* A button that makes a figure of the view by the action win.plot-figure. */
GtkWidget *nadir_plot_view_pack_button(GtkWidget *view, gpointer box);
/* Returns the plot of the view with that number within `root`, or NULL. It lasts until the view
 * changes. */
const NadirPlot *nadir_plot_view_find(GtkWidget *root, guint number);
