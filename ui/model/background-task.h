/* Work that the main thread must not do, of which only the latest request matters. A task runs one
 * job at a time on a worker. A new job waits for one that has just started, so that a drag keeps
 * getting answers, and cancels an older one. The task is freed with its owner, and never calls back
 * after that. Call these functions on the main thread. */
#pragma once

#include "engine/engine.h"

typedef struct NadirBackgroundTask NadirBackgroundTask;

/* The run is live. The job's arena is the worker's alone until this returns. */
typedef gboolean (*NadirBackgroundWork)(gpointer job, NadirRun *run, GError **error);
/* It is called on the main thread, unless the job was cancelled. `error` is NULL if it succeeded.
 */
typedef void (*NadirBackgroundDone)(gpointer owner, gpointer job, const GError *error);

/* `owner` is a GObject. */
NadirBackgroundTask *nadir_background_task_new(gpointer owner, NadirEngine *engine,
                                               NadirBackgroundWork work, NadirBackgroundDone done);

/* Takes `arena`, in which the job lives. */
void nadir_background_task_start(NadirBackgroundTask *task, NadirArena *arena, gpointer job);

/* Stops every job. */
void nadir_background_task_stop(NadirBackgroundTask *task);
/* The same, and forgets the last. */
void nadir_background_task_cancel(NadirBackgroundTask *task);

/* The last job that ended, or NULL. */
gpointer nadir_background_task_last(const NadirBackgroundTask *task);

gboolean nadir_background_task_is_running(const NadirBackgroundTask *task);
/* Returns the progress of the current pass, from 0 to 1. */
double nadir_background_task_progress(const NadirBackgroundTask *task);
