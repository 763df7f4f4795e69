#include "raster/operations/pointwise.h"

static const NadirOperation resolve = {.name = "resolve"};
static const NadirOperation mask = {.name = "mask-out"};

NadirSignal nadir_signal_resolve(NadirArena *arena, NadirSignal signal, int step)
{
    if (signal.transfer.kind == NADIR_TRANSFER_NONE && signal.node->encoding.type == NADIR_FLOAT32)
        return signal;
    NadirNode node = {.operation = &resolve,
                      .inputs = &signal,
                      .input_count = 1,
                      .encoding = NADIR_VALUES,
                      .step = step};
    return nadir_node_output(nadir_node_new(arena, &node), 0);
}

NadirSignal nadir_signal_transfer(NadirArena *arena, NadirSignal signal, NadirTransfer transfer,
                                  int step)
{
    NadirTransfer first = signal.transfer;
    if (first.kind == NADIR_TRANSFER_LINEAR) {
        transfer.offset = (float)((double)first.offset * transfer.gain + transfer.offset);
        transfer.gain *= first.gain;
    } else if (first.kind != NADIR_TRANSFER_NONE) {
        signal = nadir_signal_resolve(arena, signal, step);
    }
    signal.transfer = transfer;
    return signal;
}

NadirSignal nadir_signal_mask(NadirArena *arena, NadirSignal signal, NadirSignal validity)
{
    NadirNode node = {.operation = &mask,
                      .inputs = (NadirSignal[]){signal, validity},
                      .input_count = 2,
                      .encoding = NADIR_VALUES};
    return nadir_node_output(nadir_node_new(arena, &node), 0);
}
