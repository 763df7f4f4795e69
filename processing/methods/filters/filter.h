/* What the modules that filter each band by itself have in common. */
#pragma once

#include "pipeline/build.h"
#include "raster/operations/gaps-maths.h"

/* A copy of `input` whose signals are still to be filtered, or NULL if it has only class maps. */
NadirImage *nadir_filter_begin(const NadirBuild *build, const NadirImage *input, GError **error);

/* Class maps and quality bands pass through a filter as they are. */
static inline gboolean nadir_filter_takes(const NadirImage *image, int band)
{
    return image->bands[band].legend == NULL && image->bands[band].role != NADIR_ROLE_QUALITY;
}

/* Gives each band a copy of the node `prototype`, whose kernel reads a patch of that reach. */
NadirImage *nadir_filter_bands(const NadirBuild *build, const NadirImage *input,
                               NadirNode prototype, NadirReach reach, GError **error);

/* Frequencies are in cycles per pixel. */
typedef double (*NadirResponseFunc)(const void *filter, double across, double down);

/* Plots the gain along rows, columns and the diagonal, leaving out curves that repeat another. */
void nadir_insight_plot_response(NadirInsight *insight, NadirResponseFunc response,
                                 const void *filter);

/* For a report: adds a row with the band's name to the `bands` of `result`. */
JsonObject *nadir_result_add_band(JsonObject *result, const NadirBand *band);
