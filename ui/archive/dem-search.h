/* Fetching the Copernicus DEM for a step that takes one. */
#pragma once

#include "raster/grid.h"
#include "ui/controls/widgets.h"

/* Asks where to fetch it from. The dialog's response is a catalogue's name, or "cancel". */
GtkWidget *nadir_show_dem_question(GtkWindow *parent);

/* Finds the tiles under a grid, and gives the path of a file that opens as their mosaic. It waits
 * for the network, so it belongs on a worker. */
char *nadir_dem_find(const char *catalogue, const NadirGrid *grid, GCancellable *cancellable,
                     GError **error);
