/* Spectra from a file that a step names: to unmix or detect with, or to name targets by. */
#pragma once

#include "formats/library.h"
#include "spectra/spectra.h"

/* The type and functions of a parameter that names a library. */
#define NADIR_LIBRARY_PARAMETER                                                                    \
    .type = NADIR_PARAMETER_FILE, .load = nadir_library_file_load, .unload = nadir_library_file_free

void *nadir_library_file_load(const char *path, GError **error);
void nadir_library_file_free(void *file);

/* The spectra of a parameter that has a value, on a cube of the bands that all of them cover and in
 * their units. `is_scale_free` says that the step does not depend on their brightness. */
gboolean nadir_build_references(const NadirBuild *build, const NadirImage *input,
                                const char *parameter, gboolean is_scale_free,
                                NadirSpectraSource *source, GError **error);

enum {
    NADIR_MATCHES = 5
};

typedef struct {
    const char *name;
    double degrees;
    const float *values; /* on the cube's bands, with NaN at gaps and outside the range */
    double factor;       /* that brings them closest to the target */
} NadirMatch;

typedef struct NadirMatcher NadirMatcher;

/* For the library of a parameter that has a value. `range_nm` is two numbers, or NULL. The matcher
 * lives in the build's arena. */
const NadirMatcher *nadir_matcher_new(const NadirBuild *build, const NadirCube *cube,
                                      const char *parameter, const double *range_nm,
                                      GError **error);

/* Gives the number of matches, smallest angle first. A NULL matcher has none. */
int nadir_matcher_find(const NadirMatcher *matcher, const float *spectrum,
                       NadirMatch matches[NADIR_MATCHES]);
