#include "measure/limit.h"

#include "operations/pointwise.h"

/* Whether the encoding can mark no data, once a class map has been given its free code. */
static gboolean make_room(NadirEncoding *encoding, NadirBand *band)
{
    if (encoding->has_fill || nadir_sample_is_float(encoding->type))
        return TRUE;
    if (encoding->type != NADIR_UINT8 || band->legend == NULL ||
        nadir_legend_find(band->legend, NADIR_NO_CLASS) != NULL)
        return FALSE;
    *encoding = NADIR_CLASSES;
    band->nodata = NADIR_NO_CLASS;
    return TRUE;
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
        if (make_room(&node.encoding, band)) {
            output->signals[i] = (NadirSignal){nadir_node_new(arena, &node), 0, signal.transfer};
        } else {
            output->signals[i] = nadir_signal_mask(arena, signal, kept);
            band->legend = NULL;
            band->nodata = NAN;
        }
    }
    return output;
}

const NadirImage *nadir_image_limit(NadirArena *arena, const NadirImage *image, NadirRegion region)
{
    return nadir_image_keep_where(arena, image, nadir_region_signal(arena, region, &image->grid),
                                  0);
}
