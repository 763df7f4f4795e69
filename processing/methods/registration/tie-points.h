/* The analysis that finds tie points between two bands of one size. It knows no threshold, so a
 * change of threshold correlates nothing again. */
#pragma once

#include "methods/registration/tie-point.h"
#include "pipeline/build.h"

typedef struct {
    NadirRect zone; /* where both bands can have data */
    int attempted;  /* grid points, with those that gave nothing */
    int count;
    NadirTiePoint points[];
} NadirTiePoints;

typedef struct {
    int window, reach, spacing;
    NadirMatchMethod method;
    gboolean is_informative;
    float floor;
} NadirMatching;

/* --reference, --threshold, --match and --floor */
extern const NadirParameter nadir_matching_parameters[];

/* --window and --search, with a module's own defaults. */
/* clang-format off */
#define NADIR_WINDOW_PARAMETERS(window, search)                                                    \
    {"window", N_("Template size"), N_("The side of the template that is matched"),                       \
     .type = NADIR_PARAMETER_INTEGER, .default_value = (window), .unit = "px", .range = {8, 256},       \
     .slider = {12, 48}, .section = N_("Matching")},                                                \
    {"search", N_("Search window"), N_("The side of the window in which a template is searched for"),           \
     .type = NADIR_PARAMETER_INTEGER, .default_value = (search), .unit = "px", .range = {10, 1024},     \
     .slider = {36, 128}, .section = N_("Matching")}
/* clang-format on */

/* Fills in all but `spacing` and `is_informative`. */
gboolean nadir_build_matching(const NadirBuild *build, NadirMatching *matching, GError **error);

/* The band that --reference names, or else `fallback`. -1 on failure. */
int nadir_build_reference(const NadirBuild *build, const NadirImage *image, int fallback,
                          GError **error);

/* A node whose result is a NadirTiePoints. The points lie closer than `spacing` in a zone that
 * would hold too few for a fit, and further apart in one that would hold millions. */
const NadirNode *nadir_build_tie_points(const NadirBuild *build, NadirSignal reference,
                                        NadirSignal other, NadirRect zone, NadirMatching matching);

static inline gboolean nadir_tie_passes(const NadirTiePoint *point, double threshold)
{
    return point->kind != NADIR_TIE_UNRESOLVED && point->correlation >= threshold;
}
