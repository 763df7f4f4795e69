/* Tells whether the files that an output was made from have changed since. */
#pragma once

#include <glib.h>

/* From the sizes and times of a scene's files and of those that the steps read. NULL if the scene
 * does not open. */
char *nadir_stamp_new(const char *scene, const GPtrArray *pipeline);

/* It goes into an extended attribute. Nothing happens if the stamp is NULL. */
void nadir_stamp_put(const char *output, const char *stamp);

/* An output without a stamp differs if one of the files is newer. */
gboolean nadir_stamp_differs(const char *output, const char *stamp);
