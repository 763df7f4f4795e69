/* Stands for the back end in a build without nvcc. */
#include "open.h"

void nadir_cuda_choose(int index)
{
}

const NadirDevice *nadir_cuda_open(const char **reason)
{
    *reason = N_("this build has no CUDA support");
    return NULL;
}
