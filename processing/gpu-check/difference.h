/* Compares two computations of the same thing, within the tolerances of rounding. */
#pragma once

#include "pipeline/plan.h"

/* Of a band. Errors are fractions of the largest value that is expected in it. */
typedef struct {
    size_t pixel_count;
    double largest_error; /* among the pixels that are not flipped */
    size_t largest_error_at;

    /* Pixels that are in another class, or that have data in only one of the two. */
    size_t flip_count;
    size_t first_flip;
} NadirBandDifference;

NadirBandDifference nadir_compare_band(const float *expected, const float *found, size_t count,
                                       gboolean are_classes);

/* Whether a working GPU's rounding could explain it. */
gboolean nadir_is_rounding(NadirBandDifference difference);
/* A pixel that shows it. */
size_t nadir_worst_pixel(NadirBandDifference difference);

/* The steps of a plan's report, without their times. */
JsonNode *nadir_plan_results(const NadirPlan *plan, NadirRun *run, GError **error);

/* Gives NULL if rounding could explain how two documents differ, and else a sentence on the first
 * member that it could not. */
char *nadir_compare_results(JsonNode *expected, JsonNode *found);
