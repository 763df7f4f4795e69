/* The scenes of a series with their solar days, on one grid, before those of a day are merged. */
#pragma once

#include "pipeline/build.h"

typedef struct {
    const char *name;        /* of the scene, or of its first band in a stack */
    const char *date;        /* its solar day, or NULL */
    int input;               /* which of the build's scenes it is, or is part of */
    const NadirImage *image; /* on the series' grid, with the series' bands */

    /* On its own grid: the scene or NULL, and what the earlier steps made of it. */
    const NadirImage *before, *after;
} NadirSeriesScene;

/* NadirSeriesScenes in the order given, of the build's scenes and the dates within them. Sets
 * `grid` by --extent. */
GArray *nadir_series_list_scenes(const NadirBuild *build, NadirGrid *grid, GError **error);
