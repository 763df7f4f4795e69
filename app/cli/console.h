/* The terminal: messages, the progress bar and Ctrl+C. Results go to stdout, and the rest to
 * stderr. */
#pragma once

#include "engine/engine.h"

#include <json-glib/json-glib.h>
#include <stdio.h>

/* Call it before any thread starts. */
void nadir_console_start(void);

/* A run that Ctrl+C cancels, with a progress bar unless it is quiet or stderr is no terminal. */
NadirRun nadir_console_run(NadirEngine *engine, gboolean quiet);

void nadir_console_say(const char *kind, const char *message);
void nadir_console_warn_all(const GPtrArray *notes);
void nadir_console_clear_progress(void);

/* These take the node or object. */
void nadir_console_print_json(JsonNode *node);
JsonNode *nadir_json_wrap(JsonObject *object);
