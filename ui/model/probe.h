/* Reads the exact values of single pixels on a worker. */
#pragma once

#include "ui/model/background-task.h"
#include "ui/model/selection.h"

/* The job that such a task runs, and hands to its `done`. */
typedef struct {
    NadirArena *arena;
    const NadirImage *image, *classes;
    const NadirPixel *pixels;
    int pixel_count;

    float *values; /* every band of the first pixel, then of the next; NULL if that failed */
    float code;    /* of the first pixel in `classes` */
} NadirProbe;

NadirBackgroundTask *nadir_probe_task_new(gpointer owner, NadirDocument *document,
                                          NadirBackgroundDone done);

/* The images are the frame's. `classes` may be NULL. */
void nadir_probe_start(NadirBackgroundTask *task, const NadirFrame *frame, const NadirImage *image,
                       const NadirImage *classes, const NadirPixel *pixels, int pixel_count);
