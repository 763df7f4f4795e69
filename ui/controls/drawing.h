/* What the widgets that draw with cairo share. */
#pragma once

#include "figure/pen.h"
#include "ui/controls/widgets.h"

#include <math.h>

/* Small text in the widget's font and colour. */
NadirPen nadir_pen_for_widget(cairo_t *cairo, GtkWidget *widget);

/* These do the same without a pen. The alignments are fractions of the text's size. */
void nadir_set_widget_colour(cairo_t *cairo, GtkWidget *widget, double alpha);
double nadir_draw_text(cairo_t *cairo, GtkWidget *widget, const char *text, double x, double y,
                       double x_align, double y_align);
double nadir_text_width(GtkWidget *widget, const char *text);

/* The colour of the outlines of the feature set with that index. */
guint32 nadir_outline_colour(guint index);

/* The colour that plots give to the red, green or blue channel. */
guint32 nadir_channel_colour(int channel);
/* Packs a colour as 0xRRGGBB. */
guint32 nadir_rgb_from_rgba(GdkRGBA colour);
GdkRGBA nadir_rgba_from_rgb(guint32 rgb);

GtkWidget *nadir_swatch_new(guint32 rgb);
