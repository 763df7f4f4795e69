/* The colours of features by a column of their attribute table, and their legend, for the canvas
 * and for paper. A choropleth lives in its arena. */
#pragma once

#include "figure/legend.h"
#include "project/attributes.h"

typedef struct {
    const NadirFeatures *features;
    const char *title;
    NadirSwatch classes[NADIR_MAX_CHOROPLETH_CLASSES]; /* from the lowest values up */
    int class_count;
    gboolean has_gaps;      /* features without a value */
    const guint32 *colours; /* of each feature */
    guint64 key;            /* of those */
    const GPtrArray *notes;
} NadirChoropleth;

/* By the set's style, which must have a column. It measures, so it belongs on a worker. */
const NadirChoropleth *nadir_choropleth_new(NadirArena *arena, NadirProject *project,
                                            const NadirFeatureSet *set, NadirRun *run,
                                            GError **error);

/* A column's title, with its band, unit and dates. */
char *nadir_attribute_heading(const NadirAttributeColumn *column);
