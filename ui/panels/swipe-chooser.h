/* Picks the layers on either side of the swipe. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirSwipeChooser, nadir_swipe_chooser, NADIR, SWIPE_CHOOSER, GtkBox)

/* It shows itself while the swipe is on, and there are several layers. */
GtkWidget *nadir_swipe_chooser_new(const NadirWorkspace *workspace);
