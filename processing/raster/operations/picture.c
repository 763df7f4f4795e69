#include "raster/operations/picture.h"

const NadirImage *nadir_picture_new(NadirArena *arena, const NadirImage *imagery,
                                    const NadirPaint *paint, const NadirImage *classes,
                                    const NadirPalette *palette, double opacity)
{
    static const NadirOperation operation = {.name = "picture"};
    g_assert(imagery != NULL || classes != NULL);
    const NadirImage *under = imagery != NULL ? imagery : classes;
    const NadirImage *over = classes != NULL ? classes : imagery;
    NadirPictureSettings settings = {
        .opacity = (float)opacity, .has_imagery = imagery != NULL, .has_classes = classes != NULL};
    if (imagery != NULL)
        settings.imagery = *paint;
    if (classes != NULL)
        settings.classes = *palette;

    /* The kernel always has four inputs. Those that it will not use repeat another. */
    NadirSignal inputs[4] = {[3] = over->signals[0]};
    for (int i = 0; i < 3; i++)
        inputs[i] = under->signals[i % under->band_count];
    const NadirNode *node = nadir_node_new(
        arena, &(NadirNode){.operation = &operation,
                            .inputs = inputs,
                            .input_count = 4,
                            NADIR_SETTINGS(settings),
                            .encoding = {.type = NADIR_UINT8, .has_fill = TRUE, .fill = 0},
                            .output_count = 3});

    static const NadirRole roles[3] = {NADIR_ROLE_RED, NADIR_ROLE_GREEN, NADIR_ROLE_BLUE};
    NadirImage *picture = nadir_image_new(arena, under, 3);
    for (int i = 0; i < 3; i++) {
        NadirRole role = roles[i];
        picture->bands[i] = (NadirBand){
            .name = nadir_role_name(role), .unit = "", .role = role, .has_nodata = TRUE};
        picture->signals[i] = nadir_node_output(node, i);
    }
    return picture;
}
