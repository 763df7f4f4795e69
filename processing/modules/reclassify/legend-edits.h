/* Edits a `reclassify` step, as a legend does. Codes are those of the step's output. Names may hold
 * any text. On failure the step stays as it was. */
#pragma once

#include "modules/reclassify/reclassification.h"

/* An empty name leaves the class with only its code. */
gboolean nadir_reclassify_rename(NadirStep *step, int code, const char *name, GError **error);
gboolean nadir_reclassify_recolour(NadirStep *step, int code, guint32 rgb, GError **error);

/* Gives the pixels of one class to another, which keeps its name and colour, or with
 * NADIR_CODE_NODATA to none. `input` is the legend of the map that the step gets. */
gboolean nadir_reclassify_merge(NadirStep *step, const NadirLegend *input, int code, int into,
                                GError **error);

/* Writes the step anew with each class by its name, where that is unique. It then stays right for a
 * map whose codes can shift, as those of trained classes do when one is added. */
gboolean nadir_reclassify_use_names(NadirStep *step, const NadirLegend *input, GError **error);

/* Keeps such a step valid when a class of its input gets another name. If `new_name` is NULL the
 * class is gone, and its edits are dropped. */
void nadir_reclassify_follow_input_class(NadirStep *step, const char *name, const char *new_name);
