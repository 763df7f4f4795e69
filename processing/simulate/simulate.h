/* Writes simulated scenes whose truth is known. These calls block, so they belong on a worker. */
#pragma once

#include "engine/engine.h"
#include "source/formats/library.h"

typedef struct {
    int width, height;
    guint64 seed;
    gboolean is_later; /* of Landsat: ten years on, with more farms and other clouds */
} NadirSimulation;

#define NADIR_DEFAULT_SIMULATION ((NadirSimulation){.width = 2400, .height = 2000, .seed = 1})

/* Fails if the file exists and is no simulation. */
gboolean nadir_simulation_check_replaceable(const char *path, GError **error);

/* Writes a Landsat 5 product into `folder`, which is made if need be: seven bands, the true
 * classes, and last the MTL file. It replaces only an earlier simulation's files. */
gboolean nadir_simulate_landsat(NadirRun *run, NadirSimulation simulation, const char *folder,
                                GError **error);

typedef struct {
    NadirSimulation scene;
    int band_count, material_count;
    double noise;                /* its deviation, in reflectance */
    gboolean has_floats;         /* instead of int16 with a scale factor */
    const NadirLibrary *library; /* NULL means invented spectra */
} NadirCubeSimulation;

#define NADIR_DEFAULT_CUBE                                                                         \
    ((NadirCubeSimulation){.scene = {.width = 750, .height = 650, .seed = 1},                      \
                           .band_count = 224,                                                      \
                           .material_count = 30,                                                   \
                           .noise = 0.002})

/* Writes a cube, and beside it NAME_abundances and NAME_endmembers.csv. It is a GeoTIFF if `path`
 * ends in .tif, and else an ENVI cube. It replaces only an earlier simulation. */
gboolean nadir_simulate_cube(NadirRun *run, const NadirCubeSimulation *simulation, const char *path,
                             GError **error);

typedef struct {
    NadirSimulation scene;
    int date_count, days_apart; /* from 5 January 2016 on */
} NadirSeriesSimulation;

#define NADIR_DEFAULT_SERIES                                                                       \
    ((NadirSeriesSimulation){                                                                      \
        .scene = {.width = 320, .height = 240, .seed = 1}, .date_count = 122, .days_apart = 24})

/* Writes the surface reflectance of a forest in which plots are cleared, a file for each date, into
 * `folder`, which is made if need be. FOLDER_clearings.tif beside it has the true dates, as decimal
 * years. It replaces only an earlier simulation's files. */
gboolean nadir_simulate_series(NadirRun *run, const NadirSeriesSimulation *simulation,
                               const char *folder, GError **error);
