/* What a module works with while it turns a step into nodes. */
#pragma once

#include "core/error.h"
#include "pipeline/step.h"

struct NadirBuild {
    NadirArena *arena; /* for images, nodes, legends and names */
    const NadirStep *step;
    int position; /* of the step, from 1 */

    /* 0, or for a preview the pyramid level of the input: lengths in pixels shrink by 2^level. */
    int level;

    /* In a preview, this step at full resolution, whose analyses the preview can share. Else NULL.
     */
    const NadirStage *exact;

    /* The step's input, and for the step that gets every scene, the others after it. */
    const NadirImage *const *scenes;
    int scene_count;

    NadirRun *run; /* if not NULL, the module may run an analysis to settle its output's shape */
    GPtrArray *notes;
    const void *detail; /* the module may leave something in the arena here, for its stage */
};

/* The parameter must have a value. "auto" gives NaN. */
double nadir_build_number(const NadirBuild *build, const char *name);
int nadir_build_choice(const NadirBuild *build, const char *name);

/* A PER_BAND value, or NULL with an error if it does not suit the image's number of bands. */
const NadirValue *nadir_build_per_band(const NadirBuild *build, const char *name,
                                       const NadirImage *image, GError **error);

/* The image of a RASTER parameter that has a value, at the build's level. */
const NadirImage *nadir_build_raster(const NadirBuild *build, const char *name);

/* Adds a node that is charged to this step, and gives its first output. */
NadirSignal nadir_build_node(const NadirBuild *build, NadirNode node);

/* A warning for the user, which does not stop the work. */
#define nadir_build_note(build, ...) nadir_notes_add((build)->notes, __VA_ARGS__)
