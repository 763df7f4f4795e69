/* The class map of the highest of some scores, such as abundances. */
#pragma once

#include "methods/spectra/spectra.h"
#include "methods/spectra/strongest-maths.h"

/* The materials from code 1 on, after a background class 0 if that has a name. */
const NadirLegend *nadir_materials_legend(NadirArena *arena, const char *background,
                                          const char *const *names, int count);

/* Of the first `count` bands of `scores`, which name the classes. */
const NadirImage *nadir_build_strongest(const NadirBuild *build, const NadirImage *scores,
                                        int count, NadirScoreRanking ranking, GError **error);
