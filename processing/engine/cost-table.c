#include "engine/cost-table.h"

enum {
    MOST_ACCOUNTS = 1 << 16
};

typedef struct {
    guint64 key;
    NadirAccount account;
} Line;

struct NadirLedger {
    GMutex lock;
    GHashTable *lines;
};

NadirLedger *nadir_ledger_new(void)
{
    NadirLedger *ledger = g_new(NadirLedger, 1);
    g_mutex_init(&ledger->lock);
    ledger->lines = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    return ledger;
}

void nadir_ledger_free(NadirLedger *ledger)
{
    g_hash_table_unref(ledger->lines);
    g_mutex_clear(&ledger->lock);
    g_free(ledger);
}

void nadir_ledger_forget(NadirLedger *ledger)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ledger->lock);
    g_hash_table_remove_all(ledger->lines);
}

NadirAccount nadir_ledger_look_up(NadirLedger *ledger, guint64 key)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ledger->lock);
    const Line *line = g_hash_table_lookup(ledger->lines, &key);
    return line != NULL ? line->account : (NadirAccount){0};
}

void nadir_ledger_add(NadirLedger *ledger, guint64 key, NadirAccount more)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ledger->lock);
    Line *line = g_hash_table_lookup(ledger->lines, &key);
    if (line == NULL) {
        if (g_hash_table_size(ledger->lines) == MOST_ACCOUNTS)
            g_hash_table_remove_all(ledger->lines);
        line = g_new0(Line, 1);
        line->key = key;
        g_hash_table_add(ledger->lines, line);
    }
    line->account.pixels += more.pixels;
    line->account.nanoseconds += more.nanoseconds;
    line->account.store = more.store;
}
