/* The scene on screen: tiles from the presenter, and marks over them.
 *
 * Signal: "changed" (), when the viewport, the pointer's position or the tool changes. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

typedef enum {
    NADIR_TOOL_PAN,
    NADIR_TOOL_MEASURE,
    NADIR_TOOL_POINT,
    NADIR_TOOL_LINE,
    NADIR_TOOL_RECTANGLE,
    NADIR_TOOL_POLYGON,
    NADIR_TOOL_EDIT,
    NADIR_TOOL_BRUSH, /* this and those after it train classes */
    NADIR_TOOL_ERASER,
    NADIR_TOOL_FIELD,
    NADIR_TOOL_GROW,
    NADIR_TOOL_COUNT
} NadirTool;

typedef struct {
    const char *name; /* the target of the action win.tool */
    const char *icon;
    const char *key;          /* or NULL */
    const char *title, *hint; /* marked with N_() */
} NadirToolKind;

extern const NadirToolKind nadir_tools[NADIR_TOOL_COUNT];

G_DECLARE_FINAL_TYPE(NadirCanvas, nadir_canvas, NADIR, CANVAS, GtkGLArea)

/* Call it before the first window. Where OpenGL runs in software, GTK would paint the whole window
 * with it at every change, on the cores that the picture needs. It then gets cairo instead. */
void nadir_canvas_prepare_display(GdkDisplay *display);

NadirCanvas *nadir_canvas_new(const NadirWorkspace *workspace);

/* Why the picture is missing or incomplete, or NULL. */
const char *nadir_canvas_problem(NadirCanvas *canvas);

const NadirViewport *nadir_canvas_viewport(NadirCanvas *canvas);
/* The pixel under the pointer, or at the centre for the keyboard. FALSE if it is off the scene. */
gboolean nadir_canvas_pointed_pixel(NadirCanvas *canvas, NadirPixel *pixel);

void nadir_canvas_fit(NadirCanvas *canvas);
/* Brings a part of the scene into view, unless it is there and large enough to be seen. */
void nadir_canvas_reveal(NadirCanvas *canvas, NadirRect area);
/* These store and restore the centre and the zoom, for a project file. */
void nadir_canvas_save(NadirCanvas *canvas, NadirViewState *view_state);
void nadir_canvas_restore(NadirCanvas *canvas, const NadirViewState *view_state);
/* These keep the centre in place. */
void nadir_canvas_zoom_to(NadirCanvas *canvas, double zoom);
void nadir_canvas_zoom_by(NadirCanvas *canvas, double factor);
gboolean nadir_canvas_is_zooming(NadirCanvas *canvas);
/* Centres a pixel, and zooms in to one to one if the view is further out. */
void nadir_canvas_go_to(NadirCanvas *canvas, NadirPixel pixel);

NadirTool nadir_canvas_tool(NadirCanvas *canvas);
void nadir_canvas_set_tool(NadirCanvas *canvas, NadirTool tool);

/* Marks a position of the scene, such as the one that a plot is being read at. NaN clears it. */
void nadir_canvas_highlight(NadirCanvas *canvas, NadirPosition position);

/* A length in the unit that suits it. */
char *nadir_format_length(double length, gboolean is_in_pixels);
/* The length of the ruler and the area within it, or NULL if nothing is being measured. */
char *nadir_canvas_describe_measurement(NadirCanvas *canvas);

/* At the next change of its height, a scene under the pointer stays where it is on the screen. */
void nadir_canvas_hold(NadirCanvas *canvas);
/* Moves only if the pixel is out of sight. A fitted scene stays fitted. */
void nadir_canvas_scroll_to(NadirCanvas *canvas, NadirPixel pixel);
