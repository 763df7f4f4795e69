#include "formats/validity.h"

#include "operations/pointwise.h"

static NadirSignal mask_with_overviews(NadirArena *arena, NadirSignal signal, NadirSignal mask)
{
    NadirSignal masked = nadir_signal_mask(arena, signal, mask);
    signal.node = signal.node->overview;
    mask.node = mask.node->overview;
    if (signal.node == NULL || mask.node == NULL || signal.node->width != mask.node->width ||
        signal.node->height != mask.node->height)
        return masked;
    NadirNode node = *masked.node;
    node.overview = mask_with_overviews(arena, signal, mask).node;
    return nadir_node_output(nadir_node_new(arena, &node), 0);
}

void nadir_image_mask_band(NadirArena *arena, NadirImage *image, int band, NadirSignal mask)
{
    image->signals[band] = mask_with_overviews(arena, image->signals[band], mask);
    image->bands[band].has_nodata = TRUE;
    image->bands[band].legend = NULL;
}

static gboolean is_stored(NadirSignal signal)
{
    return signal.node->operation->read != NULL && signal.transfer.kind == NADIR_TRANSFER_NONE;
}

static gboolean is_masked(NadirSignal signal)
{
    const NadirNode *node = signal.node;
    return g_str_equal(node->operation->name, "mask-out") &&
           signal.transfer.kind == NADIR_TRANSFER_NONE && is_stored(node->inputs[0]) &&
           is_stored(node->inputs[1]);
}

NadirUnmasked nadir_image_unmask(NadirArena *arena, const NadirImage *image)
{
    if (!is_masked(image->signals[0]))
        return (NadirUnmasked){image};
    NadirSignal mask = image->signals[0].node->inputs[1];
    int count = image->band_count;
    gboolean has_alpha = (count == 2 || count == 4) &&
                         nadir_signal_key(image->signals[count - 1]) == nadir_signal_key(mask);

    NadirImage *stored = nadir_image_copy(arena, image);
    for (int i = 0; i < count - has_alpha; i++) {
        const NadirSignal *inputs = image->signals[i].node->inputs;
        if (!is_masked(image->signals[i]) || nadir_signal_key(inputs[1]) != nadir_signal_key(mask))
            return (NadirUnmasked){image};
        stored->signals[i] = inputs[0];
        NadirEncoding encoding = inputs[0].node->encoding;
        stored->bands[i].has_nodata = encoding.has_fill || nadir_sample_is_float(encoding.type);
    }
    return has_alpha ? (NadirUnmasked){stored, TRUE} : (NadirUnmasked){stored, FALSE, mask};
}
