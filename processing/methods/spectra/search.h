/* The searches for targets. Each stays on the GPU if the cube fits there, and otherwise makes one
 * reduction for each round. Free the results with g_free. */
#pragma once

#include "methods/spectra/spectra.h"

/* ATDCA-GS or OSP. It finds fewer than `count` if no independent direction is left. A live run goes
 * on from the targets that earlier ones have found. */
NadirSpectra *nadir_search_targets(NadirRun *run, const NadirCube *cube, NadirSearchMethod method,
                                   int count, int step, GError **error);

/* N-FINDR: swaps targets for pixels while that enlarges their simplex among the principal
 * components. */
gboolean nadir_enlarge_simplex(NadirRun *run, const NadirCube *cube, NadirSpectra *targets,
                               int step, GError **error);
