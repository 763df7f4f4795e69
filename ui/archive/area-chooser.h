/* The ways to give the area of a search: the view, polygons, coordinates, or a box on the locator.
 * The locator holds the area.
 *
 * Signal: "changed" (). */
#pragma once

#include "ui/archive/locator.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirAreaChooser, nadir_area_chooser, NADIR, AREA_CHOOSER, GtkBox)

/* It starts with the selected region, or else with `view`: the selected layer's pixels on screen.
 * It also shows the workspace's layers on the locator. */
NadirAreaChooser *nadir_area_chooser_new(const NadirWorkspace *workspace, NadirRect view,
                                         NadirLocator *locator);

/* The vector file that the area came from, or NULL. */
const char *nadir_area_chooser_file(NadirAreaChooser *chooser);
