/* A model with its classes and what it expects of a scene, as JSON. docs/land-cover.md has the
 * format. */
#pragma once

#include "methods/learning/model.h"

typedef struct {
    const char *name;
    NadirRole role;
    const char *units;  /* words that are equal for bands whose values mean the same */
    gboolean is_stored; /* it was trained before any scale and offset of the file's */
} NadirModelBand;

typedef struct {
    NadirArena *arena;
    const NadirClassifier *model;
    NadirLegend legend;
    const NadirModelBand *bands;
} NadirModelFile;

/* A parameter's `load` and `unload`. */
void *nadir_model_file_load(const char *path, GError **error);
void nadir_model_file_unload(void *file);

char *nadir_model_to_text(const NadirClassifier *model, const NadirLegend *legend,
                          const NadirImage *bands);

/* The bands that it was trained on, by role and else by name. They must be in the same units. */
const NadirImage *nadir_model_file_match(const NadirModelFile *file, NadirArena *arena,
                                         const NadirImage *image, GError **error);
