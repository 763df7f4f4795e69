#include "methods/topography/incidence-maths.h"
#include "raster/operations/stencil.h"

static void hillshade(const NadirTask *task)
{
    const NadirShading shading = *(const NadirShading *)task->settings;
    nadir_map_stencil(task, 1, 1, nadir_shade_hill, &shading);
}

NADIR_KERNELS(incidence, {"hillshade", hillshade});
