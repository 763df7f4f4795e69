/* Brings a source's pixels to the GPU. Private to the engine. */
#pragma once

#include "engine/evaluate.h"

/* Fills a device plane with a source's band in its stored type. Every core decodes into one pinned
 * buffer while the other is on its way to the device. */
gboolean nadir_upload(const NadirEvaluator *evaluator, NadirSignal source, const NadirPlane *target,
                      GError **error);

/* Uses the wait for a GPU that is being opened: decodes `area` of the signals' sources into the
 * host's cache, until that is nearly full. Failures are left for the pass itself to find. */
void nadir_decode_ahead(NadirRun *run, const NadirSignal *signals, int count, NadirRect area);
