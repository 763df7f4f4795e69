/* An edge that is straight in one coordinate system is curved in another. Before a polygon is
 * transformed, its long edges therefore need further vertices. */
#pragma once

#include "raster/features/features.h"
#include "raster/transformer.h"

/* For positions that are stored or exported, and not placed on a particular grid. */
#define NADIR_STORED_TOLERANCE_METRES 0.02

/* The feature, still in its own system, with enough vertices for its edges to stay within the
 * tolerance when they are transformed. It is another reference to the same if none is needed. */
NadirFeature *nadir_feature_densify(NadirFeature *feature, const NadirTransformer *transformer,
                                    double tolerance_metres);

/* The change in longitude along an edge. One that would go most of the way round the earth, but not
 * all of it, crosses the antimeridian instead. `turn` is 360 in degrees. */
double nadir_longitude_step(double from, double to, double turn);
