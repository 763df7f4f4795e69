/* The targets that a step's parameters ask for: how many, by which search, and how refined. */
#pragma once

#include "methods/spectra/spectra.h"

/* --count, --refine and --false-alarm. A module names the choice of search itself. */
extern const NadirParameter nadir_search_parameters[];
extern const NadirChoice nadir_search_choices[];

/* The source's count is the most that can be found. It has no names yet. */
void nadir_build_search(const NadirBuild *build, const NadirCube *cube, NadirSearchMethod method,
                        NadirSpectraSource *source);

/* The source's spectra, with a note if the search stopped early. They belong to the run. */
const NadirSpectra *nadir_source_spectra(const NadirSpectraSource *source, NadirRun *run,
                                         GPtrArray *notes, GError **error);

/* Fills in the summary and the slider of the count. */
void nadir_explain_count(const NadirSpectraSource *source, const NadirSpectra *targets,
                         NadirInsight *insight);
