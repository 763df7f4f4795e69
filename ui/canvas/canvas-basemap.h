/* The basemap under the canvas's layers. */
#pragma once

#include "ui/archive/basemap.h"
#include "ui/canvas/canvas.h"

/* Call it once. */
void nadir_canvas_set_basemap(NadirCanvas *canvas, NadirBasemap *basemap);

/* For the canvas itself. */
void nadir_canvas_draw_basemap(NadirCanvas *self, GtkSnapshot *snapshot);
