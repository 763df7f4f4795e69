/* Scenes, or another layer, taken through steps. A layer is reference-counted, and once a project
 * has it, it is never changed. */
#pragma once

#include "project/views.h"

typedef struct {
    guint id; /* within its project, whatever its name and place; 0 until it is added */
    char *name;
    gboolean is_visible;
    double opacity;

    GPtrArray *scenes; /* those after the first are for the step that joins them */
    GPtrArray *steps;  /* what other layers get of it */
    NadirView view;
    GPtrArray *view_steps; /* one for each view, so that each keeps its values */
} NadirLayer;

/* Without steps. It is named after the first scene. */
NadirLayer *nadir_layer_new(NadirScene *const *scenes, guint count);
NadirLayer *nadir_layer_copy(const NadirLayer *layer);
NadirLayer *nadir_layer_ref(NadirLayer *layer);
void nadir_layer_unref(NadirLayer *layer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirLayer, nadir_layer_unref)

static inline NadirScene *nadir_layer_scene(const NadirLayer *layer)
{
    return layer->scenes->pdata[0];
}

/* Gives it the steps and the view of another. Unless it has several scenes, a step that joins the
 * other's is left out. */
void nadir_layer_take_steps(NadirLayer *layer, const NadirLayer *source);
/* Makes the steps those of a recipe, in a view that shows their result. */
void nadir_layer_set_steps(NadirLayer *layer, const GPtrArray *pipeline);
/* The same, but the last becomes the view if it is one. */
void nadir_layer_take_recipe(NadirLayer *layer, const GPtrArray *pipeline);
/* For a recipe: the bands on screen, as a `select` that is switched off so that it drops none. */
void nadir_layer_append_shown_bands(const NadirLayer *layer, GPtrArray *pipeline);

/* Hands one value of a step to the layer's other steps and views of its family. */
void nadir_layer_share_value(NadirLayer *layer, const NadirStep *step, int index);
/* Gives one of its steps or views the values that it started with, and shares them. */
void nadir_layer_reset_step(NadirLayer *layer, NadirStep *step);

/* Adds a step, with the values of its family, where its effect belongs, and gives it. What works
 * on single dates goes before the step that joins them. */
NadirStep *nadir_layer_add_step(NadirLayer *layer, const NadirModule *module);
/* Switches a step on, and turns to a view in which it can be seen. */
void nadir_layer_enable(NadirLayer *layer, NadirStep *step);
/* The first step of a module, switched on. It is added if there is none. */
NadirStep *nadir_layer_switch_on(NadirLayer *layer, const char *module);
/* Removing the last step that can join the scenes also removes all scenes but the first. */
void nadir_layer_remove_step(NadirLayer *layer, int position);
/* Removes the steps that join scenes, and all scenes but the first. */
void nadir_layer_keep_first_scene(NadirLayer *layer);

/* The position of the first step that replaces the bands by others or by classes, or -1. */
int nadir_layer_find_derivation(const NadirLayer *layer);
/* The position of the step that `scores_spectra` and is on, or -1. */
int nadir_layer_find_spectral_scoring(const NadirLayer *layer);
/* The position of the step that takes several scenes, or -1 if there is only one scene. */
int nadir_layer_find_joining(const NadirLayer *layer);

/* Whether two layers have the same steps, with those of their class views. */
gboolean nadir_layer_has_same_steps(const NadirLayer *a, const NadirLayer *b);
