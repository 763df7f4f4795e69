/* Stands for world.c in a build without MPI. */
#include "base/error.h"
#include "engine/mpi/world.h"

NadirWorld *nadir_world_start(GError **error)
{
    g_set_error_literal(error, NADIR_ERROR, NADIR_ERROR_USAGE,
                        _("--mpi is not available: this build has no MPI support."));
    return NULL;
}

void nadir_world_finish(NadirWorld *finished)
{
    g_assert_not_reached();
}
