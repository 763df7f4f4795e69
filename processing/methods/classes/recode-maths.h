/* The result of an analysis that recodes patches: the runs of pixels whose class changes. */
#pragma once

#include "base/portable.h"

enum {
    NADIR_MAX_RECODED_LENGTH = 15
};

/* Pixels along a row that take another class. A speckled map has millions, so they are packed. */
typedef struct {
    uint32_t x : 20, length : 4, code : 8;
} NadirRecodedRun;

/* The result of the analysis. It is followed by the index of each row's first run and then their
 * number, and by the runs, in the order of rows and then of columns. */
typedef struct {
    int64_t height, merged_patches, pixels;
} NadirRecoding;

NADIR_INLINE const int64_t *nadir_recoded_rows(const NadirRecoding *recoding)
{
    return (const int64_t *)(recoding + 1);
}

NADIR_INLINE const NadirRecodedRun *nadir_recoded_runs(const NadirRecoding *recoding)
{
    return (const NadirRecodedRun *)(nadir_recoded_rows(recoding) + recoding->height + 1);
}

/* Paints the part of a run that lies from column `left` up to `right`. `row` begins at `left`. */
NADIR_INLINE void nadir_paint_recoded_run(NadirRecodedRun run, int left, int right, uint8_t *row)
{
    const int end = nadir_min((int)(run.x + run.length), right);
    for (int x = nadir_max((int)run.x, left); x < end; x++)
        row[x - left] = (uint8_t)run.code;
}
