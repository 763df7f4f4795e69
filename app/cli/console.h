/* The terminal: messages, the progress bar and Ctrl+C. Results go to stdout, and the rest to
 * stderr. */
#pragma once

#include "engine/engine.h"
#include "engine/mpi/world.h"

#include <json-glib/json-glib.h>
#include <stdio.h>

/* `world` is NULL without --mpi. Of its ranks only the first prints. */
void nadir_console_start(NadirWorld *world);
const NadirWorld *nadir_console_world(void);
NadirRanks *nadir_console_ranks(void);

/* Ctrl+C cancels it. */
GCancellable *nadir_console_cancellable(void);
/* Fails once the user has interrupted. */
gboolean nadir_console_check(GError **error);
/* The error's message, or for an interruption a plainer one. */
const char *nadir_console_explain(const GError *error);

/* A run that Ctrl+C cancels, with a progress bar unless it is quiet or stderr is no terminal. */
NadirRun nadir_console_run(NadirEngine *engine, gboolean quiet);

void nadir_console_print(const char *kind, const char *message);
void nadir_console_warn_all(const GPtrArray *notes);
void nadir_console_clear_progress(void);

/* These take the node or object. */
void nadir_console_print_json(JsonNode *node);
JsonNode *nadir_json_wrap(JsonObject *object);
