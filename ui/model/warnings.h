/* The warnings of the selected layer: of its scenes, of its steps, and of steps that failed.
 * Those of the visible feature sets follow. */
#pragma once

#include "ui/model/workspace.h"

typedef struct {
    const char *text; /* it lasts as long as the list */
    int position;     /* of its step in the frame, or -1 */
} NadirWarning;

/* Returns a new array of NadirWarning, without repeats. */
GArray *nadir_warnings_list(const NadirWorkspace *workspace);
gboolean nadir_warnings_contain(const GArray *warnings, const char *text);
