/* Features on a grid, and their pixels. As in GDAL, a pixel belongs to a polygon if its centre
 * does, and to a point that falls in it. A line has bounds, but no pixels. */
#pragma once

#include "engine/gather.h"
#include "raster/features/features.h"

typedef struct {
    const NadirPosition *vertices; /* in pixels from the grid's outer corner */
    int vertex_count;              /* 0 if the grid's system cannot show it */
    const NadirRing *rings;
    int ring_count;
    gboolean is_line;
    const NadirPosition *corners; /* the feature's own vertices, without those of densified edges */
    NadirRect bounds;             /* of its pixels, within the grid; it may be empty */
    guint64 key;
} NadirShape;

typedef struct {
    NadirArena *arena; /* that holds them */
    int width, height;
    double wrap_width; /* on a grid that goes round the earth, the pixels in one turn; else 0 */
    guint64 grid_key, key;
    NadirRect bounds; /* of them all */
    int count;
    NadirShape at[];
} NadirShapes;

/* The definition of the system that features are in when they are put on a grid, or NULL. */
const char *nadir_features_crs_on(const NadirFeatures *features, const NadirGrid *grid);

/* One for each feature. They last as long as the arena. The set remembers its last few grids. */
const NadirShapes *nadir_features_place(NadirFeatures *features, NadirArena *arena,
                                        const NadirGrid *grid, GError **error);
/* The same, and fails unless some lie on the grid. */
const NadirShapes *nadir_features_place_within(NadirFeatures *features, NadirArena *arena,
                                               const NadirGrid *grid, GError **error);

/* Sets the error for features that miss the grid, and returns FALSE. */
gboolean nadir_shapes_fail_outside(GError **error);

void nadir_shapes_unref(NadirShapes *shapes);

/* A new feature in the system of a set, from one in a grid's pixels. */
NadirFeature *nadir_features_convert_from_pixels(const NadirFeatures *features,
                                                 const NadirGrid *grid,
                                                 const NadirFeature *in_pixels, GError **error);

/* The rectangle of its pixels within `area`. */
NadirRect nadir_shape_find_bounds(const NadirShape *shape, NadirRect area);

/* Appends the NadirRunOfPixels that a shape has within `area`, from the top down, and gives the
 * number of their pixels. */
gint64 nadir_shape_list_runs(const NadirShape *shape, NadirRect area, GArray *runs);
/* Whether it would have pixels past the edges of its grid. */
gboolean nadir_shape_is_cut(const NadirShape *shape, const NadirShapes *shapes);
gboolean nadir_shape_contains(const NadirShape *shape, NadirPosition position);
/* A roomy place inside a polygon, or on a line, and within `view`. FALSE if there is none. */
gboolean nadir_shape_find_label_position(const NadirShape *shape, NadirBox view,
                                         NadirPosition *position);

/* Bytes that are 1 in a shape and 0 elsewhere. An `index` of -1 takes all the shapes. */
NadirSignal nadir_shapes_signal(NadirArena *arena, const NadirShapes *shapes, int index);
/* The opposite, for all of them. */
NadirSignal nadir_shapes_outside_signal(NadirArena *arena, const NadirShapes *shapes);
