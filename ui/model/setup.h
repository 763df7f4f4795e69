/* All that undo brings back: the scenes, the steps and the view. Once the document has it, a setup
 * is never changed. */
#pragma once

#include "ui/model/views.h"

typedef struct {
    GPtrArray *scenes; /* those after the first are for the step that joins them */
    GPtrArray *steps;  /* before the view */
    NadirView view;
    GPtrArray *view_steps; /* one for each view, so that each keeps its values */
} NadirSetup;

/* With the steps that such a scene starts with. */
NadirSetup *nadir_setup_new(NadirScene *scene);
NadirSetup *nadir_setup_copy(const NadirSetup *setup);
void nadir_setup_free(NadirSetup *setup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirSetup, nadir_setup_free)

/* Leaves only the first scene, and removes the step that took the others. */
void nadir_setup_part_scenes(NadirSetup *setup);

/* Makes the steps those of a recipe. Its last becomes the view if it is one. */
void nadir_setup_take_recipe(NadirSetup *setup, const GPtrArray *pipeline);

/* Adds a step with default values and gives it. A filter goes before the steps that would change
 * what the bands are. */
NadirStep *nadir_setup_add_step(NadirSetup *setup, const NadirModule *module);
/* Switches a step on, and turns to a view in which it can be seen. */
void nadir_setup_enable(NadirSetup *setup, NadirStep *step);
/* The position of the first step that replaces the scene's bands by others, as an index does, or
 * -1. */
int nadir_setup_find_derivation(const NadirSetup *setup);
/* The first step of a module, switched on. It is added if there is none. */
NadirStep *nadir_setup_switch_on(NadirSetup *setup, const char *module);
void nadir_setup_remove_step(NadirSetup *setup, int position);

/* Adds a scene, and a step of the module to take it unless the last such step is one. */
void nadir_setup_join_scene(NadirSetup *setup, NadirScene *scene, const char *module);

/* Equal for two setups unless one has values that would be lost with it. */
char *nadir_setup_fingerprint(const NadirSetup *setup);
