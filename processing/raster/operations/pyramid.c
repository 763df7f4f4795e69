#include "raster/operations/pyramid.h"

static NadirRect reduction_input(const NadirNode *node, int input, NadirRect area)
{
    int factor = node->shrink;
    NadirRect wanted = {area.x * factor, area.y * factor, area.width * factor,
                        area.height * factor};
    return nadir_rect_intersect(wanted, nadir_node_bounds(node->inputs[input].node));
}

static const NadirOperation mean = {.name = "reduce-mean", .input_area = reduction_input};
static const NadirOperation mode = {.name = "reduce-mode", .input_area = reduction_input};

NadirSignal nadir_signal_pick_onto(NadirArena *arena, NadirSignal signal, const NadirGrid *grid)
{
    NadirPicking picking = {.scale_x = (double)signal.node->width / grid->width,
                            .scale_y = (double)signal.node->height / grid->height};
    return nadir_signal_pick(arena, signal, picking, grid->width, grid->height);
}

const NadirImage *nadir_image_reduce(NadirArena *arena, const NadirImage *image, int level)
{
    if (level == 0)
        return image;
    NadirImage *reduced = nadir_image_copy(arena, image);
    reduced->grid = nadir_grid_at_level(&image->grid, level);
    reduced->side_band_count = 0;

    int factor = 1 << level;
    for (int i = 0; i < image->band_count; i++) {
        gboolean is_classes = image->bands[i].legend != NULL;
        /* Only bytes have a commonest class; wider codes are picked, which keeps them codes too. */
        if (is_classes && image->signals[i].node->encoding.type != NADIR_UINT8) {
            reduced->signals[i] = nadir_signal_pick_onto(arena, image->signals[i], &reduced->grid);
            continue;
        }
        /* A linear transfer commutes with the mean, so a new gain reduces nothing again. */
        NadirSignal input = image->signals[i];
        NadirTransfer deferred = {0};
        if (!is_classes && input.transfer.kind == NADIR_TRANSFER_LINEAR) {
            deferred = input.transfer;
            input.transfer = (NadirTransfer){0};
        }
        NadirNode node = {.operation = is_classes ? &mode : &mean,
                          .inputs = &input,
                          .input_count = 1,
                          NADIR_SETTINGS(factor),
                          .encoding = is_classes ? image->signals[i].node->encoding : NADIR_VALUES,
                          .width = reduced->grid.width,
                          .height = reduced->grid.height,
                          .shrink = factor};
        reduced->signals[i] =
            (NadirSignal){.node = nadir_node_new(arena, &node), .transfer = deferred};
    }
    return reduced;
}

static NadirRect picking_input(const NadirNode *node, int input, NadirRect area)
{
    const NadirPicking *picking = node->settings;
    NadirRect wanted = nadir_rect_between(
        nadir_pick(area.x, picking->scale_x, picking->offset_x),
        nadir_pick(area.y, picking->scale_y, picking->offset_y),
        nadir_pick(nadir_rect_right(area) - 1, picking->scale_x, picking->offset_x) + 1,
        nadir_pick(nadir_rect_bottom(area) - 1, picking->scale_y, picking->offset_y) + 1);
    wanted = nadir_rect_intersect(wanted, nadir_node_bounds(node->inputs[input].node));
    return nadir_rect_is_empty(wanted) ? (NadirRect){0, 0, 1, 1} : wanted;
}

static const NadirOperation pick = {.name = "pick", .input_area = picking_input};

NadirSignal nadir_signal_pick(NadirArena *arena, NadirSignal signal, NadirPicking picking,
                              int width, int height)
{
    NadirSignal stored = nadir_node_output(signal.node, signal.output);
    NadirNode node = {.operation = &pick,
                      .inputs = &stored,
                      .input_count = 1,
                      NADIR_SETTINGS(picking),
                      .encoding = signal.node->encoding,
                      .width = width,
                      .height = height,
                      .shrink = (int)CLAMP(round(picking.scale_x), 1, NADIR_TILE)};
    return (NadirSignal){.node = nadir_node_new(arena, &node), .transfer = signal.transfer};
}

NadirSignal nadir_signal_unpick(NadirSignal signal, const NadirGrid *grid)
{
    if (signal.node->operation != &pick)
        return (NadirSignal){0};
    const NadirSignal *picked = signal.node->inputs;
    if (picked->node->width != grid->width || picked->node->height != grid->height)
        return (NadirSignal){0};
    return (NadirSignal){
        .node = picked->node, .output = picked->output, .transfer = signal.transfer};
}

static NadirSignal preview_signal(NadirArena *arena, NadirSignal signal, const NadirGrid *grid)
{
    /* Writers round the size of an overview either way. */
    while (signal.node->overview != NULL && signal.node->overview->width >= grid->width - 1)
        signal.node = signal.node->overview;
    if (signal.node->width == grid->width && signal.node->height == grid->height)
        return signal;
    return nadir_signal_pick_onto(arena, signal, grid);
}

const NadirImage *nadir_image_preview(NadirArena *arena, const NadirImage *image, int level)
{
    if (level == 0)
        return image;
    NadirImage *preview = nadir_image_copy(arena, image);
    preview->grid = nadir_grid_at_level(&image->grid, level);
    for (int i = 0; i < image->band_count; i++)
        preview->signals[i] = preview_signal(arena, image->signals[i], &preview->grid);

    const NadirImage **side_bands =
        nadir_arena_alloc(arena, const NadirImage *, image->side_band_count);
    for (int i = 0; i < image->side_band_count; i++)
        side_bands[i] = nadir_image_preview(arena, image->side_bands[i], level);
    preview->side_bands = side_bands;
    return preview;
}
