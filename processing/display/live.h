/* Computes tiles for a view that keeps changing: the latest request wins. It has a thread of its
 * own. The functions here are for one other thread, and never wait for a kernel, but for `free`. */
#pragma once

#include "engine/engine.h"
#include "raster/image.h"

typedef struct NadirLive NadirLive;

enum {
    NADIR_TILE_CHANNELS = 3
};

/* Tiles of one image. They are float32, or bytes for a class map. */
typedef struct {
    const NadirImage *image; /* of one band or three, at the level of the tiles */
    NadirRect *tiles;        /* begun in this order; the request owns the list */
    int tile_count;
    gboolean is_preview;      /* computed on the CPU, from reduced sources */
    gboolean follows_preview; /* it follows a preview, and gives way to any newer request */
    gboolean stay_on_device;  /* the receiver can take device memory */
    gboolean is_untimed;      /* its steps are not those whose times are reported */
    const void *label;        /* for the receiver; lives in the request's arena */

    /* Of a preview at full resolution: the exact image. The pass is left out unless that must wait
     * for an analysis, and the preview need not. */
    const NadirImage *stands_in_for;
} NadirPass;

typedef struct {
    NadirArena *arena; /* keeps the label and what it points to alive */
    const void *label;
    int channel_count;
    NadirPlane channels[NADIR_TILE_CHANNELS];
    const NadirDevice *device; /* where the channels lie; NULL for host memory */
} NadirTile;

void nadir_tile_free(NadirTile *tile);

/* What has happened since the last update was taken. */
typedef struct {
    GPtrArray *tiles; /* of NadirTile, oldest first; steal those to keep */
    GError *error;
    gboolean is_busy;
    double progress;        /* of the running pass */
    gboolean is_previewing; /* whether that is a preview */

    /* Of the last request that was finished without a newer one: */
    gint64 last_tile_at[2]; /* exact and preview, on the monotonic clock */
    gboolean has_times;
    double step_milliseconds[NADIR_MAX_STEPS + 1];
    double exact_milliseconds; /* all its passes that are no preview */
} NadirLiveUpdate;

void nadir_live_update_clear(NadirLiveUpdate *news);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NadirLiveUpdate, nadir_live_update_clear)

/* `wake` is called on any thread when there is news, and not again until it has been taken. */
NadirLive *nadir_live_new(NadirEngine *engine, void (*wake)(gpointer data), gpointer data);
void nadir_live_free(NadirLive *live);

/* Replaces any request that is waiting, and cancels the running one, except that passes which
 * follow no preview may finish if they are young: a continuous drag would else show nothing. Takes
 * `passes`, an array of NadirPass. */
void nadir_live_request(NadirLive *live, NadirArena *arena, GArray *passes);

NadirLiveUpdate nadir_live_take_update(NadirLive *live);
