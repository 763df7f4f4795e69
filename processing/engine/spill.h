/* Blocks in a temporary file without a name, for those that must be kept and do not fit in memory.
 * Private to the engine, and thread-safe. */
#pragma once

#include "engine/plane.h"

#include <glib.h>

typedef struct NadirSpill NadirSpill;

NadirSpill *nadir_spill_new(void);
/* After every entry is gone. */
void nadir_spill_free(NadirSpill *spill);

/* Writes planes of one shape. Their place in the file is used again once the entry is dropped. */
GBytes *nadir_spill_write(NadirSpill *spill, const NadirPlane *planes, int count, GError **error);

/* Fills `rows` from plane `index` of an entry. It has the block's width and pitch. */
gboolean nadir_spill_read(GBytes *entry, int index, const NadirPlane *rows, GError **error);
