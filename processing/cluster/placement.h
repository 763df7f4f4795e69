/* How the ranks of one node divide its cores and its GPUs. */
#pragma once

#include <glib.h>
#include <sched.h>

/* What a rank may use. A scheduler may give ranks the same cores and GPUs, or each its own. */
typedef struct {
    cpu_set_t cores;
    guint64 gpus; /* a hash of their list */
} NadirAllowance;

NadirAllowance nadir_allowance_get(void);

/* These take the allowances of the node's ranks, of which this one is number `mine`. */
int nadir_placement_count_threads(const NadirAllowance *all, int count, int mine);
/* Hides all GPUs but one from CUDA, and gives the number of ranks that take that one. */
int nadir_placement_take_gpu(const NadirAllowance *all, int count, int mine);
