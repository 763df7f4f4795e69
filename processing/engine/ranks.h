/* The processes that share a run. Each goes through the same code on the same scenes, computes its
 * own strip of every pass, and meets the others to share what it found.
 *
 * Every meeting begins with the same collective call. So a rank that has failed, wherever it was,
 * meets the others at their next one, and nobody waits for ever. After a failure no more meetings
 * take place. A NULL `ranks` stands for a process that works alone. */
#pragma once

#include "base/rect.h"

#include <glib.h>

/* What the engine needs from MPI. Only `is_alarmed` is called from other threads than the run's. */
typedef struct {
    /* Waits for every rank, and gives each the `size` bytes of all. */
    void (*gather)(const void *mine, void *all, size_t size);
    void (*broadcast)(void *data, size_t size, int sender);
    void (*send)(const void *data, size_t size, int receiver);
    void (*receive)(void *data, size_t size, int sender);
    int (*find_sender)(void); /* a rank whose message is waiting, or -1 */

    /* Asks the other ranks to stop, without waiting for them. */
    void (*raise_alarm)(void);
    gboolean (*is_alarmed)(void);
} NadirTransport;

typedef struct {
    int rank, count;
    const NadirTransport *transport;
    GError *failure; /* the same on every rank, once they have met after it */
} NadirRanks;

/* The first rank is the one that writes files and prints. */
gboolean nadir_ranks_is_first(const NadirRanks *ranks);
int nadir_ranks_count(const NadirRanks *ranks);

/* This rank's strip of `area`, in whole multiples of `rows` from its top. It may be empty. */
NadirRect nadir_ranks_strip(const NadirRanks *ranks, NadirRect area, int rows);

typedef struct {
    guint64 topic; /* equal on every rank, unless they are not doing the same work */
    const void *data;
    size_t size;
    gboolean for_first_rank; /* only that one takes the parts */

    /* Gets the part of each rank that has one, in the order of the ranks. */
    void (*take)(const void *part, size_t size, gpointer taker);
    gpointer taker;
} NadirSharing;

/* A meeting, which fails if any rank has failed. */
gboolean nadir_ranks_share(NadirRanks *ranks, const NadirSharing *sharing, GError **error);

/* A meeting to which a rank brings its own failure in `*failure`, or NULL. If any rank brought one,
 * all leave with the same in `*failure`. Every path through a shared run must end here. */
gboolean nadir_ranks_agree(NadirRanks *ranks, GError **failure);

/* Fails, as if cancelled, once another rank has failed. Any thread may call it. */
gboolean nadir_ranks_check(const NadirRanks *ranks, GError **error);
