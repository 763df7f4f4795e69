/* What a module works with while it turns a step into nodes. */
#pragma once

#include "base/error.h"
#include "pipeline/names.h"
#include "pipeline/step.h"
#include "raster/features/shapes.h"
#include "raster/resample/align.h"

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
    NadirScene *const *sources; /* where `scenes` came from; NULL unless the step joins them */

    NadirRun *run; /* if not NULL, the module may run an analysis to settle its output's shape */
    NadirNames *names; /* or NULL */
    GPtrArray *notes;
    const void *detail;    /* the module may leave something in the arena here, for its stage */
    const char *in_effect; /* and may set NadirStage.in_effect here */
};

/* The parameter must have a value. "auto" gives NaN. */
double nadir_build_number(const NadirBuild *build, const char *name);
int nadir_build_choice(const NadirBuild *build, const char *name);

/* A PER_BAND value, or NULL with an error if it does not suit the image's number of bands. */
const NadirValue *nadir_build_per_band(const NadirBuild *build, const char *name,
                                       const NadirImage *image, GError **error);

/* A value that the step cannot do without. NULL, with an error, if it is unset. */
const NadirValue *nadir_build_require(const NadirBuild *build, const char *name, GError **error);
/* The text of a value, or NULL if it is unset or empty. */
const char *nadir_build_text(const NadirBuild *build, const char *name);

/* The items of a TEXT between commas, in the arena and up to a NULL. NULL if there is no text. */
char **nadir_build_words(const NadirBuild *build, const char *name);

/* The band that a TEXT names, or without one the image's only band, as an image. */
const NadirImage *nadir_build_one_band(const NadirBuild *build, const char *name,
                                       const NadirImage *image, GError **error);

/* The image in a RASTER port, at the build's level: on its own grid, or brought onto `grid`, which
 * it must overlap. */
const NadirImage *nadir_build_raster(const NadirBuild *build, const char *name, GError **error);
const NadirImage *nadir_build_aligned(const NadirBuild *build, const char *name,
                                      const NadirGrid *grid, NadirResampling method,
                                      GError **error);
/* The same for any image, which errors call `what`. */
const NadirImage *nadir_build_align(const NadirBuild *build, const NadirImage *image,
                                    const char *what, const NadirGrid *grid, NadirResampling method,
                                    GError **error);

/* The features in a port, and in `shapes` their places on a grid, which some of their polygons or
 * points must lie on. */
NadirFeatures *nadir_build_features(const NadirBuild *build, const char *name,
                                    const NadirGrid *grid, const NadirShapes **shapes,
                                    GError **error);

/* The same for a step that works on their lines. */
NadirFeatures *nadir_build_lines(const NadirBuild *build, const char *name, const NadirGrid *grid,
                                 const NadirShapes **shapes, GError **error);

/* The field of the features that a TEXT names. Without one it is the field that is called like a
 * name, or -1. */
gboolean nadir_build_field(const NadirBuild *build, const char *name, const NadirFeatures *features,
                           int *field, GError **error);

/* The result of an analysis that names the step's classes or bands. With a run it is computed.
 * In the window it is NULL until the step's insight has offered it as its `finding`, and the step
 * is then built again. */
gboolean nadir_build_analysis_result(const NadirBuild *build, const NadirNode *analysis,
                                     const void **result, GError **error);

/* Adds a node that is charged to this step, and gives its first output. */
NadirSignal nadir_build_node(const NadirBuild *build, NadirNode node);

/* A warning for the user, which does not stop the work. */
#define nadir_build_note(build, ...) nadir_notes_add((build)->notes, __VA_ARGS__)
