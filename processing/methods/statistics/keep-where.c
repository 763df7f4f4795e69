#include "methods/statistics/keep-where.h"

#include "raster/class-map.h"
#include "raster/operations/pointwise.h"
#include "raster/resample/align.h"

static const NadirImage *keep_side_band(NadirArena *arena, const NadirImage *side,
                                        const NadirGrid *grid, NadirSignal kept, int step)
{
    g_autoptr(GError) cause = NULL;
    const NadirImage *mask =
        nadir_image_new_single(arena, &(NadirImage){.grid = *grid}, (NadirBand){.name = ""}, kept);
    mask = nadir_image_align(arena, mask, &side->grid, NADIR_RESAMPLE_NEAREST, step, &cause);
    NadirImage *output = nadir_image_copy(arena, side);
    if (mask == NULL) {
        output->skip_reason = nadir_arena_string(arena, cause->message);
        return output;
    }
    if (mask->signals->node->encoding.type == NADIR_UINT8)
        return nadir_image_keep_where(arena, side, *mask->signals, step);
    output->signals[0] = nadir_signal_mask(arena, *side->signals, *mask->signals);
    output->bands->has_nodata = TRUE;
    return output;
}

NadirImage *nadir_image_keep_where(NadirArena *arena, const NadirImage *image, NadirSignal kept,
                                   int step)
{
    static const NadirOperation operation = {.name = "keep-where"};
    NadirImage *output = nadir_image_copy(arena, image);
    for (int i = 0; i < image->band_count; i++) {
        NadirSignal signal = image->signals[i];
        NadirBand *band = &output->bands[i];
        band->has_nodata = TRUE;
        NadirNode node = {.operation = &operation,
                          .inputs =
                              (NadirSignal[]){nadir_node_output(signal.node, signal.output), kept},
                          .input_count = 2,
                          .encoding = signal.node->encoding,
                          .step = step};
        if (nadir_band_reserve_nodata(band, &node.encoding)) {
            output->signals[i] = (NadirSignal){
                .node = nadir_node_new(arena, &node), .output = 0, .transfer = signal.transfer};
        } else {
            output->signals[i] = nadir_signal_mask(arena, signal, kept);

            band->nodata = NAN;
        }
    }
    const NadirImage **sides = nadir_image_edit_side_bands(arena, output);
    for (int i = 0; i < output->side_band_count; i++)
        if (sides[i]->bands->role != NADIR_ROLE_QUALITY && sides[i]->skip_reason == NULL)
            sides[i] = keep_side_band(arena, sides[i], &image->grid, kept, step);
    return output;
}
