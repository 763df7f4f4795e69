/* Turns a command line into a project, and that into a job. */
#pragma once

#include "cli/job-options.h"

/* Opens the project among the operands, and the files of --with. */
gboolean nadir_job_project_open(NadirJobOptions *options, GError **error);

/* A job without outputs, whose layer has the steps of the command line. That is the layer of the
 * opened project, or else a new one of the scenes at `paths`. */
NadirJob *nadir_job_from_options(NadirArena *arena, const NadirJobOptions *options,
                                 const char *const *paths, NadirRun *run, GError **error);

/* Executes it on the command line's back end, and prints its warnings as they come. */
gboolean nadir_job_run_on_console(NadirJob *job, const NadirJobOptions *options, NadirRun *run,
                                  GError **error);
/* Starts the GPU for --backend auto, if the job is heavy enough to gain from that. */
void nadir_job_offer_gpu(const NadirJob *job, const NadirJobOptions *options, NadirEngine *engine);
