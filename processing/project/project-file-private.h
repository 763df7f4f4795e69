/* The parts of a project file that stand by themselves, for the files of this folder. */
#pragma once

#include "base/json-rows.h"
#include "base/json.h"
#include "project/project-file.h"

enum {
    NADIR_PROJECT_VERSION = 2 /* its steps are those of a recipe whose version is one higher */
};

/* Fills `object` with the name of the features' file, or if they have none with themselves. */
void nadir_features_to_json(const NadirFeatures *features, const char *folder, JsonObject *object);
NadirFeatures *nadir_features_from_json(JsonNode *object, NadirRelocation *relocation,
                                        GError **error);

/* Layers are named in it. What is missing or makes no sense keeps its default. */
void nadir_view_state_to_json(const NadirViewState *view_state, const NadirProject *project,
                              JsonObject *object);
void nadir_view_state_from_json(NadirViewState *view_state, const NadirProject *project,
                                JsonNode *object);

/* The same holds for these, which take the file's root. */
void nadir_figures_to_json(const NadirProject *project, JsonObject *root);
void nadir_figures_from_json(NadirProject *project, JsonNode *root);

/* These take the object of a feature set. A layer that the project lacks is an error. */
void nadir_choropleth_to_json(const NadirChoroplethStyle *style, const NadirProject *project,
                              JsonObject *set);
gboolean nadir_choropleth_from_json(NadirChoroplethStyle *style, const NadirProject *project,
                                    JsonNode *set, GError **error);

/* The index of a member's text among `words`, which end with NULL, or else 0. */
int nadir_read_word(JsonNode *object, const char *name, const char *const *words);
/* `object` may be NULL. */
double nadir_read_in_range(JsonNode *object, const char *name, double low, double high,
                           double fallback);
