/* Whether a GPU may be trusted. A verdict holds for one card, driver and build, and is kept in a
 * file of the user's cache folder. Only agreement in every kernel, or a mismatch, is a verdict: a
 * check that could not finish leaves none.
 *
 * These fail unless the GPU may be used, with a message that says why it is off. */
#pragma once

#include "gpu-check/gpu-check.h"

/* By the stored verdict, or else by a check that ends at the first mismatch. The process also keeps
 * its verdict in memory, since it has one GPU. Any thread may call it. */
gboolean nadir_gpu_verify(const NadirDevice *device, GCancellable *cancellable, GError **error);

/* Makes every comparison of a new check on `device`, and replaces the stored verdict. */
gboolean nadir_gpu_recheck(const NadirDevice *device, NadirGpuCheck *check, GError **error);
