/* What the @names in a pipeline lead to: the layers and feature sets of a project. */
#pragma once

#include "raster/features/features.h"
#include "source/formats/scene.h"

typedef struct NadirNames NadirNames;

/* It belongs to the arena of the plans that use it, and serves their thread. */
struct NadirNames {
    const char *layer_name; /* the name of the layer that is being planned, or NULL */
    GHashTable
        *analysis_results; /* see nadir_build_analysis_result; only for plans without a run */
    gboolean (*has_layer)(NadirNames *names, const char *name);
    const NadirImage *(*find_layer)(NadirNames *names, const char *name, int level, NadirRun *run,
                                    GError **error);
    NadirFeatures *(*find_features)(NadirNames *names, const char *name, GError **error);
};

/* A scene's image at a level, or that of the layer that it stands for. `names` and `run` may be
 * NULL. */
const NadirImage *nadir_names_resolve(NadirNames *names, NadirScene *scene, NadirArena *arena,
                                      int level, NadirRun *run, GError **error);
/* The layer that LAYER or LAYER.BAND names, with an @ or without, or NULL. `band` is set to the
 * rest, or NULL. */
char *nadir_names_split(NadirNames *names, const char *word, const char **band);
/* A layer's or a band's name as an expression must have it. */
char *nadir_names_quote(const char *name);
/* For a name that leads nowhere. It gives FALSE. */
gboolean nadir_names_fail(const char *name, GError **error);
