#include "source/formats/validity.h"

#include "raster/operations/pointwise.h"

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
}

/* GDAL follows alpha only as the last of two or four bands of up to 16 bits. */
static gboolean has_usual_alpha_layout(const NadirImage *image)
{
    int count = image->band_count;
    NadirSampleType type = image->signals[count - 1].node->encoding.type;
    return (count == 2 || count == 4) && (type == NADIR_UINT8 || type == NADIR_UINT16);
}

void nadir_image_apply_alpha(NadirArena *arena, NadirImage *image)
{
    gboolean has_mask = image->signals->node->operation->read == NULL;
    if (has_mask || (has_usual_alpha_layout(image) && !isnan(image->bands->nodata)))
        return;
    int last = image->band_count - 1;
    for (int i = 0; i < last; i++)
        nadir_image_mask_band(arena, image, i, image->signals[last]);
}

typedef struct {
    const NadirNode *stored;
    const double *values;
    int count;
} Gaps;

static void replace_with_nodata(const NadirNode *node, const NadirPlane *outputs, double value)
{
    NadirSampleType type = node->encoding.type;
    double nodata = nadir_sample_is_float(type) ? NAN : (double)node->encoding.fill;
    if (value == nodata || !nadir_sample_holds(type, value))
        return;
    for (const NadirPlane *plane = outputs; plane < outputs + node->output_count; plane++)
        for (int y = 0; y < plane->area.height; y++)
            nadir_samples_replace(type, plane->data + y * plane->pitch, plane->area.width, value,
                                  nodata);
}

static gboolean read_with_gaps(const NadirNode *node, const NadirPlane *outputs, GError **error)
{
    const Gaps *gaps = node->source;
    if (!gaps->stored->operation->read(gaps->stored, outputs, error))
        return FALSE;

    NadirEncoding before = gaps->stored->encoding;
    if (before.has_fill)
        replace_with_nodata(node, outputs, (double)before.fill);
    for (int i = 0; i < gaps->count; i++)
        replace_with_nodata(node, outputs, gaps->values[i]);
    return TRUE;
}

static void list_stored_ranges(const NadirNode *node, NadirRect block, GArray *ranges)
{
    const Gaps *gaps = node->source;
    if (gaps->stored->operation->list_ranges != NULL)
        gaps->stored->operation->list_ranges(gaps->stored, block, ranges);
}

/* `node` reads, or masks one that does. */
static const NadirNode *add_gaps(NadirArena *arena, const NadirNode *node, Gaps gaps)
{
    static const NadirOperation operation = {
        .name = "gaps", .read = read_with_gaps, .list_ranges = list_stored_ranges};
    NadirNode copy = *node;
    copy.overview = node->overview != NULL ? add_gaps(arena, node->overview, gaps) : NULL;
    NadirSignal inputs[2];
    if (node->operation->read == NULL) {
        copy.inputs = memcpy(inputs, node->inputs, sizeof inputs);
        inputs[0].node = add_gaps(arena, inputs[0].node, gaps);
        copy.key = 0;
    } else {
        gaps.stored = node;
        copy.operation = &operation;
        copy.source = nadir_arena_copy(arena, &gaps, sizeof gaps);
        copy.key = nadir_node_new_identity();
        if (!nadir_sample_is_float(node->encoding.type))
            copy.encoding = (NadirEncoding){
                .type = node->encoding.type, .has_fill = TRUE, .fill = (int64_t)*gaps.values};
    }
    return nadir_node_new(arena, &copy);
}

void nadir_image_add_gaps(NadirArena *arena, NadirImage *image, const gboolean *is_chosen,
                          const double *values, int count)
{
    Gaps gaps = {.values = nadir_arena_copy(arena, values, count * sizeof *values), .count = count};
    const NadirNode *before = NULL;
    const NadirNode *after = NULL;
    for (int i = 0; count > 0 && i < image->band_count; i++) {
        const NadirNode *node = image->signals[i].node;
        if ((is_chosen != NULL && !is_chosen[i]) ||
            !nadir_sample_holds(nadir_signal_stored(image->signals[i]).node->encoding.type,
                                *values))
            continue;
        if (node != before)
            after = add_gaps(arena, node, gaps);
        before = node;
        image->signals[i].node = after;
        image->bands[i].has_nodata = TRUE;
        image->bands[i].nodata = *values;
    }
}

NadirSignal nadir_signal_stored(NadirSignal signal)
{
    return signal.node->operation->read != NULL ? signal : signal.node->inputs[0];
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
        return (NadirUnmasked){.image = image};
    NadirSignal mask = image->signals[0].node->inputs[1];
    int count = image->band_count;
    gboolean has_alpha = has_usual_alpha_layout(image) &&
                         nadir_signal_key(image->signals[count - 1]) == nadir_signal_key(mask);

    NadirImage *stored = nadir_image_copy(arena, image);
    for (int i = 0; i < count - has_alpha; i++) {
        const NadirSignal *inputs = image->signals[i].node->inputs;
        if (!is_masked(image->signals[i]) || nadir_signal_key(inputs[1]) != nadir_signal_key(mask))
            return (NadirUnmasked){.image = image};
        stored->signals[i] = inputs[0];
        NadirEncoding encoding = inputs[0].node->encoding;
        stored->bands[i].has_nodata = encoding.has_fill || nadir_sample_is_float(encoding.type);
    }
    if (has_alpha)
        return (NadirUnmasked){.image = stored, .has_alpha = TRUE};
    return (NadirUnmasked){.image = stored, .mask = mask};
}
