/* Times a slider of every module in the registry that has one, from the module's examples. The
 * files that those name are read from the working folder. With several scenes open it times the
 * modules that join scenes, and otherwise all the others. */
#pragma once

#include "ui/benchmark/timer.h"

/* Adds `modules` to the report, and `skipped` with the reason for each that could not be timed. */
gboolean nadir_time_modules(NadirTimer *timer, JsonObject *report, GError **error);
