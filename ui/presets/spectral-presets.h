/* What the window does to a layer's spectral steps. Each change reaches those of the same family.
 */
#pragma once

#include "project/layer.h"

/* A spectral library, and the view that names materials by it. A large library, on a cube that has
 * the absorptions of minerals, starts with those. */
NadirValue *nadir_preset_load_library(const char *path, GError **error);
void nadir_preset_use_library(NadirLayer *layer, NadirValue *library);
/* Returns the library of a step, or NULL. */
const NadirValue *nadir_preset_library_of(const NadirStep *step);

/* Maps the pixels that are like one. */
void nadir_preset_detect(NadirLayer *layer, int x, int y);

/* These take the handle of a mark. An empty name gives it back its usual one. */
void nadir_preset_name_material(NadirLayer *layer, NadirStep *step, const char *handle,
                                const char *name);
void nadir_preset_add_material(NadirLayer *layer, NadirStep *step, const char *handle);
void nadir_preset_drop_material(NadirLayer *layer, NadirStep *step, const char *handle);
/* Unmixes just the materials of the Targets view. */
void nadir_preset_unmix_targets(NadirLayer *layer);

/* The wavelengths that the step on screen compares. FALSE if it takes all. */
gboolean nadir_preset_get_range(const NadirLayer *layer, double nm[2]);
void nadir_preset_set_range(NadirLayer *layer, double from_nm, double to_nm);
/* Leaves out more bands, which are numbered from 1. */
void nadir_preset_exclude_bands(NadirLayer *layer, int first, int last);
