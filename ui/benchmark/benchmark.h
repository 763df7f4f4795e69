/* nadir --benchmark and --benchmark-modules: moves the window's own sliders, and times their
 * answers. */
#pragma once

#include "ui/model/background-task.h"
#include "ui/window/window.h"

typedef enum {
    NADIR_BENCHMARK_TRIALS,  /* the controls of trials.c */
    NADIR_BENCHMARK_MODULES, /* a slider of every module that has one */
} NadirBenchmarkKind;

/* Call it just before the scene is opened. It waits for `device_search` to finish, and at the end
 * prints JSON, or sets `status`, and closes the window. */
void nadir_benchmark_start(NadirWindow *window, NadirBenchmarkKind kind,
                           const NadirBackgroundTask *device_search, int *status);
