#include "engine/cost-table.h"

enum {
    MAX_ROWS = 1 << 16
};

typedef struct {
    guint64 key, owner;
    NadirNodeCost cost;
} Row;

struct NadirCostTable {
    GMutex lock;
    GHashTable *rows;
};

NadirCostTable *nadir_cost_table_new(void)
{
    NadirCostTable *table = g_new(NadirCostTable, 1);
    g_mutex_init(&table->lock);
    table->rows = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    return table;
}

void nadir_cost_table_free(NadirCostTable *table)
{
    g_hash_table_unref(table->rows);
    g_mutex_clear(&table->lock);
    g_free(table);
}

void nadir_cost_table_clear(NadirCostTable *table)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&table->lock);
    g_hash_table_remove_all(table->rows);
}

NadirNodeCost nadir_cost_table_look_up(NadirCostTable *table, guint64 key)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&table->lock);
    const Row *row = g_hash_table_lookup(table->rows, &key);
    return row != NULL ? row->cost : (NadirNodeCost){0};
}

void nadir_cost_table_add(NadirCostTable *table, guint64 key, guint64 owner, NadirNodeCost more)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&table->lock);
    Row *row = g_hash_table_lookup(table->rows, &key);
    if (row == NULL) {
        if (g_hash_table_size(table->rows) == MAX_ROWS)
            g_hash_table_remove_all(table->rows);
        row = g_new0(Row, 1);
        row->key = key;
        g_hash_table_add(table->rows, row);
    }
    row->cost.pixels += more.pixels;
    row->cost.analysed_pixels += more.analysed_pixels;
    row->cost.nanoseconds += more.nanoseconds;
    row->cost.store = more.store;
    row->cost.is_kept_for_later_passes |= more.is_kept_for_later_passes;
    row->owner = owner;
}

static gboolean has_other_owner(gpointer key, gpointer row, gpointer owners)
{
    return !g_hash_table_contains(owners, &((const Row *)row)->owner);
}

void nadir_cost_table_retire(NadirCostTable *table, GHashTable *owners)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&table->lock);
    g_hash_table_foreach_remove(table->rows, has_other_owner, owners);
}
