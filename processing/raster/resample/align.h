/* The one way to bring bands onto another grid, across resolutions and coordinate systems. */
#pragma once

#include "raster/image.h"
#include "raster/resample/offsets.h"
#include "raster/resample/warp-maths.h"

/* From the pixels of a target to positions in a source, with centres on whole numbers. */
typedef struct {
    int width, height; /* of the target */
    NadirAffine map;
    NadirOffsets offsets; /* zeroed if the affine map is the whole transform */
    int step;             /* of the pipeline, that is charged for it */
} NadirAlignment;

/* Fits the affine map to a transform, and adds offsets if that is curved. FALSE if the transform
 * fails all over the target. */
gboolean nadir_alignment_fit(NadirAlignment *alignment, NadirArena *arena,
                             NadirPixelTransform transform);

/* A node for one band. Class maps and quality bands are never interpolated. Picked pixels keep
 * their stored type if that can mark no data. `band` is changed to describe the result. */
NadirSignal nadir_alignment_apply(const NadirAlignment *alignment, NadirArena *arena,
                                  NadirBand *band, NadirSignal signal, NadirResampling method);

/* An equal grid costs nothing, and a shifted one a copy. Two rasters without georeferencing must
 * be of one size. Side bands come along, at their own resolution. */
const NadirImage *nadir_image_align(NadirArena *arena, const NadirImage *image,
                                    const NadirGrid *grid, NadirResampling method, int step,
                                    GError **error);

/* The pixels of `frame`, or of its continuation, that `other` covers. Empty if its CRS cannot
 * show them. */
gboolean nadir_grid_find_extent(const NadirGrid *frame, const NadirGrid *other, NadirRect *extent,
                                GError **error);
/* The same as a box of positions from the frame's outer corner. */
gboolean nadir_grid_enclose(const NadirGrid *frame, const NadirGrid *other, NadirPosition *low,
                            NadirPosition *high, GError **error);
/* Fails, calling the other `what`, unless the two can be aligned and share some ground. */
gboolean nadir_grids_check_overlap(const NadirGrid *frame, const NadirGrid *other, const char *what,
                                   GError **error);

/* The map between two grids if it is affine, as within one CRS. */
gboolean nadir_grids_find_affine(const NadirGrid *frame, const NadirGrid *other, NadirAffine *map);

/* The part of a warp's input that it reads, for an operation's `exact_area`. */
NadirRect nadir_warp_input_area(const NadirNode *node, const void *analysis, int input,
                                NadirRect area);
