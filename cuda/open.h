/* The way into the CUDA back end. */
#pragma once

#include "engine/device.h"

#include <dlfcn.h>

/* As in GLib, which this folder does not include. */
#ifndef N_
#define N_(String) (String)
#endif

/* Starts CUDA on the first call, which can take a second. Gives NULL, and in `reason` why, still to
 * be translated, if this build or this machine cannot use it. Any thread may call it. */
NADIR_EXTERN const NadirDevice *nadir_cuda_open(const char **reason);

/* Who has installed a driver expects the GPU to be used, and is warned if it cannot be. */
static inline bool nadir_cuda_has_driver(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    return driver != NULL && dlclose(driver) == 0;
}
