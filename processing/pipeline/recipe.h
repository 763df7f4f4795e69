/* Pipelines as JSON. docs/files.md describes the format, which every later release must read. */
#pragma once

#include "pipeline/step.h"
#include "source/relocation.h"

/* Appends the steps of a recipe file, or of the recipe in an exported GeoTIFF, to `pipeline`. */
gboolean nadir_recipe_load(GPtrArray *pipeline, const char *path, GError **error);

/* The same for a recipe's text. `path` is where it came from. */
gboolean nadir_recipe_parse(GPtrArray *pipeline, const char *text, const char *path,
                            GError **error);

/* Defaults are written out too, so that the recipe keeps its meaning if one of them changes. */
char *nadir_recipe_to_text(const GPtrArray *pipeline, gboolean pretty);

/* A recipe's list of steps, for a project. Files are named from `folder`, unless that is NULL. */
JsonArray *nadir_steps_to_json(const GPtrArray *pipeline, const char *folder);
/* `version` is that of recipes when the list was written. */
gboolean nadir_steps_from_json(GPtrArray *pipeline, JsonNode *list, int version,
                               NadirRelocation *relocation, GError **error);
