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
} NadirOverlay;

/* A cairo node costs an upload of its whole area, so it is made only once something is drawn. */
cairo_t *nadir_overlay_cairo(NadirOverlay *overlay);
NadirPosition nadir_overlay_from_scene(const NadirOverlay *overlay, NadirPosition vertex);
/* Strokes the path with a dark halo. */
void nadir_stroke_with_halo(cairo_t *cairo, guint32 rgb, double width);
/* Draws text on a dark plate. (x, y) is the point at the given fractions of its width and height.
 */
void nadir_overlay_caption(NadirOverlay *overlay, const char *text, double x, double y,
                           double x_align, double y_align);

/* Draws the feature sets, and what the active tool is doing to them. */
void nadir_overlay_draw_features(NadirOverlay *overlay);

void nadir_overlay_draw_ruler(NadirOverlay *overlay);
