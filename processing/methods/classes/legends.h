/* A class's identity is its name. This brings class maps into one legend before they are joined
 * or compared. */
#pragma once

#include "pipeline/build.h"

/* Equal for two names of one class: those that differ only in letter case or outer spaces. */
char *nadir_class_name_key(const char *name);

/* Changes band `bands[i]` of each `images[i]`, if any of them has a legend. The first map keeps
 * its codes, and a class that it lacks keeps its own if that is free. A map without names is taken
 * by its codes. Afterwards either all have byte codes or none has. */
void nadir_build_common_legend(const NadirBuild *build, NadirImage *const *images, const int *bands,
                               int count);

/* For a band that picks among such maps' pixels: NADIR_CLASSES or NADIR_VALUES. */
NadirEncoding nadir_codes_encoding(const NadirBand *band, const NadirSignal *maps, int count);
