/* Pipelines as JSON. docs/files.md describes the format, which every later release must read. */
#pragma once

#include "pipeline/step.h"

/* Appends the recipe's steps to `pipeline`. */
gboolean nadir_recipe_load(GPtrArray *pipeline, const char *path, GError **error);

/* Defaults are written out too, so that the recipe keeps its meaning if one of them changes. */
char *nadir_recipe_to_text(const GPtrArray *pipeline, gboolean pretty);
