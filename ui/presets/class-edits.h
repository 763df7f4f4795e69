/* Edits to a legend. They are values of a `reclassify` step, so exports carry them. */
#pragma once

#include "modules/reclassify/reclassification.h"
#include "project/frame.h"

typedef struct {
    int code;
    const char *name; /* NULL keeps it */
    guint32 rgb;
    int into; /* the class that it is merged into, NADIR_CODE_NODATA, or its own code */
} NadirClassEdit;

/* Returns a copy of the frame's project, with a class of its map edited. It fails if the layer's
 * steps could then not run. */
NadirProject *nadir_preset_edit_class(const NadirFrame *frame, NadirClassEdit edit, GError **error);

/* Keeps the edits of a layer's legend valid when a class that it is trained on gets another name.
 * `new_name` is NULL if the class is gone. */
void nadir_preset_follow_trained_class(NadirLayer *layer, const char *name, const char *new_name);
