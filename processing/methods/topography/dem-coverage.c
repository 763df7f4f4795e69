#include "methods/topography/dem-coverage.h"

#include "base/error.h"
#include "base/notes.h"

#include <math.h>

gboolean nadir_check_dem_coverage(double share, GPtrArray *notes, GError **error)
{
    if (share == 0)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("The model has no heights under the scene. Give one that covers it."));
    if (share < 0.995)
        nadir_notes_add(notes,
                        _("The heights cover only %.0f %% of the scene, and the rest becomes no "
                          "data. Give a model that covers all of it."),
                        floor(100 * share));
    return TRUE;
}
