#include "pipeline/stored-values.h"

enum {
    SCALED,
    STORED
};

const NadirChoice nadir_stored_values_choices[] = {
    [SCALED] = {"scaled", N_("Physical values")},
    [STORED] = {"stored", N_("Stored numbers")},
    {0},
};

gboolean nadir_build_wants_stored(const NadirBuild *build, const char *name)
{
    return nadir_build_choice(build, name) == STORED;
}

const NadirImage *nadir_build_scaled_or_stored(const NadirBuild *build, const char *name,
                                               const NadirImage *image)
{
    if (nadir_build_wants_stored(build, name))
        return nadir_image_pack(build->arena, image);
    return nadir_image_unpack(build->arena, image);
}
