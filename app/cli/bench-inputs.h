/* The inputs of a workload, held outside the engine's caches. So the caches can be emptied of every
 * result before a timed run, and filled with the inputs again without reading a file. */
#pragma once

#include "engine/engine.h"
#include "raster/image.h"

/* The top left `area` of `image` as sources that live in `arena`, as float32 or as stored. */
const NadirImage *nadir_bench_hold(NadirRun *run, NadirArena *arena, const NadirImage *image,
                                   NadirRect area, gboolean as_floats, GError **error);

/* Computes every pixel of `image` on the engine's back end, and drops it. */
gboolean nadir_bench_compute(NadirRun *run, const NadirImage *image, GError **error);

/* `image` with the gaps of Landsat 7's broken scan line corrector: tilted wedges 32 rows apart,
 * which widen to 14 rows at either side and take 22 % of the pixels. */
const NadirImage *nadir_bench_cut_gaps(NadirArena *arena, const NadirImage *image);
