/* What the widgets that draw with cairo share. */
#pragma once

#include "figure/pen.h"
#include "ui/controls/widgets.h"

#include <math.h>

/* Small text in the widget's font and colour. */
NadirPen nadir_pen_for_widget(cairo_t *cairo, GtkWidget *widget);

/* The same for a single use. */
void nadir_set_ink(cairo_t *cairo, GtkWidget *widget, double alpha);
double nadir_draw_text(cairo_t *cairo, GtkWidget *widget, const char *text, double x, double y,
                       double across, double down);
double nadir_text_width(GtkWidget *widget, const char *text);

/* The colour of the outlines of the feature set with that index. */
guint32 nadir_set_colour(guint index);

GtkWidget *nadir_swatch_new(guint32 rgb);
