/* A job computes the selected layer of a project and writes a list of outputs. It is the only way
 * from steps to files: the window, `run`, `figure` and `batch` describe one and show its result.
 *
 * Every destination is checked before any work. No file takes its name until all are complete, so a
 * failure leaves the earlier files whole. A job lives in its arena and serves one thread at a time.
 * In a shared run every rank has the same job, and the first writes. */
#pragma once

#include "export/export.h"
#include "figure/page.h"
#include "job/output.h"

/* Which pixels are written and measured, and how a GeoTIFF stores them. */
typedef struct {
    NadirRect area;         /* empty means all */
    NadirFeatures *regions; /* instead of that: the polygons to which the map is clipped; or NULL */
    int region;             /* the only one of those, or -1 */
    const NadirImage *picture; /* colours that are written in place of the values, or NULL */

    gboolean has_type; /* otherwise it is the type that loses nothing */
    NadirSampleType type;
    NadirCompression compression;
    gboolean is_cloud_optimized;
} NadirMapOptions;

typedef struct {
    NadirArena *arena;
    NadirProject *project;
    GArray *outputs; /* of NadirOutput */

    /* Optional */
    const NadirViewState *view_state;
    NadirMapOptions map;
    NadirPageRequest figure;  /* without its project and view state */
    gboolean draws_step_plot; /* the figure is the plot of the last step that has one */
    gboolean wants_results;   /* the steps are run even if no output needs that */
    gboolean ignores_steps;   /* the caller does not read `steps`, which may then stay NULL */
    gboolean may_replace;     /* any existing file that is no input */

    /* The files that the job was read from, or NULL. Only an output of the same kind may replace
     * them. */
    const char *project_path, *recipe_path;

    /* The result. The steps and the table last until the run is cleared. */
    GPtrArray *warnings;
    const NadirPlan *plan;
    JsonArray *steps; /* of the report, or NULL if none were run */
    NadirLazyJson *report;
    const NadirResultTable *table;

    /* Private */
    GPtrArray *pipeline; /* with the steps that are off */
    NadirNames *names;
    GPtrArray *files; /* that are staged */
} NadirJob;

/* The arena keeps the project. */
NadirJob *nadir_job_new(NadirArena *arena, NadirProject *project);
/* It copies the path. */
void nadir_job_add_output(NadirJob *job, NadirOutput output);
NadirOutput *nadir_job_output(const NadirJob *job, guint index);

/* Checks the outputs, and plans the steps. */
gboolean nadir_job_prepare(NadirJob *job, NadirRun *run, GError **error);
/* After that: computes and writes them. */
gboolean nadir_job_execute(NadirJob *job, NadirRun *run, GError **error);

/* What a GeoTIFF records of how it was made: the steps that are on, and the options that cut or
 * round its values. The texts live in the arena. */
NadirProvenance nadir_job_provenance(NadirArena *arena, const GPtrArray *pipeline,
                                     const NadirMapOptions *map);
