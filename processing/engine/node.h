/* The graph that a pipeline becomes. Nodes are immutable, live in an arena, and are connected band
 * by band, so a request only ever touches the bands that it needs. */
#pragma once

#include "base/arena.h"
#include "engine/io-pool.h"
#include "engine/plane.h"

enum {
    NADIR_TILE = 256, /* side of the CPU's unit of work, of cached blocks and of exported tiles */
    NADIR_MAX_STEPS = 64,
};

typedef struct NadirNode NadirNode;
typedef struct NadirRun NadirRun;

/* One band: an output of a node, and what is still to be applied to it. */
typedef struct {
    const NadirNode *node;
    int output;
    NadirTransfer transfer;
} NadirSignal;

/* A kind of node. It reads if it has `read`, analyses if it has `analyse`, and otherwise runs the
 * kernel of its name. The functions are called from several threads at once. */
typedef struct {
    const char *name;

    /* The part of an input that `area` needs; it may reach past the input's edges. Without this
     * function it is `area` grown by the node's halo. */
    NadirRect (*input_area)(const NadirNode *node, int input, NadirRect area);

    /* Instead of `input_area`, where the result of the node's analysis decides. The part lies
     * inside the input. If it is empty, the input is not computed and its plane stays zeroed. */
    NadirRect (*exact_area)(const NadirNode *node, const void *analysis, int input, NadirRect area);

    /* Fills one block of every output, in host memory. The run's cancellable is the thread's
     * g_cancellable_get_current() meanwhile. */
    gboolean (*read)(const NadirNode *node, const NadirPlane *outputs, GError **error);

    /* Optional: appends the NadirByteRanges of the node's `slow_source` that `read` needs for a
     * block, so that the I/O pool can fetch them first. It reads nothing itself. */
    void (*list_ranges)(const NadirNode *node, NadirRect block, GArray *ranges);

    /* Yields a small result for the whole scene, from as many reductions as it needs. */
    GBytes *(*analyse)(const NadirNode *node, NadirRun *run, GError **error);

    /* The CPU kernel reads its inputs only through nadir_row_copy and nadir_row_values. */
    gboolean takes_tiled_planes;

    /* The analysis looks at only a small part of the scene, so a stand-in may wait for it. */
    gboolean is_estimate;
} NadirOperation;

struct NadirNode {
    const NadirOperation *operation;
    const NadirSignal *inputs;
    int input_count;
    const NadirNode *analysis; /* runs before this node does */

    /* Plain data without pointers or padding, since its bytes go into the key. */
    const void *settings;
    size_t settings_size;

    NadirEncoding encoding; /* of every output */
    int output_count;       /* 0 means 1 */
    int width, height;      /* 0 means those of the first input */
    int halo;
    int shrink; /* about how many input pixels make one output pixel along a side; 0 means 1 */

    /* A node with the same outputs and analyses, which the CPU computes instead, or NULL. What a
     * GPU does best in one kernel may suit the CPU's tiles in several. */
    const NadirNode *on_cpu;

    void *source; /* for `read` */
    const NadirByteSource
        *slow_source;              /* the file that it reads, if that is worth fetching ahead */
    const NadirNode *overview;     /* a coarser version that the source's file holds, or NULL */
    int block_width, block_height; /* in which it is read or kept; 0 means NADIR_TILE */
    int row_step; /* a source that can be read in lower blocks: their least height */

    int step;    /* the pipeline step charged with this node's time, from 1; 0 for none */
    guint64 key; /* a hash of all that decides the result. A source passes in its own identity. */

    /* Private */
    guint64 own_key;          /* without the inputs and the analysis */
    gboolean awaits_analysis; /* it is one, or one lies behind it */
    gboolean has_slow_source; /* its own, or one behind its inputs */
};

#define NADIR_SETTINGS(value) .settings = &(value), .settings_size = sizeof(value)

/* Copies `node` with its inputs and settings, fills in the defaults and computes its key. */
const NadirNode *nadir_node_new(NadirArena *arena, const NadirNode *node);

/* A number that no other call returns, for the key of a source. */
guint64 nadir_node_new_identity(void);

NadirRect nadir_node_bounds(const NadirNode *node);

/* The size of all its outputs, over the whole grid. */
double nadir_node_count_bytes(const NadirNode *node);

/* The pixels of an input that `area` reads, once positions past its edges are mirrored. `analysis`
 * is the result of the node's. */
NadirRect nadir_node_input_area(const NadirNode *node, const void *analysis, int input,
                                NadirRect area);

/* Every node behind the signals once, each after all that it depends on. */
GPtrArray *nadir_signals_list_nodes(const NadirSignal *signals, int count);

static inline NadirSignal nadir_node_output(const NadirNode *node, int output)
{
    return (NadirSignal){.node = node, .output = output};
}

guint64 nadir_signal_key(NadirSignal signal);
