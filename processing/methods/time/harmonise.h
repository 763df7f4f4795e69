/* Makes equal numbers mean the same in all the scenes that a step joins or compares. */
#pragma once

#include "pipeline/build.h"

/* `partners[i][band]` is the band of `images[i]` that goes with `band` of the first image, which
 * has `band_count` to be joined. Class maps are brought into one legend. Level 1 counts whose
 * calibrations differ, or that meet calibrated values, become reflectance or kelvin. Lengths and
 * temperatures take the first image's unit. */
void nadir_harmonise_scenes(const NadirBuild *build, NadirImage *const *images,
                            const int *const *partners, int count, int band_count);

/* Whether two names differ in more than digits, punctuation and letter case. */
gboolean nadir_names_differ_in_letters(const char *a, const char *b);
