/* A shift or an affine map through tie points, many of which may be wrong. */
#pragma once

#include "methods/registration/tie-points.h"
#include "raster/resample/affine.h"

/* The first two are in the order of the choices of --model. */
typedef enum {
    NADIR_MODEL_SHIFT,
    NADIR_MODEL_AFFINE,
    NADIR_MODEL_NONE,
    NADIR_MODEL_DRIFT, /* a shift that changes steadily along the longer side of the zone */
} NadirModel;

typedef struct {
    NadirModel model; /* what the points could bear, which may be less than was asked */
    NadirAffine map;
    int passed, needed; /* points that reach the threshold, and that had to agree */
    int used;
    double rms; /* pixels; NaN without a fit */
} NadirFit;

/* Marks the points that it used in `accepted`, which has an item for each. */
NadirFit nadir_fit_points(const NadirTiePoints *ties, double threshold, NadirModel model,
                          guint8 *accepted);

/* Why there is no fit, as a sentence. */
char *nadir_fit_explain_failure(const NadirFit *fit, const NadirTiePoints *ties);

/* The distance beyond which a point is an outlier, from the distances of all. */
double nadir_outlier_threshold(const double *distances, int count);
