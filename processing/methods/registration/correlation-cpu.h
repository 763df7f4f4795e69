/* The peak of the normalised cross-correlation on the CPU, through Fourier transforms. */
#pragma once

#include "methods/registration/thread-group-cpu.h"

#include "methods/registration/square-maths.h"

#define nadir_correlator_new NADIR_TARGETED(nadir_correlator_new)
#define nadir_find_peak NADIR_TARGETED(nadir_find_peak)

/* What nadir_find_peak needs in the work's `correlator`: in the task's scratch memory, or NULL. */
void *nadir_correlator_new(const NadirTask *task, const NadirTieGrid *grid);

NadirPeak nadir_find_peak(const NadirMatchWorkspace *work, bool either_sign);
