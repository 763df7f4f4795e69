/* Writes each kind of output into staged files. Private to the job layer. */
#pragma once

#include "job/job.h"

/* The part of the plan's output that is written and measured. */
NadirRect nadir_job_area(const NadirJob *job);

/* Fails if a table without geometry is to become a vector file. */
gboolean nadir_job_check_geometry(const NadirOutput *output, gboolean has_geometry, GError **error);

/* Computes the output, and on the first rank appends its files to the job's. */
gboolean nadir_job_write(NadirJob *job, const NadirOutput *output, NadirRun *run, GError **error);
