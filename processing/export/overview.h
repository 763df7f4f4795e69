/* The next overview of an export, from the tiles that it has already encoded. */
#pragma once

#include "export/spool.h"
#include "export/tile-stream.h"

/* A stream of half the size, stored alike: means of the valid pixels, or the commonest class.
 * `tiles` holds the whole of `stream`, and must outlive the arena's use. */
NadirTileStream nadir_overview_new(NadirArena *arena, const NadirTileStream *stream,
                                   const NadirSpool *tiles);
