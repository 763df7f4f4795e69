#include "modules/hillshade/hillshade-maths.h"
#include "operations/stencil.h"

static void hillshade(const NadirTask *task)
{
    const NadirShading shading = *(const NadirShading *)task->settings;
    nadir_map_stencil(task, 1, 1, nadir_shade_hill, &shading);
}

NADIR_KERNELS(hillshade, {"hillshade", hillshade});
