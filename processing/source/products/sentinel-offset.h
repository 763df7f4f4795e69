/* Whether the counts of Sentinel-2 have the offset of baseline 04, from what their product says and
 * how dark they are. */
#pragma once

#include "source/formats/scene.h"
#include "source/products/product.h"

/* The least of a sample of all reflective bands, in counts. Infinite if none was seen. */
typedef struct {
    double first_percentile;
    double median;
} NadirDarkestCounts;

/* Corrects the scale that a band has been given by its product, or takes it away if nothing
 * settles the offset. Doubts add to the scene's notes. */
void nadir_sentinel_resolve_offset(NadirScene *scene, NadirOffsetRule rule,
                                   NadirDarkestCounts darkest, NadirBand *band);
