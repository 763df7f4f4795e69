/* Finds where clouds cast their shadows, by sliding each away from the sun until it lies on dark
 * ground. */
#pragma once

#include "engine/engine.h"

/* Lengths are in pixels. */
typedef struct {
    double direction; /* in degrees clockwise from up, or NaN to find it */
    double stride, farthest;
    double margin; /* around a footprint; twice as much is added along the direction */
} NadirShadowSearch;

/* An operation's `analyse`, with those settings, of levels of light. It yields NadirFootprints. */
GBytes *nadir_find_footprints(const NadirNode *node, NadirRun *run, GError **error);
