/* The attribute table of a feature set: a row for each feature, with its own fields and the
 * statistics of one band of a layer, or that band's mean on each date. It lives in its arena, and
 * any thread may read it. */
#pragma once

#include "project/frame.h"
#include "raster/features/result-table.h"

typedef struct {
    const char *name;  /* in files, projects and flags */
    const char *title; /* for people */
    NadirCellType type;
    const NadirBand *band; /* whose unit its values have, or NULL */
    double day; /* if it holds the means of one date: from 1970, or the scene's number; else NaN */
    const char *period; /* the dates that it sums up, or NULL */

    /* Private: those that are not the features' own fields have one of these */
    double *numbers;
    const char **texts;
} NadirAttributeColumn;

typedef struct {
    const NadirResultTable *table; /* for export */
    const NadirAttributeColumn *columns;
    int column_count;
    int field_count; /* the first columns are the features' own */
    guint row_count;
    gboolean has_dates;     /* it is by date, and its scenes have dates */
    const GPtrArray *notes; /* warnings about the statistics */

} NadirAttributes;

/* It measures exact pixels, so it belongs on a worker. */
const NadirAttributes *nadir_attributes_measure(NadirArena *arena, NadirProject *project,
                                                NadirFeatures *features,
                                                const NadirAttributeQuery *query, NadirRun *run,
                                                GError **error);

NadirCell nadir_attributes_cell(const NadirAttributes *attributes, guint row, int column);
/* NaN for a cell that is empty or holds text. */
double nadir_attributes_number(const NadirAttributes *attributes, guint row, int column);

/* An index, or -1. */
int nadir_attributes_find_column(const NadirAttributes *attributes, const char *name);

static inline gboolean nadir_attribute_is_numeric(const NadirAttributeColumn *column)
{
    return column->type != NADIR_CELL_TEXT;
}

/* The rows in the order of a column, in the arena. Empty cells come last in either direction. */
const guint *nadir_attributes_sort(const NadirAttributes *attributes, NadirArena *arena, int column,
                                   gboolean is_descending);

/* The image whose bands a query can name, or NULL if it is by date and the frame is no series. */
const NadirImage *nadir_attributes_source(const NadirFrame *frame, gboolean is_by_date);
/* The band of that image that a query means, or -1 with an error. */
int nadir_attributes_find_band(const NadirFrame *frame, const NadirImage *source,
                               const NadirAttributeQuery *query, GError **error);
/* It changes whenever the statistics of a frame would. */
guint64 nadir_attributes_key(const NadirFrame *frame, const NadirAttributeQuery *query);
