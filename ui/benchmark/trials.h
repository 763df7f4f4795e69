/* The controls whose times the manual lists. Both functions add `sliders` to the report. */
#pragma once

#include "ui/benchmark/timer.h"

gboolean nadir_time_trials(NadirTimer *timer, JsonObject *report, GError **error);

/* For a series: the move from each date to the next, after a pause of half a second. */
gboolean nadir_time_scrubbing(NadirTimer *timer, JsonObject *report, GError **error);
