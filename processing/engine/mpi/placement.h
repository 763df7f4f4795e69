/* How the ranks of one node divide its cores and its GPUs. */
#pragma once

#include <glib.h>
#include <sched.h>

/* What a rank may use. A scheduler may give ranks the same cores and GPUs, or each its own. */
typedef struct {
    cpu_set_t cores;
    guint64 gpus; /* a hash of their list */
    int gpu_count;
} NadirRankResources;

typedef struct {
    int index;   /* among the GPUs that CUDA shows the rank */
    int sharers; /* how many ranks use that GPU, this one included */
} NadirGpuShare;

NadirRankResources nadir_rank_resources_get(void);

/* These take the resources of the node's ranks, of which this one is number `mine`. */
int nadir_placement_count_threads(const NadirRankResources *all, int count, int mine);
NadirGpuShare nadir_placement_share_gpu(const NadirRankResources *all, int count, int mine);
