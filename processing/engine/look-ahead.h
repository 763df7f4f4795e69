/* What the picture on screen will read after the pass that is under way. Private to the engine. */
#pragma once

#include "engine/engine.h"

/* The nodes that other passes will read, each once for every reader. The keys of `pass` are the
 * nodes of this one. The run has shown signals. */
GPtrArray *nadir_list_later_reads(const NadirRun *run, GHashTable *pass);
