/* What the user is told of a DEM that leaves a part of the scene out. */
#pragma once

#include <glib.h>

/* `share` is that of the scene's pixels that have a height. It fails for none, and otherwise adds
 * a warning to `notes` unless nearly all do. */
gboolean nadir_check_dem_coverage(double share, GPtrArray *notes, GError **error);
