/* Random points in each class of a map, and what their true classes say of the whole of it, after
 * Olofsson and others 2014. */
#pragma once

#include "engine/engine.h"
#include "learning/confusion.h"

typedef struct {
    int x, y, code;
} NadirStratifiedPoint;

/* About `count` different pixels, in random order. Half are shared evenly among the classes, so
 * that rare ones are judged too, and half by their sizes. */
GArray *nadir_draw_stratified(NadirRun *run, NadirSignal codes, int count, int seed,
                              GError **error);

/* With half the width of its 95 % interval. */
typedef struct {
    double value, margin;
} NadirEstimate;

/* `shares` are those of the mapped area, for each row. A class with no point there makes the value
 * NaN, and one with a single point the margin. `actual` is a class for its share of the area, or -1
 * for the overall accuracy. */
NadirEstimate nadir_estimate_share(NadirConfusion confusion, const double *shares, int actual);
