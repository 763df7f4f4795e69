/* Random points in each class of a map, and what their true classes say of the whole of it, after
 * Olofsson and others 2014. */
#pragma once

#include "methods/learning/confusion.h"
#include "raster/features/shapes.h"
#include "raster/image.h"

typedef struct {
    int x, y, code;
} NadirStratifiedPoint;

/* About `count` different pixels, in random order. Half are shared evenly among the classes, so
 * that rare ones are judged too, and half by their sizes. */
GArray *nadir_draw_stratified(NadirRun *run, NadirSignal codes, int count, int seed,
                              GError **error);

/* The map with no data in some shapes, and in the features that it was trained on, where it is
 * bound to be right. */
const NadirImage *nadir_map_without_shapes(NadirArena *arena, const NadirImage *map,
                                           const NadirShapes *shapes);
const NadirImage *nadir_map_without_training(NadirArena *arena, const NadirImage *map);

/* With half the width of its 95 % interval. */
typedef struct {
    double value, margin;
} NadirEstimate;

/* `shares` are those of the mapped area, for each row. A class with no point there makes the value
 * NaN, and one with a single point the margin. `actual` is a class for its share of the area, or -1
 * for the overall accuracy. */
NadirEstimate nadir_estimate_share(NadirConfusion confusion, const double *shares, int actual);
/* Half the 95 % interval of a user's accuracy. */
double nadir_users_margin(NadirConfusion confusion, int row);
