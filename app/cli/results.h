/* The results of a report's steps, as lines for people to read. */
#pragma once

#include "base/lazy-json.h"

/* A line for each member of a result, and one for each object of a list in it. */
void nadir_results_print(JsonArray *steps, const NadirLazyJson *report);
