/* The inside of the canvas, for the files of this folder. Points on it are in the widget's own
 * pixels, of which each may be several of the device's. */
#pragma once

#include "render/renderer.h"
#include "ui/canvas/canvas.h"

struct _NadirCanvas {
    GtkGLArea parent;
    const NadirWorkspace *workspace;
    NadirRenderer *renderer;

    NadirViewport viewport;
    gboolean is_fitted; /* and stays so when the window is resized */
    AdwAnimation *zooming;
    NadirPoint zoom_anchor;

    NadirPoint pointer;
    gboolean has_pointer, uses_keys;

    gboolean has_marks; /* of the steps */
    NadirTool tool;
    GArray *outline; /* the NadirVertex of a region that is being drawn */
    enum {
        DRAG_UNDECIDED,
        DRAG_VIEW,
        DRAG_DIVIDER,
        DRAG_RECTANGLE,
    } drag;
    NadirPoint centre_before_drag;
    double zoom_before_pinch;
};

NadirPoint nadir_canvas_to_scene(NadirCanvas *self, NadirPoint point);
NadirPoint nadir_canvas_from_scene(NadirCanvas *self, double x, double y);
/* The pointer, or the centre while the keyboard is in use. */
NadirPoint nadir_canvas_cursor(NadirCanvas *self);

/* Call it after changing the viewport by hand. */
void nadir_canvas_moved(NadirCanvas *self);
void nadir_canvas_zoom_smoothly(NadirCanvas *self, double factor, NadirPoint anchor);

void nadir_canvas_add_input(NadirCanvas *self);
void nadir_canvas_draw_marks(NadirCanvas *self, GtkSnapshot *snapshot);
