/* The targets that a step's parameters ask for: how many, by which search, and how refined. */
#pragma once

#include "spectra/spectra.h"

/* --count, --refine and --false-alarm. A module names the choice of search itself. */
extern const NadirParameter nadir_search_parameters[];
extern const NadirChoice nadir_search_choices[];

/* If the build has a run, the source's count is the number of targets that were found. Otherwise it
 * is the most that can be. The names are "target 1" and so on. */
gboolean nadir_build_targets(const NadirBuild *build, const NadirCube *cube,
                             NadirSearchMethod method, NadirSpectraSource *source, GError **error);

/* The source's spectra, with a note if the search stopped early. They belong to the run. */
const NadirSpectra *nadir_source_spectra(const NadirSpectraSource *source, NadirRun *run,
                                         GPtrArray *notes, GError **error);

/* Fills in the summary and the slider of the count. */
void nadir_explain_count(const NadirSpectraSource *source, const NadirSpectra *targets,
                         NadirInsight *insight);

/* [{"x", "y", "spectrum"}] */
JsonArray *nadir_targets_json(const NadirCube *cube, const NadirSpectra *targets);
