/* Aligns the pieces of a mosaic: tie points in each overlap, and one solution for the drifting
 * offsets of all pieces, with the first held fixed. */
#pragma once

#include "methods/registration/fit.h"
#include "modules/mosaic/layout.h"

/* An overlap that is wide enough to match. */
typedef struct {
    int pieces[2];
    int x, y; /* the corner, on the mosaic, of the bands that were matched */
} NadirSeam;

typedef struct {
    const NadirNode *node; /* its result starts with a NadirWarp for each piece */
    const NadirSeam *seams;
    int seam_count;
    int reach; /* no piece moves further, in pixels along either axis */
} NadirAligner;

typedef struct {
    const NadirTiePoints *ties;
    const guint8 *accepted;
    NadirFit fit; /* `used` and `rms` are those of the joint solution */
} NadirSeamOutcome;

/* The node is NULL if no overlap can be matched. */
gboolean nadir_build_aligner(const NadirBuild *build, const NadirLayout *layout,
                             NadirAligner *aligner, GError **error);

/* Fills an outcome for each seam, and gives the pieces' warps. It all belongs to the run. */
const NadirWarp *nadir_aligner_run(const NadirAligner *aligner, NadirRun *run,
                                   NadirSeamOutcome *outcomes, GError **error);
