/* The tools, over a corner of the canvas, with the ruler's reading beside them. */
#pragma once

#include "ui/canvas/canvas.h"

GtkWidget *nadir_tool_palette_new(const NadirWorkspace *workspace, NadirCanvas *canvas);
