/* A pass over a list of tiles: the one way in which the window, exports and analyses get pixels.
 * The CPU computes the tiles on all cores. A GPU computes strips of them, and if it fails the CPU
 * takes the rest. */
#pragma once

#include "engine/engine.h"

/* Tiles that follow each other in the sweep's list, computed together on the GPU. */
typedef struct {
    int first, count;
    const NadirDevice *device;
    const NadirPlane *planes; /* in device memory; one for each signal, covering all the tiles */
} NadirStrip;

/* Planes are borrowed: nadir_plane_view keeps one. */
typedef struct {
    const NadirSignal *signals; /* all of one size, unless there is `area_of` */
    int signal_count;
    const NadirRect *tiles; /* handed out in this order; a GPU wants them along rows */
    int tile_count;

    /* Gets one plane for each signal, in host memory. Called from several threads at once. */
    gboolean (*take_tile)(int index, const NadirPlane *planes, gpointer data, GError **error);
    /* Optional: takes the GPU's results where they lie, instead of `take_tile`. */
    gboolean (*take_strip)(const NadirStrip *strip, gpointer data, GError **error);
    gpointer data;

    /* Optional: `take_tile` gets each tile in parts of at most this many signals, and its index
     * counts parts. So a thread need not hold every band of a cube. */
    int part_size;

    /* Optional: the area of a signal that goes with some tiles, if that is not their own. */
    NadirRect (*area_of)(int signal, NadirRect tiles, gpointer data);
    gboolean takes_tiled_planes; /* as an operation does */
    gboolean is_analysis;        /* other passes are likely to follow over the same signals */
} NadirSweep;

/* The area of a signal that goes with some tiles. */
NadirRect nadir_sweep_area_of(const NadirSweep *sweep, int signal, NadirRect tiles);

/* The number of parts in which each tile is handed out. */
int nadir_sweep_count_parts(const NadirSweep *sweep);

/* Runs the analyses that the signals depend on, and then the pass. In a shared run every rank must
 * call it, each with the tiles that it wants, which may be none. */
gboolean nadir_sweep(NadirRun *run, const NadirSweep *sweep, GError **error);

/* The square tiles of `area`, along rows. */
NadirRect *nadir_tiles_new(NadirRect area, int side, int *count);

/* Computes an area of each signal, one after the other, as floats. Meant for small areas. Ranks
 * share the work, and each gets all the values. */
float *nadir_read_values(NadirRun *run, const NadirSignal *signals, int count, NadirRect area,
                         GError **error);
