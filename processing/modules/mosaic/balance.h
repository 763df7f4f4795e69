/* Matches the brightness of a mosaic's pieces: a gain and an offset for each, such that the means
 * and deviations of the unchanged ground in all overlaps agree as well as they can. The first piece
 * stays as it is. */
#pragma once

#include "modules/mosaic/layout.h"

/* A node whose result is a NadirBalance for each piece. The layout must have an overlap. */
const NadirNode *nadir_build_balance(const NadirBuild *build, const NadirLayout *layout, int band,
                                     const NadirNode *alignment);
