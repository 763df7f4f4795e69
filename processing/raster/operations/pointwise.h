/* Pointwise operations that any module or format may use. */
#pragma once

#include "engine/node.h"

/* `signal` with `transfer` applied after its own. Linear transfers merge, so that a chain of them
 * costs one multiplication and no memory. */
NadirSignal nadir_signal_transfer(NadirArena *arena, NadirSignal signal, NadirTransfer transfer,
                                  int step);

/* `signal` as float32 planes with nothing left to apply. */
NadirSignal nadir_signal_resolve(NadirArena *arena, NadirSignal signal, int step);

/* `signal` with no data wherever `validity` is zero or missing. */
NadirSignal nadir_signal_mask(NadirArena *arena, NadirSignal signal, NadirSignal validity);
