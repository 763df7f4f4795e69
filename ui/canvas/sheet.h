/* The surface of the marks over the canvas, and strokes and captions that show on any ground. */
#pragma once

#include "ui/canvas/canvas-private.h"
#include "ui/controls/drawing.h"

enum {
    NADIR_WHITE = 0xffffff,
    NADIR_BLACK = 0x000000,
};

typedef struct {
    NadirCanvas *canvas;
    GtkWidget *widget;
    GtkSnapshot *snapshot;
    int width, height;
    cairo_t *cairo;
} NadirSheet;

/* A cairo node costs an upload of its whole area, so it is made only once something is drawn. */
cairo_t *nadir_sheet_pen(NadirSheet *sheet);
/* Strokes the path with a dark halo. */
void nadir_stroke(cairo_t *cairo, guint32 rgb, double width);
/* Draws text on a dark plate. (x, y) is the point at the given fractions of its width and height.
 */
void nadir_sheet_caption(NadirSheet *sheet, const char *text, double x, double y, double across,
                         double down);

/* Draws the feature sets, and what the active tool is doing to them. */
void nadir_sheet_draw_features(NadirSheet *sheet);
