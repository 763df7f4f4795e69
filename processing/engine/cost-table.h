/* What earlier passes have spent on each node, by key. It only guides what is kept, so it may
 * forget. Private to the engine, and thread-safe. */
#pragma once

#include <glib.h>

typedef struct NadirCostTable NadirCostTable;

typedef struct {
    double pixels, nanoseconds;
    double analysed_pixels;            /* those of `pixels` that analyses asked for */
    int store;                         /* the NadirStore that it last had */
    gboolean is_kept_for_later_passes; /* since an analysis computed it */
} NadirNodeCost;

NadirCostTable *nadir_cost_table_new(void);
void nadir_cost_table_free(NadirCostTable *table);
void nadir_cost_table_clear(NadirCostTable *table);

/* All zero for a node that is not known. */
NadirNodeCost nadir_cost_table_look_up(NadirCostTable *table, guint64 key);
void nadir_cost_table_add(NadirCostTable *table, guint64 key, guint64 owner, NadirNodeCost more);
/* Forgets the nodes whose owner is not in the set `owners`. */
void nadir_cost_table_retire(NadirCostTable *table, GHashTable *owners);
