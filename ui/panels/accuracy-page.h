/* The page of results that assesses a class map: its validation sample and its confusion matrices.
 */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

/* It is visible while the selected layer's steps give a class map, and comes to the front with the
 * first assessment against reference data. */
GtkWidget *nadir_accuracy_page_new(const NadirWorkspace *workspace);
