/* One pipeline from scenes to a GeoTIFF or polygons: all of `run`, and each item of `batch`. */
#pragma once

#include "cli/job-options.h"
#include "pipeline/report.h"

typedef struct {
    const NadirJobOptions *options;
    const char *output; /* or NULL if only tables are wanted */
    gboolean tabulates;
    gboolean
        replaces_earlier; /* an output that is broken or out of date may go without --overwrite */
    NadirRanks *ranks;    /* that share this job, or NULL */

    /* Filled in on the way. */
    NadirRun run; /* owns its engine */
    NadirArena *arena;
    GPtrArray *scenes;
    NadirPlan *plan;
    GPtrArray *warnings; /* not yet told */
    const char *backend;
    JsonArray *steps; /* for the report */
    NadirResultTable table;
    NadirStagedFile *file; /* on the first rank */
    GPtrArray *stores;     /* the staged files of trained models */
} NadirJob;

NadirJob nadir_job_begin(const NadirJobOptions *options, const char *output);
void nadir_job_clear(NadirJob *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NadirJob, nadir_job_clear)

/* Opens the scenes, up to a NULL, unless a project has them, and plans the steps. Refuses to write
 * over an input. */
gboolean nadir_job_open(NadirJob *job, const char *const *paths, GError **error);

/* What the output carries: the steps that are switched on. */
char *nadir_job_recipe(const NadirJob *job);

/* Computes only the table. */
gboolean nadir_job_tabulate(NadirJob *job, GError **error);

/* Computes everything, and leaves the output staged. */
gboolean nadir_job_compute(NadirJob *job, GError **error);

/* Puts the output in place, unless the user has interrupted. */
gboolean nadir_job_commit(NadirJob *job, GError **error);
