/* Draws curves or a histogram, with axes and a key. */
#pragma once

#include "pipeline/insight.h"
#include "ui/controls/widgets.h"

G_DECLARE_FINAL_TYPE(NadirPlotView, nadir_plot_view, NADIR, PLOT_VIEW, GtkWidget)

GtkWidget *nadir_plot_view_new(int height);

/* Copies the plot. Curves without a colour take those of the series in order. */
void nadir_plot_view_show(GtkWidget *view, const NadirPlot *plot);
