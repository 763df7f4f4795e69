/* The analysis behind distances: a bitmap of the pixels of some classes, as proximity-maths.h lays
 * it out. It takes a quarter of a byte for each pixel. */
#pragma once

#include "engine/analysis.h"
#include "methods/topography/pixel-sides-maths.h"

#define NADIR_EARTH_DIAMETER_METRES 12742e3

typedef struct {
    guint8 is_target[256];
    int keeps_codes;
    float turn; /* the columns in a circuit of the earth, if they follow meridians; else 0 */
    NadirRowSides rows;
} NadirTargetSettings;

/* Its node has those settings, and one input: a class map of bytes. */
extern const NadirOperation nadir_find_targets;
