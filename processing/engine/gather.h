/* Brings chosen pixels to the host, for work on objects and not on pixels. Ranks share the
 * computing, and each gets all the values. */
#pragma once

#include "engine/engine.h"

/* Pixels along a row. */
typedef struct {
    int x, y, length;
} NadirRunOfPixels;

/* The values under all the runs in their order, for one signal after the other. The runs lie within
 * the signals, and may overlap. */
float *nadir_gather(NadirRun *run, const NadirSignal *signals, int count,
                    const NadirRunOfPixels *runs, size_t run_count, GError **error);

/* The same in smaller tiles, so that less is computed between scattered runs. */
float *nadir_gather_in_tiles(NadirRun *run, const NadirSignal *signals, int count,
                             const NadirRunOfPixels *runs, size_t run_count, int tile_side,
                             GError **error);

/* Hands over the codes of a signal of bytes, in strips of whole rows from the top down. */
typedef void (*NadirCodesFunc)(NadirRect strip, const guint8 *codes, gpointer data);
gboolean nadir_scan_codes(NadirRun *run, NadirSignal codes, NadirCodesFunc take, gpointer data,
                          GError **error);
