/* The classes that a field gives to features. */
#pragma once

#include "raster/band.h"
#include "raster/features/shapes.h"

/* The field that may hold a feature's colour, such as #d9503f. */
#define NADIR_COLOUR_FIELD "colour"

typedef struct {
    NadirLegend legend;
    int *places; /* of each feature in the legend; -1 if its label is empty */
    int unlabelled;
    const NadirShapes *shapes; /* for the caller to fill in */
} NadirLabels;

/* If all labels are whole numbers from 1 to 254 they are the codes. Others are numbered in sorted
 * order. Spaces around a label do not count. */
NadirLabels *nadir_labels_new(NadirArena *arena, const NadirFeatures *features, int field,
                              GError **error);

/* The field of that name, or for NULL the one that is called like a class or a name. Else -1. */
int nadir_labels_find_field(const NadirFeatures *features, const char *name, GError **error);

/* The code that a label is, or -1. */
int nadir_label_code(const char *label);
/* FALSE if the feature has no colour in that field, which may be -1. */
gboolean nadir_feature_colour(const NadirFeature *feature, int field, guint32 *rgb);

/* Labelled pixels along a row. */
typedef struct {
    NadirRunOfPixels pixels;
    int feature;
} NadirLabelledRun;

/* Each labelled pixel once, from the top down. Those that have two different labels are only
 * counted. */
GArray *nadir_labels_list_runs(const NadirLabels *labels, gint64 *disputed);
void nadir_note_label_conflicts(GPtrArray *notes, gint64 disputed);
