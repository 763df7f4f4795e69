/* The inside of the canvas, for the files of this folder. Points on it are in the widget's own
 * pixels, of which each may be several of the device's. */
#pragma once

#include "render/renderer.h"
#include "ui/archive/basemap.h"
#include "ui/canvas/canvas.h"

struct _NadirCanvas {
    GtkGLArea parent;
    const NadirWorkspace *workspace;
    NadirRenderer *renderer;

    NadirViewport viewport;
    const NadirFrame *frame;     /* in whose pixels the viewport is; its arena is referenced */
    gboolean is_fitted;          /* the scene fills the view, and is fitted again at each resize */
    gboolean is_held;            /* the scene stays in place at the next resize */
    GskRenderNode *last_picture; /* the last complete one, or NULL */
    NadirViewport last_viewport; /* of that picture */
    gboolean keeps_last_picture; /* under the tiles of the next, until they have all come */
    NadirBasemap *basemap;
    GdkTexture *basemap_picture; /* or NULL */
    guint64 basemap_key;         /* of the view that it shows */
    AdwAnimation *zooming;
    NadirPosition zoom_anchor;

    NadirPosition pointer;
    gboolean has_pointer, uses_keys;

    NadirPosition highlight;
    gboolean has_highlight;
    gboolean has_marks; /* of the steps */
    NadirTool tool;
    GArray *outline; /* the NadirPosition of a region that is being drawn, or of the ruler */
    gboolean is_ruler_finished;
    enum {
        DRAG_UNDECIDED,
        DRAG_VIEW,
        DRAG_DIVIDER,
        DRAG_RECTANGLE,
        DRAG_CORNER,
        DRAG_STROKE,
    } drag;
    NadirReshaping dragged_handle; /* the corner that is being dragged */

    GPtrArray
        *cached_pictures; /* pictures of the feature sets that are too large to draw each time */
    NadirPosition centre_before_drag;
    double zoom_before_pinch;
};

NadirPosition nadir_canvas_to_scene(NadirCanvas *self, NadirPosition point);
NadirPosition nadir_canvas_from_scene(NadirCanvas *self, double x, double y);
/* The pointer, or the centre while the keyboard is in use. */
NadirPosition nadir_canvas_cursor(NadirCanvas *self);

/* Call it after changing the viewport by hand. */
void nadir_canvas_moved(NadirCanvas *self);
void nadir_canvas_zoom_smoothly(NadirCanvas *self, double factor, NadirPosition anchor);

void nadir_canvas_add_input(NadirCanvas *self);
void nadir_canvas_draw_marks(NadirCanvas *self, GtkSnapshot *snapshot);

/* How near the pointer must be to hit something, in the widget's pixels. */
enum {
    NADIR_HIT_RADIUS = 12
};

static inline gboolean nadir_canvas_has_brush(NadirCanvas *self)
{
    return self->tool == NADIR_TOOL_BRUSH || self->tool == NADIR_TOOL_ERASER;
}

/* Extends the current brush stroke to a point. A click ends it. */
void nadir_canvas_extend_stroke(NadirCanvas *self, NadirPosition point);

/* What the tools do with a click, and with Backspace or Delete. */
void nadir_canvas_use_tool(NadirCanvas *self, NadirPosition point);
gboolean nadir_canvas_erase(NadirCanvas *self);
/* The corner of the chosen region at a point, or the middle of an edge, which would become one. */
gboolean nadir_canvas_find_handle(NadirCanvas *self, NadirPosition point, NadirReshaping *handle);
void nadir_canvas_drop_handle(NadirCanvas *self, NadirPosition point);
