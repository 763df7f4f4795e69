/* What the widgets that draw with cairo share. */
#pragma once

#include "operations/picture-maths.h"
#include "ui/controls/widgets.h"

void nadir_set_rgb(cairo_t *cairo, guint32 rgb, double alpha);
/* The colour of the widget's text. */
void nadir_set_ink(cairo_t *cairo, GtkWidget *widget, double alpha);

/* The colour of the curve, pin or region with that index. */
guint32 nadir_series_colour(int index);

/* That of the outlines of the feature set with that index. */
guint32 nadir_set_colour(guint index);

/* Small text in the present source. (x, y) is the point at the given share of its width and height.
 * Returns the width. */
double nadir_draw_text(cairo_t *cairo, GtkWidget *widget, const char *text, double x, double y,
                       double across, double down);

double nadir_text_width(GtkWidget *widget, const char *text);

/* The greatest of 1, 2 and 5 times a power of ten that does not exceed `most`. */
double nadir_round_step(double most);

enum {
    NADIR_COLOUR_BAR_HEIGHT = 34
};

/* A single band's colours, with values under them in the present source. */
void nadir_draw_colour_bar(cairo_t *cairo, GtkWidget *widget, const NadirPaint *paint,
                           double width);

GtkWidget *nadir_swatch_new(guint32 rgb);
