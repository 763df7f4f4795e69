/* Projects on the command line: as the input of `run`, from --with, and for --save-project. */
#pragma once

#include "cli/job-options.h"

/* Opens the project among the operands, and the files of --with. The steps of its chosen layer
 * become the first of the pipeline. */
gboolean nadir_job_project_open(NadirJobOptions *options, GError **error);

/* Appends a step that measures the project's regions, unless one gives a table already. */
void nadir_job_project_measure(NadirJobOptions *options);

/* The text of a project at `path` that gives the job's result from these scenes. */
char *nadir_job_project_to_text(const NadirJobOptions *options, const GPtrArray *scenes,
                                const char *path);
