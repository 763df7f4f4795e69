/* A shapefile's field names have at most ten bytes, and must differ in more than letter case. */
#pragma once

#include <glib.h>

/* Returns a name for each, up to a NULL. Those that fit are kept. Of the others, the statistic at
 * the end survives: temperature_minimum becomes temper_min. */
char **nadir_shapefile_shorten_names(const char *const *names, int count);
