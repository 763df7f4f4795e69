/* Plain text and colours on any cairo surface. Text is never taken for markup. */
#pragma once

#include <pango/pangocairo.h>

typedef struct {
    cairo_t *cairo;
    PangoLayout *layout;
    guint32 text_rgb;
    double line_height; /* the height of a line of text */
    GString
        *svg; /* if not NULL, text goes here as SVG's own elements, and not to cairo as outlines */
} NadirPen;

/* It takes the layout, which has the font. */
NadirPen nadir_pen_new(cairo_t *cairo, PangoLayout *layout, guint32 text_rgb);
/* For paper: text of that size in points, laid out alike at any resolution. */
NadirPen nadir_pen_for_paper(cairo_t *cairo, double size, gboolean is_bold, GString *svg);
void nadir_pen_clear(NadirPen *pen);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NadirPen, nadir_pen_clear)

void nadir_set_rgb(cairo_t *cairo, guint32 rgb, double alpha);

/* Draws in cairo's current source, and gives the width. (x, y) is the point at the fractions
 * `x_align` and `y_align` of the text's width and height. */
double nadir_pen_write(const NadirPen *pen, const char *text, double x, double y, double x_align,
                       double y_align);
/* Wrapped to a width. Gives the height. */
double nadir_pen_write_wrapped(const NadirPen *pen, const char *text, double x, double y,
                               double width);
double nadir_pen_measure(const NadirPen *pen, const char *text);

/* The greatest of 1, 2 and 5 times a power of ten that does not exceed `maximum`. */
double nadir_round_step(double maximum);

/* The colour of the curve, pin or region with that index. */
guint32 nadir_series_colour(int index);
