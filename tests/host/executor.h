/* Shared by the files of the host executor. */
#pragma once

#include "cuda_runtime.h"

namespace host
{
/* For mistakes that would hang a card or spoil its results. Prints the cause and aborts. */
[[noreturn]] void fault(const char *cause);

/* The number of kernel launches so far, by all threads. */
size_t count_launches();

/* Runs every thread of a launch. Only one caller at a time. */
void run_grid(const cudaLaunchConfig_t &config, const Call &kernel);
} // namespace host
