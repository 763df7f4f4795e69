#include "pipeline/build.h"

double nadir_build_number(const NadirBuild *build, const char *name)
{
    return nadir_step_get(build->step, name)->numbers[0];
}

int nadir_build_choice(const NadirBuild *build, const char *name)
{
    return nadir_step_get(build->step, name)->choice;
}

const NadirValue *nadir_build_per_band(const NadirBuild *build, const char *name,
                                       const NadirImage *image, GError **error)
{
    const NadirValue *value = nadir_step_get(build->step, name);
    if (value->count == 1 || value->count == image->band_count)
        return value;
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                _("--%s has %d numbers, but the number of bands is %d. Give one number, or one for "
                  "each band, with decimal points."),
                name, value->count, image->band_count);
    return NULL;
}

const NadirImage *nadir_build_raster(const NadirBuild *build, const char *name)
{
    return nadir_scene_image(nadir_step_get(build->step, name)->raster, build->arena, build->level);
}

NadirSignal nadir_build_node(const NadirBuild *build, NadirNode node)
{
    node.step = build->position;
    return nadir_node_output(nadir_node_new(build->arena, &node), 0);
}
