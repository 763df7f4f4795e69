/* Shows tie points in the window: as arrows, as a table, and as a histogram of their peaks. */
#pragma once

#include "methods/registration/tie-points.h"
#include "raster/resample/affine.h"

typedef struct {
    const char *column, *name; /* in the table, to tell it from other sets */
    const NadirTiePoints *ties;
    const guint8 *accepted;
    int x, y;             /* of the matched bands' corner on the step's output */
    NadirAffine to_other; /* from the output to the pixels of the band that was searched */
} NadirTieSet;

void nadir_insight_show_ties(NadirInsight *insight, const NadirTieSet *sets, int count,
                             double threshold);
