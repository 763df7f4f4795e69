/* Features on a grid, and their pixels. As in GDAL, a pixel belongs to a polygon if its centre
 * does, and to a point that falls in it. */
#pragma once

#include "engine/gather.h"
#include "features/features.h"

typedef struct {
    const NadirPosition *vertices; /* in pixels from the grid's outer corner */
    int vertex_count;              /* 0 if the grid's system cannot show it */
    const NadirRing *rings;
    int ring_count;
    NadirRect bounds; /* of its pixels, within the grid; it may be empty */
    guint64 key;
} NadirShape;

typedef struct {
    int width, height;
    guint64 grid_key, key;
    NadirRect bounds; /* of them all */
    int count;
    NadirShape at[];
} NadirShapes;

/* One for each feature. They last as long as the arena. The set remembers its last few grids. */
const NadirShapes *nadir_features_place(NadirFeatures *features, NadirArena *arena,
                                        const NadirGrid *grid, GError **error);
/* The same, and fails unless some lie on the grid. */
const NadirShapes *nadir_features_place_within(NadirFeatures *features, NadirArena *arena,
                                               const NadirGrid *grid, GError **error);

/* From a grid's pixels to the system of a set, in place. */
gboolean nadir_features_take_positions(const NadirFeatures *features, const NadirGrid *grid,
                                       NadirPosition *positions, int count, GError **error);

/* Appends the NadirRunOfPixels that a shape has within `area`, from the top down, and gives the
 * number of their pixels. */
gint64 nadir_shape_list_runs(const NadirShape *shape, NadirRect area, GArray *runs);
/* Whether it would have pixels past the edges of its grid. */
gboolean nadir_shape_is_cut(const NadirShape *shape, const NadirShapes *shapes);
gboolean nadir_shape_holds(const NadirShape *shape, NadirPosition position);
/* The vertex that follows one in its ring. A point follows itself. */
int nadir_shape_next_vertex(const NadirShape *shape, int vertex);

/* Bytes that are 1 in a shape and 0 elsewhere. An `index` of -1 takes all the shapes. */
NadirSignal nadir_shapes_signal(NadirArena *arena, const NadirShapes *shapes, int index);
