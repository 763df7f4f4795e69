/* The bar under the canvas: where the pointer is, what is there, and what the engine is doing. */
#pragma once

#include "ui/canvas/canvas.h"

G_DECLARE_FINAL_TYPE(NadirStatusBar, nadir_status_bar, NADIR, STATUS_BAR, GtkBox)

GtkWidget *nadir_status_bar_new(const NadirWorkspace *workspace, NadirCanvas *canvas);
