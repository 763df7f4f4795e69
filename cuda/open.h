/* The way into the CUDA back end. */
#pragma once

#include "engine/device.h"

#include <dlfcn.h>

#define NADIR_DRIVER_LIBRARY "libcuda.so.1"

/* As in GLib, which this folder does not include. */
#ifndef N_
#define N_(String) (String)
#endif

/* A hash of the compiled library and kernels, which both programs of a build share. */
NADIR_EXTERN const char *nadir_build_id(void);

/* Takes another GPU than the first of those that CUDA shows, counting on from the first after the
 * last. Call it before nadir_cuda_open. */
NADIR_EXTERN void nadir_cuda_choose(int index);

/* Starts CUDA on the first call, which can take a second. Gives NULL, and in `reason` why, still to
 * be translated, if this build or this machine cannot use it. Any thread may call it. */
NADIR_EXTERN const NadirDevice *nadir_cuda_open(const char **reason);

/* Who has installed a driver expects the GPU to be used, and is warned if it cannot be. */
static inline bool nadir_cuda_has_driver(void)
{
    void *driver = dlopen(NADIR_DRIVER_LIBRARY, RTLD_LAZY);
    return driver != NULL && dlclose(driver) == 0;
}
