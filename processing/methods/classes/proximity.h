/* What `distance` and `buffer` share: the choice of classes, and the search for their nearest
 * pixel. */
#pragma once

#include "pipeline/build.h"

/* --classes and --nodata */
extern const NadirParameter nadir_proximity_parameters[];

/* Both take a class map of bytes, and leave their analysis in the build's `detail`. The first gives
 * metres, and the second the map with its chosen classes grown. */
gboolean nadir_build_distance(NadirBuild *build, const NadirImage *map, NadirSignal *metres,
                              GError **error);
gboolean nadir_build_buffer(NadirBuild *build, const NadirImage *map, double metres,
                            NadirSignal *codes, GError **error);

/* A module's `check`: it warns if no pixel has those classes. */
gboolean nadir_check_proximity(const NadirStage *stage, NadirRun *run, GError **error);
