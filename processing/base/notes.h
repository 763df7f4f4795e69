/* Warnings for the user, which do not stop the work. A list of them is an array of strings. */
#pragma once

#include <glib.h>

/* These skip a note that is already in the list. */
void nadir_notes_add(GPtrArray *notes, const char *format, ...) G_GNUC_PRINTF(2, 3);
void nadir_notes_add_all(GPtrArray *notes, const GPtrArray *others);
