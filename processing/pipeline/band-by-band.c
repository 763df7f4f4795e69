#include "pipeline/band-by-band.h"

#include "raster/operations/pyramid.h"

/* Undoes the repetition of pixels that brought coarser bands onto the image's grid. */
static const NadirImage *to_native_resolution(NadirArena *arena, const NadirImage *image)
{
    NadirImage *native_image = NULL;
    for (int i = 0; i < image->band_count; i++) {
        if (image->bands[i].grid == NULL)
            continue;
        NadirSignal native = nadir_signal_unpick(image->signals[i], image->bands[i].grid);
        if (native.node == NULL)
            continue;
        if (native_image == NULL)
            native_image = nadir_image_copy(arena, image);
        native_image->signals[i] = native;
    }
    return native_image != NULL ? native_image : image;
}

/* Repeats each band's pixels again, as they were in the input. */
static void to_image_resolution(NadirArena *arena, const NadirImage *input,
                                const NadirImage *native_image, NadirImage *output)
{
    for (int i = 0; i < output->band_count; i++) {
        const NadirNode *picked = input->signals[i].node;
        if (native_image->signals[i].node != picked)
            output->signals[i] = nadir_signal_pick(arena, output->signals[i],
                                                   *(const NadirPicking *)picked->settings,
                                                   picked->width, picked->height);
    }
}

/* A failure does not stop the step. The side band keeps the message for whoever asks for it. */
static const NadirImage *build_side_band(const NadirBuild *build, const NadirImage *side)
{
    if (side->skip_reason != NULL || side->bands->role == NADIR_ROLE_QUALITY ||
        side->bands->legend != NULL)
        return side;
    g_autoptr(GError) cause = NULL;
    NadirBuild side_build = *build;
    side_build.scenes = &side;
    side_build.notes = nadir_arena_string_list(build->arena);
    const NadirImage *built = build->step->module->build(&side_build, side, &cause);
    if (built != NULL)
        return built;
    NadirImage *refused = nadir_image_copy(build->arena, side);
    refused->skip_reason =
        nadir_arena_printf(build->arena, "%s: %s", build->step->module->name, cause->message);
    return refused;
}

const NadirImage *nadir_build_band_by_band(NadirBuild *build, const NadirImage *input,
                                           GError **error)
{
    const NadirImage *native_image =
        build->level == 0 ? to_native_resolution(build->arena, input) : input;
    const NadirImage *built = build->step->module->build(build, native_image, error);
    if (built == NULL)
        return NULL;
    NadirImage *output = nadir_image_copy(build->arena, built);
    to_image_resolution(build->arena, input, native_image, output);
    const NadirImage **sides = nadir_image_edit_side_bands(build->arena, output);
    for (int i = 0; i < output->side_band_count; i++)
        sides[i] = build_side_band(build, sides[i]);
    return output;
}
