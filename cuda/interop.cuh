/* The OpenGL side of NadirDevice, which engine/device.h describes. */
#pragma once

#include "engine/device.h"

NadirSharedBuffer *nadir_cuda_share(unsigned gl_buffer);
void *nadir_cuda_map(NadirSharedBuffer *buffer);
void nadir_cuda_unmap(NadirSharedBuffer *buffer);
void nadir_cuda_unshare(NadirSharedBuffer *buffer);
