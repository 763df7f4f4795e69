/* The pixels of a file without compression or structure, as ENVI stores them. */
#pragma once

#include "engine/node.h"
#include "source/formats/nodata.h"
#include "source/location.h"

typedef enum {
    NADIR_BY_BAND,  /* BSQ */
    NADIR_BY_LINE,  /* BIL */
    NADIR_BY_PIXEL, /* BIP */
} NadirInterleave;

typedef struct {
    const NadirLocation *file; /* long enough for all the pixels */
    gint64 offset;             /* of the first sample */
    int width, height, band_count;
    NadirInterleave interleave;
    gboolean is_swapped; /* its byte order is not this machine's */
    NadirNodata nodata;
    NadirEncoding encoding;
} NadirRawLayout;

/* Source nodes, one signal for each band. */
const NadirSignal *nadir_raw_signals(NadirArena *arena, const NadirRawLayout *layout);

/* One whole row of the first band, with NaN for no data. */
gboolean nadir_raw_read_row(const NadirRawLayout *layout, int y, double *values, GError **error);
