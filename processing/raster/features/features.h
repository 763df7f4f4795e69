/* Polygons, lines and points with attributes. Features and sets of them are immutable and
 * reference-counted: an edit makes a new set that shares the features that it leaves alone. */
#pragma once

#include "raster/grid.h"

enum {
    NADIR_MAX_FEATURES = 1000000,
    NADIR_MAX_VERTICES = 30000000, /* in a set */
};

/* A ring of a polygon, or a part of a line. */
typedef struct {
    int end;          /* one past its last vertex; a ring does not repeat its first vertex */
    gboolean is_hole; /* it lies in the last outer ring before it */
} NadirRing;

typedef struct {
    NadirPosition *vertices;
    int vertex_count;
    NadirRing *rings; /* none for points */
    int ring_count;
    gboolean is_line; /* its `rings` are open paths of at least two vertices */
    char **values;    /* one for each field of its set; empty where there is none */
    guint64 key;
} NadirFeature;

/* Copies all that `like` points to. */
NadirFeature *nadir_feature_new(const NadirFeature *like);
NadirFeature *nadir_feature_ref(NadirFeature *feature);
void nadir_feature_unref(NadirFeature *feature);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirFeature, nadir_feature_unref)

static inline gboolean nadir_feature_is_polygon(const NadirFeature *feature)
{
    return feature->ring_count > 0 && !feature->is_line;
}

/* The vertex that follows one in its ring. A point follows itself, and so does a line's end. */
int nadir_feature_next_vertex(const NadirFeature *feature, int vertex);

typedef struct {
    NadirPosition low, high;
} NadirBox;

/* Without positions, `low` is infinite and `high` is minus that. */
NadirBox nadir_box_around(const NadirPosition *positions, int count);
gboolean nadir_boxes_overlap(NadirBox a, NadirBox b);

/* What a file declares a field to be. Its values are kept as text all the same. */
typedef enum {
    NADIR_FIELD_UNTYPED, /* its values decide */
    NADIR_FIELD_TEXT,
    NADIR_FIELD_BOOLEAN, /* 0 or 1 */
    NADIR_FIELD_INTEGER,
    NADIR_FIELD_INTEGER64,
    NADIR_FIELD_REAL,
    NADIR_FIELD_DATE,
    NADIR_FIELD_TIME,
    NADIR_FIELD_DATE_TIME,
    NADIR_FIELD_TYPE_COUNT
} NadirFieldType;

typedef struct NadirFeatures {
    char *crs;                /* a CRS definition; NULL for the map of a scene that has none */
    gboolean takes_scene_crs; /* without a `crs`: it is in that of whichever grid it is put on */
    char **fields;
    NadirFieldType *field_types;
    GPtrArray *items; /* of NadirFeature; fill it before the set is shared */
    char *path;       /* of the file that it equals, or NULL */

    GPtrArray *notes; /* warnings about what had to be assumed in reading that file */

    /* Private */
    GMutex lock;
    GQueue placements; /* of NadirShapes, the latest first */
} NadirFeatures;

NadirFeatures *nadir_features_new(const char *crs, const char *const *fields);
/* To be changed, so it has no path and no notes. */
NadirFeatures *nadir_features_copy(const NadirFeatures *features);
NadirFeatures *nadir_features_ref(NadirFeatures *features);
void nadir_features_unref(NadirFeatures *features);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirFeatures, nadir_features_unref)

static inline NadirFeature *nadir_features_at(const NadirFeatures *features, guint index)
{
    return features->items->pdata[index];
}

/* These change a set that is not shared yet. The first gives the field's index, and adds
 * the field if need be. */
int nadir_features_ensure_field(NadirFeatures *features, const char *name);
void nadir_features_set_value(NadirFeatures *features, guint index, int field, const char *value);

/* An index, or -1 with an error that lists the fields. */
int nadir_features_find_field(const NadirFeatures *features, const char *name, GError **error);
/* The field that is called like a name, or -1. */
int nadir_features_name_field(const NadirFeatures *features);
/* The value of a field, or without one the feature's number from 1. */
char *nadir_features_name(const NadirFeatures *features, guint index, int field);
