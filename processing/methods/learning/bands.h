/* The bands that a model looks at: some of the scene's, indices of it, and those of other rasters.
 */
#pragma once

#include "pipeline/build.h"

/* --bands, --indices, and the three ports from --with on. */
extern const NadirParameter nadir_learning_parameters[];

/* The bands that those parameters choose, as one image. The names of another raster's bands begin
 * with its port, as in with.B4. */
const NadirImage *nadir_build_learning_bands(const NadirBuild *build, const NadirImage *input,
                                             GError **error);

/* Each class's values, for an insight: in a row for each class, with NaN for one that has none. */
NadirPlot nadir_plot_class_means(NadirArena *arena, const NadirImage *bands,
                                 const NadirLegend *legend, const double *means);
