/* Work that the main thread must not do, of which only the latest matters. An errand runs one job
 * at a time on a worker. A new job waits for a young one, so that a drag keeps getting answers, and
 * cancels an old one. The errand dies with its owner, and then calls it no more. */
#pragma once

#include "engine/engine.h"

typedef struct NadirErrand NadirErrand;

/* The run is live. The job's arena is the worker's alone until this returns. */
typedef gboolean (*NadirErrandWork)(gpointer job, NadirRun *run, GError **error);
/* On the main thread, unless the job was cancelled. `error` is NULL if it succeeded. */
typedef void (*NadirErrandDone)(gpointer owner, gpointer job, const GError *error);

/* `owner` is a GObject. */
NadirErrand *nadir_errand_new(gpointer owner, NadirEngine *engine, NadirErrandWork work,
                              NadirErrandDone done);

/* Takes `arena`, in which the job lives. */
void nadir_errand_start(NadirErrand *errand, NadirArena *arena, gpointer job);

/* Stops every job, and forgets the last. */
void nadir_errand_cancel(NadirErrand *errand);

/* The last job that ended, or NULL. */
gpointer nadir_errand_last(const NadirErrand *errand);

gboolean nadir_errand_is_running(const NadirErrand *errand);
/* From 0 to 1, of the pass in hand. */
double nadir_errand_progress(const NadirErrand *errand);
