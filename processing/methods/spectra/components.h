/* A cube's first few components along some axes: what `pca` and `mnf` have in common. */
#pragma once

#include "methods/spectra/moments.h"

typedef struct {
    const NadirCube *cube; /* of the exact build */
    const NadirNode *axes, *weights;
    int count;
} NadirComponents;

/* As many as the step's --components says, or as there are. `axes` gives NadirAxes. */
NadirComponents nadir_build_components(const NadirBuild *build, const NadirCube *cube,
                                       const NadirNode *axes);

/* An image of the components, whose bands are called `prefix` and a number. */
const NadirImage *nadir_components_image(const NadirBuild *build, const NadirImage *input,
                                         const NadirComponents *components, const char *prefix);

/* Adds "components" and "mean" for a stage whose detail is its NadirComponents. */
gboolean nadir_components_report(const NadirStage *stage, NadirRun *run, JsonObject *result,
                                 GError **error);
