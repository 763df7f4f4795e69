/* Time coordinates of the CF conventions, such as 36 in "hours since 2001-01-01". */
#pragma once

#include <glib.h>

/* The day as YYYY-MM-DD, or NULL if these are no units of time or the calendar is not known.
 * `calendar` may be NULL for the standard one. A day that only a model's calendar has, such as
 * 30 February, becomes the last of its month. */
char *nadir_cf_time_to_date(double value, const char *units, const char *calendar);
