/* The page of results that plots the selected layer's values along the line that was last selected.
 */
#pragma once

#include "ui/canvas/canvas.h"

/* It shows itself while there is such a line. The canvas marks the place that is being read. */
GtkWidget *nadir_profile_page_new(const NadirWorkspace *workspace, NadirCanvas *canvas);

/* The set that holds the line, or NULL. */
const NadirFeatureSet *nadir_profile_page_set(GtkWidget *page);
