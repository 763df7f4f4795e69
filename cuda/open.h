/* The way into the CUDA back end. */
#pragma once

#include "engine/device.h"

/* Starts CUDA on the first call, which can take a second. Gives NULL, and in `reason` why, if this
 * build or this machine cannot use it. Any thread may call it. */
NADIR_EXTERN const NadirDevice *nadir_cuda_open(const char **reason);
