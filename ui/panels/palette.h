/* The classes that are painted, and the settings of the tools that paint them. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirPaletteView, nadir_palette_view, NADIR, PALETTE_VIEW, GtkBox)

GtkWidget *nadir_palette_view_new(const NadirWorkspace *workspace);
