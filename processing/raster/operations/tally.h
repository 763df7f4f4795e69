/* Counts of pixels: of each class of a class map, and of those with data. */
#pragma once

#include "engine/engine.h"
#include "raster/operations/tally-maths.h"

/* The result belongs to the run. */
const NadirTally *nadir_tally(NadirRun *run, NadirSignal classes, NadirRect area, GError **error);

/* Spares nadir_tally its pass, when the caller has just seen every tile of the area. */
void nadir_tally_remember(NadirRun *run, NadirSignal classes, NadirRect area,
                          const NadirTally *tally);

void nadir_tally_merge(void *total, const void *partial);

/* Whether any pixel of the area is valid. It stops at the first that is. */
gboolean nadir_find_data(NadirRun *run, NadirSignal signal, NadirRect area, gboolean *found,
                         GError **error);
