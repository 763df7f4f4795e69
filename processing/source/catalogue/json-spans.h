/* Finds the items in a STAC document without parsing it. A tree of thousands of them would take
 * gigabytes, so they are parsed one at a time. */
#pragma once

#include <glib.h>

typedef struct {
    const char *start;
    size_t length;
} NadirTextSpan;

/* Appends the elements of the document's "features", or of the list that it is, stopping once there
 * are more than `limit`. Gives the document without them, or NULL if it has no such list. Whatever
 * is malformed shows when the pieces are parsed. */
char *nadir_json_split_features(const char *text, guint limit, GArray *spans);
