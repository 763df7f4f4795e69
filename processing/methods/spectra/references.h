/* Spectra from a file that a step names: to unmix or detect with, or to name targets by. */
#pragma once

#include "methods/spectra/spectra.h"
#include "source/formats/library.h"

/* The type and functions of a parameter that names a library. */
#define NADIR_LIBRARY_PARAMETER                                                                    \
    .type = NADIR_PARAMETER_FILE, .load = nadir_library_file_load, .unload = nadir_library_file_free

void *nadir_library_file_load(const char *path, GError **error);
void nadir_library_file_free(void *file);
const NadirLibrary *nadir_value_library(const NadirValue *value);

/* --only, which every step with a library has */
extern const NadirParameter nadir_only_parameters[];

/* The spectra of a parameter that has a value, on a cube of the bands that all of them cover and in
 * their units. `is_scale_free` says that the step does not depend on their brightness. */
gboolean nadir_build_references(const NadirBuild *build, const NadirImage *input,
                                const char *parameter, gboolean is_scale_free,
                                NadirSpectraSource *source, GError **error);

/* A library on a cube's good bands. */
typedef struct {
    const NadirLibrary *library;
    const char *path;
    const NadirCube *cube;
    float *values;
} NadirFittedLibrary;

/* Of a parameter that has a value. It lives in the build's arena. */
gboolean nadir_build_fitted_library(const NadirBuild *build, const NadirCube *cube,
                                    const char *parameter, NadirFittedLibrary *fitted,
                                    GError **error);
/* With NaN at gaps. */
float *nadir_fitted_values(const NadirFittedLibrary *fitted, int spectrum);
/* Fails, and says why, if a spectrum reaches too few bands. `advice` is a whole sentence. */
gboolean nadir_fitted_check_coverage(const NadirFittedLibrary *fitted, int index, int covered,
                                     int wanted, const char *advice, GError **error);
