/* Sources that overflow the cache are gone from it when the next pass wants them. So the analyses
 * of a run to a file leave copies of the blocks that they decode in a temporary file, if those are
 * quicker to read than to decode again. Private to the engine, and thread-safe. */
#pragma once

#include "engine/evaluate.h"

/* Whether the analyses behind the signals should leave copies. If so, it makes room for them. */
gboolean nadir_decoded_copies_reserve(const NadirRun *run, const NadirSignal *signals, int count);

/* Fills the planes of a source's block on the CPU: from its copy, or else from the source. */
gboolean nadir_decoded_copies_read(const NadirEvaluator *evaluator, const NadirSlot *slot,
                                   const NadirPlane *planes, GError **error);
