/* Fetches the bytes that a pass will need from slow files, before its threads ask for them.
 *
 * The pass's tiles are traced through the graph to the source blocks that no cache holds. Formats
 * turn those into byte ranges, neighbouring ranges are merged, and the I/O pool fetches them in the
 * order of their use, a bounded number of bytes ahead. It only saves time: a block that was not
 * foreseen is read in the ordinary way.
 *
 * Private to the engine. Threads may share one. Every function takes NULL for "no read-ahead". */
#pragma once

#include "engine/schedule.h"
#include "engine/sweep.h"

typedef struct NadirReadAhead NadirReadAhead;

/* For the sweep's tiles from `first_tile` on. NULL if no source is slow. The arguments must outlive
 * it, and the schedule is the CPU's. */
NadirReadAhead *nadir_read_ahead_new(NadirRun *run, const NadirSchedule *schedule,
                                     const NadirSweep *sweep, int first_tile);
/* Cancels the requests that are left. */
void nadir_read_ahead_free(NadirReadAhead *ahead);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirReadAhead, nadir_read_ahead_free)

/* Call these around the work on each part of a tile. */
void nadir_read_ahead_begin_part(NadirReadAhead *ahead, int tile);
void nadir_read_ahead_end_part(NadirReadAhead *ahead, int tile);

/* Reads a block of a source, from the fetched bytes if there are any. The run's cancellable is the
 * thread's current one meanwhile. */
gboolean nadir_read_ahead_read(NadirReadAhead *ahead, const NadirRun *run, const NadirSlot *source,
                               const NadirPlane *outputs, GError **error);
