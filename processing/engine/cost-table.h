/* What earlier passes have spent on each node, by key. It only guides what is kept, so it may
 * forget. Private to the engine, and thread-safe. */
#pragma once

#include <glib.h>

typedef struct NadirLedger NadirLedger;

typedef struct {
    double pixels, nanoseconds;
    int store; /* the NadirStore that it last had */
} NadirAccount;

NadirLedger *nadir_ledger_new(void);
void nadir_ledger_free(NadirLedger *ledger);
void nadir_ledger_forget(NadirLedger *ledger);

/* All zero for a node that is not known. */
NadirAccount nadir_ledger_look_up(NadirLedger *ledger, guint64 key);
void nadir_ledger_add(NadirLedger *ledger, guint64 key, NadirAccount more);
