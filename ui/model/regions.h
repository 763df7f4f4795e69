/* Changes to the project's features and pins, each of which can be undone. Positions are in the
 * selected layer's pixels, from its outer corner. Features are those of the measured set. */
#pragma once

#include "raster/features/shapes.h"
#include "ui/model/document.h"

/* Returns the measured set, or NULL. */
const NadirFeatureSet *nadir_regions_set(NadirDocument *document);
/* An empty set in the selected layer's coordinate system. */
NadirFeatures *nadir_regions_new_features(NadirDocument *document, const char *const *fields);
/* Features on the selected layer. They last as long as the arena. */
const NadirShapes *nadir_regions_place(NadirDocument *document, NadirFeatures *features,
                                       NadirArena *arena, GError **error);

/* The last region that holds a position, or has a point or a line within `tolerance` of it, or -1.
 */
int nadir_regions_find(NadirDocument *document, NadirPosition at, double tolerance);

/* Adds an empty set, and selects it. */
void nadir_regions_begin_set(NadirDocument *document);
/* A point, a line or a polygon, which becomes the last feature. It never joins training or
 * validation data, and lines stay apart from the others: a set is begun if there is none that
 * suits. */
gboolean nadir_regions_add(NadirDocument *document, const NadirPosition *vertices, int count,
                           gboolean is_line, GError **error);
void nadir_regions_remove(NadirDocument *document, guint index);
void nadir_regions_rename(NadirDocument *document, guint index, const char *name);

typedef struct {
    enum {
        NADIR_RESHAPE_MOVE,
        NADIR_RESHAPE_INSERT, /* after the vertex */
        NADIR_RESHAPE_REMOVE,
    } kind;
    int vertex;
    NadirPosition to;
} NadirReshaping;

/* Refuses what would leave an invalid polygon. */
gboolean nadir_regions_reshape(NadirDocument *document, guint index, NadirReshaping change,
                               GError **error);

/* Takes away the pins in a pixel, or if there is none sets one at its centre. */
void nadir_pins_toggle(NadirDocument *document, int x, int y);
void nadir_pins_clear(NadirDocument *document);
