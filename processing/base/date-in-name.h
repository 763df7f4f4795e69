/* Dates as people and archives spell them in the names of files, folders and bands. */
#pragma once

#include "base/arena.h"

/* As YYYY-MM-DD, or NULL. The year comes first, as in 20200615, 2020-06-15, 2020-Jun-15 and, with
 * the day of the year, doy2020167. Or it comes last, as in 15Jun2020, June_15_2020 and 15.06.2020.
 * A name that can be read in two ways, such as 05-06-2020, has no date. */
const char *nadir_date_in_name(NadirArena *arena, const char *name);

/* The first day of the month or the year that a name gives without a day, as in ndvi_2020-06 and
 * ndvi_2020, or NULL. Different names can give the same period, which is then no common date. */
const char *nadir_period_in_name(NadirArena *arena, const char *name);
