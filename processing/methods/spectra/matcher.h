/* Compares spectra with a library's, within the step's --range: by their angle, or by the
 * correlation of their absorption features. A matcher lives in the build's arena. */
#pragma once

#include "methods/spectra/hull.h"
#include "methods/spectra/references.h"

#define NADIR_MIN_CORRELATION 0.8

enum {
    NADIR_MATCHES = 5
};

/* angle, features */
extern const NadirChoice nadir_matching_choices[];

typedef struct {
    const char *name;
    double degrees;
    double correlation;  /* NaN unless features are compared */
    const float *values; /* on the cube's bands, with NaN at gaps */
    double factor;       /* that brings them closest to the target */
} NadirMatch;

typedef struct NadirMatcher {
    NadirFittedLibrary fitted;
    const NadirSpectralRange *range;
    gboolean by_features;
    int min_bands; /* of the range, that a spectrum must cover to be a match */
} NadirMatcher;

/* For the step's --library, which has a value. */
const NadirMatcher *nadir_matcher_new(const NadirBuild *build, const NadirCube *cube,
                                      gboolean by_features, GError **error);

/* Gives the number of matches, the best first. A NULL matcher has none. */
int nadir_matcher_find(const NadirMatcher *matcher, const float *spectrum,
                       NadirMatch matches[NADIR_MATCHES]);

/* A library's spectrum on some of the cube's bands, with its gaps bridged. Gives how many it has.
 */
int nadir_matcher_fill(const NadirMatcher *matcher, int index, const NadirSpectralRange *range,
                       float *values);
/* Turns values on the matcher's range into features. FALSE if they have no absorption. */
gboolean nadir_matcher_find_features(const NadirMatcher *matcher, float *values);
