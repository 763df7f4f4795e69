/* Nielsen's iteratively reweighted multivariate alteration detection (2007), on a sample. Gains and
 * offsets between the dates do not count as change. */
#pragma once

#include "methods/time/change-maths.h"
#include "pipeline/build.h"

/* √χ², from `count` bands of the first date and then as many of the second. Its node's analysis
 * yields a NadirMad. Without enough pixels that fails, unless it `is_lenient` and finds no change.
 */
NadirSignal nadir_build_mad(const NadirBuild *build, const NadirSignal *bands, int count,
                            int max_rounds, gboolean is_lenient);

/* An analysis that yields a NadirChangeHistogram with Otsu's threshold, which is at least
 * `min_threshold`. */
const NadirNode *nadir_build_change_histogram(const NadirBuild *build, NadirSignal changes,
                                              float min_threshold);
NadirSignal nadir_build_change_codes(const NadirBuild *build, const NadirNode *histogram,
                                     NadirChangeCoding coding);

enum {
    NADIR_DEFAULT_MAD_ROUNDS = 30
};
