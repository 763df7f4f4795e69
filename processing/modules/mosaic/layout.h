/* Where the scenes of a mosaic lie before they are aligned, and which of them overlap. */
#pragma once

#include "methods/registration/warp.h"

typedef struct {
    const NadirImage *image;
    int *bands;       /* its band for each of the first scene's */
    NadirAffine map;  /* from the mosaic's pixels to its own */
    NadirRect extent; /* on the mosaic */
} NadirPiece;

typedef struct {
    int pieces[2]; /* in rising order */
    NadirRect area;
} NadirOverlap;

typedef struct {
    NadirGrid grid;
    NadirPiece *pieces;
    int piece_count;
    const NadirOverlap *overlaps;
    int overlap_count;
} NadirLayout;

/* For the scenes of a build at level 0. It lives in the build's arena. */
const NadirLayout *nadir_build_layout(const NadirBuild *build, GError **error);

/* The same places, with the reduced scenes of a preview. */
const NadirLayout *nadir_build_preview_layout(const NadirBuild *build, const NadirLayout *exact,
                                              GError **error);

/* A band of a piece, on a rectangle of the mosaic. `alignment` may be NULL. */
NadirSignal nadir_build_piece(const NadirBuild *build, const NadirLayout *layout, int piece,
                              int band, NadirRect area, const NadirNode *alignment);
