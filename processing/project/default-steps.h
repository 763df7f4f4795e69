/* The steps that both programs set up without being asked. */
#pragma once

#include "project/layer.h"

/* A layer with the steps that such a scene starts with. */
NadirLayer *nadir_preset_layer(NadirScene *scene);
/* The step that measures the polygons of a feature set. `label` may be NULL. */
NadirStep *nadir_preset_statistics(const char *set, const char *label);

/* Adds a step after all others, and gives it. */
NadirStep *nadir_layer_append_step(NadirLayer *layer, const char *module, gboolean enabled);

/* Whether `calibrate` would change the scene's values. */
gboolean nadir_scene_needs_calibration(NadirScene *scene);
/* Whether steps such as "mask ! calibrate" can be planned on the scene. */
gboolean nadir_scene_can_take(NadirScene *scene, const char *text);
