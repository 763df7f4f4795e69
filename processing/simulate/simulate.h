/* Scenes with known truth. */
#pragma once

#include "engine/engine.h"

typedef struct {
    int width, height;
    guint64 seed;
} NadirSimulation;

#define NADIR_DEFAULT_SIMULATION ((NadirSimulation){2400, 2000, 1})

/* Writes a Landsat 5 product into `folder`, which is made if need be: seven bands, the true
 * classes, and last the MTL file. It replaces only an earlier simulation's files. */
gboolean nadir_simulate_landsat(NadirRun *run, NadirSimulation simulation, const char *folder,
                                GError **error);
