/* The moments of bands over the pixels that a mask picks. */
#pragma once

#include "engine/engine.h"
#include "methods/statistics/measure-maths.h"

/* Of the finite values within `area` where the bytes of `inside` are 1: first of the mask itself,
 * and then of each signal. The result belongs to the run. */
const NadirMoments *nadir_measure_moments(NadirRun *run, NadirSignal inside,
                                          const NadirSignal *signals, int count, NadirRect area,
                                          GError **error);
