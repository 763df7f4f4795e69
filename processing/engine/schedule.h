/* What one pass keeps of each node, and where. Modules have no say in it. A node is kept if
 *
 * - it is a source, or has several outputs;
 * - it would else be computed several times over, for several readers or under their halos;
 * - it is much smaller than what it is made from, and may be read again;
 * - an analysis reads it, and the picture on screen will read it again; or
 * - an earlier picture has computed it, it is expensive for its size, and what reads it is new.
 * That is the input of the step whose slider moves.
 *
 * All else streams through the CPU's caches. Private to the engine. Threads may share a schedule.
 */
#pragma once

#include "engine/engine-private.h"

typedef enum {
    NADIR_STORE_NOWHERE,
    NADIR_STORE_IN_MEMORY,
    NADIR_STORE_ON_DISK,
} NadirStore;

typedef struct {
    const NadirNode *node; /* or its variant for this back end */
    guint64 key;           /* as nadir_run_key gives it */
    NadirStore store;
    gboolean is_transient;          /* kept only to spare this pass some work */
    gboolean is_read_for_last_time; /* so each block may make room as soon as it has been read */
    int block_width, block_height;

    /* If its inputs would take too much memory: the rows that it computes at a time, from copies of
     * them that hold no cached block in place. Otherwise 0. */
    int piece_rows;

    /* What the pass has computed, and what that cost with all the work behind it. */
    atomic_int_fast64_t pixels, nanoseconds;
} NadirSlot;

typedef struct {
    const NadirSignal *signals;
    int signal_count;
    double share;         /* of their pixels that the pass asks for */
    gboolean is_analysis; /* other passes are likely to follow over the same nodes */

    /* On a GPU, a node as large as `scene_rows` is computed and kept in strips of `strip_rows`.
     * Smaller nodes have as many strips. */
    int scene_rows, strip_rows;
    gboolean has_whole_sources; /* so that a change of strips uploads nothing again */
} NadirDemand;

typedef struct NadirSchedule NadirSchedule;

/* The run has done every analysis behind the signals. */
NadirSchedule *nadir_schedule_new(NadirRun *run, NadirBackend *backend, const NadirDemand *demand);
/* Enters the pass's work in the back end's cost table. */
void nadir_schedule_free(NadirSchedule *schedule);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirSchedule, nadir_schedule_free)

NadirSlot *nadir_schedule_find(const NadirSchedule *schedule, const NadirNode *node);

/* The blocks of a kept node that an area touches. They are anchored to the node's corner. */
typedef struct {
    NadirRect cover;
    int width, height, count;
} NadirBlocks;

NadirBlocks nadir_slot_find_blocks(const NadirSlot *slot, NadirRect area);

static inline NadirRect nadir_blocks_at(const NadirBlocks *blocks, int index)
{
    return nadir_rect_cell(blocks->cover, blocks->width, blocks->height, index);
}

/* Where a block is kept, and under which key. */
NadirCache *nadir_slot_cache(const NadirSlot *slot, const NadirBackend *backend);
guint64 nadir_slot_block_key(const NadirSlot *slot, NadirRect block);
