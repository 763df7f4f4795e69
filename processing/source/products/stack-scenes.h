/* A stack of dates as scenes of its own, so that steps such as an index run for each date. */
#pragma once

#include "source/formats/scene.h"

/* Whether it has several dates, with several bands each. */
gboolean nadir_scene_is_multiband_series(const NadirScene *scene);

/* Replaces each such scene of the list by its dates. */
void nadir_scenes_split_stacks(GPtrArray *scenes);
