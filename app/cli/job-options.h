/* The options and steps that `run`, `batch` and `figure` have in common. */
#pragma once

#include "cli/arguments.h"
#include "cli/engine-options.h"
#include "job/job.h"
#include "project/project-file.h"

typedef struct {
    char **scenes;
    char *recipe, *saved_recipe, *report, *table;
    char **inputs; /* of --with */
    gboolean overwrite, quiet;
    NadirEngineFlags engine;

    /* Set by `run` and `figure` */
    gboolean takes_project;
    gboolean draws; /* so it has none of the options of a GeoTIFF */
    char *layer_name, *saved_project;
    char **layer_names;

    NadirProject *project;      /* that was opened, or that holds the files of --with */
    NadirViewState *view_state; /* of one that was opened */
    gboolean has_layer; /* it was opened, and the steps follow those of its selected layer */

    GPtrArray *pipeline; /* of --recipe and the command line */
    NadirMapOptions map;
} NadirJobOptions;

void nadir_job_options_clear(NadirJobOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NadirJobOptions, nadir_job_options_clear)

/* Whether an option stands among the arguments before the first step. */
gboolean nadir_job_has_option(char **arguments, const char *option);

/* Gives TRUE if it has answered a --help among the steps. */
gboolean nadir_job_help_on_step(char **arguments);

/* Fills options that are zero but for `takes_project`. `usage` has the command's own entries, and
 * no details. */
gboolean nadir_job_options_parse(NadirJobOptions *options, char **arguments, NadirUsage usage,
                                 GError **error);
