#include "pipeline/band-by-band.h"

#include "raster/operations/pyramid.h"

static const NadirImage *unfold(NadirArena *arena, const NadirImage *image)
{
    NadirImage *unfolded = NULL;
    for (int i = 0; i < image->band_count; i++) {
        NadirSignal own = image->bands[i].grid != NULL
                              ? nadir_signal_unpick(image->signals[i], image->bands[i].grid)
                              : (NadirSignal){0};
        if (own.node == NULL)
            continue;
        unfolded = unfolded != NULL ? unfolded : nadir_image_copy(arena, image);
        unfolded->signals[i] = own;
    }
    return unfolded != NULL ? unfolded : image;
}

/* Repeats each band's pixels again, as they were in the input. */
static void fold(NadirArena *arena, const NadirImage *input, const NadirImage *unfolded,
                 NadirImage *output)
{
    for (int i = 0; i < output->band_count; i++) {
        const NadirNode *picked = input->signals[i].node;
        if (unfolded->signals[i].node != picked)
            output->signals[i] = nadir_signal_pick(arena, output->signals[i],
                                                   *(const NadirPicking *)picked->settings,
                                                   picked->width, picked->height);
    }
}

static const NadirImage *build_side_band(const NadirBuild *build, const NadirImage *side)
{
    if (side->refusal != NULL || side->bands->role == NADIR_ROLE_QUALITY ||
        side->bands->legend != NULL)
        return side;
    g_autoptr(GError) cause = NULL;
    NadirBuild own = *build;
    own.scenes = &side;
    own.notes = nadir_arena_string_list(build->arena);
    const NadirImage *built = build->step->module->build(&own, side, &cause);
    if (built != NULL)
        return built;
    NadirImage *refused = nadir_image_copy(build->arena, side);
    refused->refusal =
        nadir_arena_printf(build->arena, "%s: %s", build->step->module->name, cause->message);
    return refused;
}

const NadirImage *nadir_build_band_by_band(NadirBuild *build, const NadirImage *input,
                                           GError **error)
{
    const NadirImage *unfolded = build->level == 0 ? unfold(build->arena, input) : input;
    const NadirImage *built = build->step->module->build(build, unfolded, error);
    if (built == NULL)
        return NULL;
    NadirImage *output = nadir_image_copy(build->arena, built);
    fold(build->arena, input, unfolded, output);
    const NadirImage **sides = nadir_image_edit_side_bands(build->arena, output);
    for (int i = 0; i < output->side_band_count; i++)
        sides[i] = build_side_band(build, sides[i]);
    return output;
}
