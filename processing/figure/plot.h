/* Curves or a histogram, with axes and a key. */
#pragma once

#include "figure/pen.h"
#include "pipeline/insight.h"

typedef struct {
    double low, high;  /* values */
    double start, end; /* their places in the drawing */
} NadirAxis;

typedef struct {
    double width, height;
    double pointer_x; /* the x whose values stand in place of the axis's title, or NaN */
} NadirPlotFrame;

/* Draws from (0, 0), and gives the x axis. */
NadirAxis nadir_plot_draw(const NadirPen *pen, const NadirPlot *plot, NadirPlotFrame frame);

/* What the plot has nearest to an x, in words. */
char *nadir_plot_readout(const NadirPlot *plot, double x);

/* In the arena. Curves without a colour take those of the series in order. */
NadirPlot nadir_plot_copy(NadirArena *arena, const NadirPlot *plot);
