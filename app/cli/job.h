/* One pipeline from scenes to a GeoTIFF: all of `run`, and each item of `batch`. */
#pragma once

#include "cli/job-options.h"
#include "pipeline/plan.h"

typedef struct {
    const NadirJobOptions *options;
    const char *output;
    const char *points; /* the file for the table of --points, or NULL */
    NadirRanks *ranks;  /* that share this job, or NULL */

    /* Filled in on the way. */
    NadirRun run; /* owns its engine */
    NadirArena *arena;
    NadirPlan *plan;
    GPtrArray *warnings; /* not yet told */
    const char *backend;
    JsonArray *steps; /* for the report */
    char *points_text;
    NadirStagedFile *file; /* on the first rank */
} NadirJob;

NadirJob nadir_job_begin(const NadirJobOptions *options, const char *output);
void nadir_job_clear(NadirJob *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NadirJob, nadir_job_clear)

/* Opens the scenes, up to a NULL, and plans the steps. Refuses to write over an input. */
gboolean nadir_job_open(NadirJob *job, const char *const *paths, GError **error);

/* What the output carries: the steps that are switched on. */
char *nadir_job_recipe(const NadirJob *job);

/* Computes everything, and leaves the output staged. */
gboolean nadir_job_compute(NadirJob *job, GError **error);

/* Puts the output in place, unless the user has interrupted. */
gboolean nadir_job_commit(NadirJob *job, GError **error);
