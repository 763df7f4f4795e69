/* What a job can write, and the checks that every destination passes before any work. */
#pragma once

#include "raster/features/result-table.h"

typedef enum {
    NADIR_OUTPUT_MAP, /* a GeoTIFF, or a class map as polygons */
    NADIR_OUTPUT_TABLE,
    NADIR_OUTPUT_FEATURES,
    NADIR_OUTPUT_FIGURE,
    NADIR_OUTPUT_MODEL,
    NADIR_OUTPUT_RECIPE,
    NADIR_OUTPUT_PROJECT,
    NADIR_OUTPUT_REPORT,
    NADIR_OUTPUT_KIND_COUNT
} NadirOutputKind;

typedef struct {
    NadirOutputKind kind;

    /* Its extension chooses the format. Text can also go to a pipe, or to stdout as "-". A table
     * without a path is only computed. */
    const char *path;
    gboolean may_replace; /* the user has agreed to lose an existing file */

    int step;  /* of a model or a table, among those that are on, from 1; see nadir_plan_tabulate */
    guint set; /* instead of a step: the project's features whose statistics are the table */
    const NadirResultTable *table; /* instead of either, and for features: one that is ready */
} NadirOutput;

typedef struct {
    const char
        *extensions; /* such as "tif|tiff". A name without any gets the format of the first. */
    gboolean needs_extension;
    gboolean may_be_stream;
} NadirOutputType;

extern const NadirOutputType nadir_output_types[NADIR_OUTPUT_KIND_COUNT];

/* Whether it is written as a vector file. */
gboolean nadir_output_is_vector(const NadirOutput *output);
/* Its path, and those of the files that go with it. */
char **nadir_output_list_files(const NadirOutput *output);

/* Fails for an extension that the kind does not have. */
gboolean nadir_output_check_name(const NadirOutput *output, GError **error);
/* Fails if it exists and may not be replaced, or if it cannot be written. */
gboolean nadir_output_check_destination(const NadirOutput *output, GError **error);
/* Fails if two of them would be one file. */
gboolean nadir_outputs_check_distinct(const NadirOutput *outputs, guint count, GError **error);
/* Refuses to write over an input, and gives FALSE. */
gboolean nadir_output_fail_as_input(const char *path, GError **error);
