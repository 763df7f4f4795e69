/* A stack of dates as scenes of its own, so that steps such as an index run for each date. */
#pragma once

#include "source/formats/scene.h"

/* Replaces each scene of the list that has several dates, with several bands each, by those dates.
 */
void nadir_scenes_split_stacks(GPtrArray *scenes);
