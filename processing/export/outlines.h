/* Traces the outlines of a class map's patches, row by row. A patch is a set of pixels of one code
 * that touch along their sides. Only patches that the next row may still extend are in memory. */
#pragma once

#include "raster/features/features.h"
#include "raster/ground.h"

typedef struct {
    int code;
    double km2;
    NadirFeature *polygon; /* valid by the OGC's rules; in pixels from the grid's outer corner */
} NadirOutline;

/* The outline is borrowed, and its polygon may be changed. */
typedef void (*NadirOutlineFunc)(const NadirOutline *outline, gpointer data);

typedef struct NadirTracer NadirTracer;

/* Pixels with the code `fill` belong to no patch; it is -1 if all do. */
NadirTracer *nadir_tracer_new(NadirRect area, int fill, const NadirGround *ground,
                              NadirOutlineFunc take, gpointer data);
void nadir_tracer_free(NadirTracer *tracer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirTracer, nadir_tracer_free)

/* Takes the area's next row, and hands over the patches that are complete. After the last row, that
 * is all of them. */
void nadir_tracer_add_row(NadirTracer *tracer, const guint8 *codes);
