/* How a feature set is coloured by a column of its attribute table. */
#pragma once

#include "display/colour-map.h"

enum {
    NADIR_MIN_CHOROPLETH_CLASSES = 2,
    NADIR_DEFAULT_CHOROPLETH_CLASSES = 5,
    NADIR_MAX_CHOROPLETH_CLASSES = 9,
};

/* Which statistics stand beside the features' own fields. */
typedef struct {
    guint layer;         /* that is measured; with 0 there are none */
    char *band;          /* as a step would name it; NULL for the first that is shown */
    gboolean is_by_date; /* the mean on each date of a series */
} NadirAttributeQuery;

typedef enum {
    NADIR_BREAKS_QUANTILE,
    NADIR_BREAKS_EQUAL,
} NadirBreaks;

/* Their words in files and flags, up to a NULL. */
extern const char *const nadir_breaks_words[];

typedef struct {
    char *column; /* NULL draws only the outlines */
    NadirAttributeQuery query;
    NadirBreaks breaks;
    int class_count;
    NadirColourMap map;
} NadirChoroplethStyle;

NadirChoroplethStyle nadir_choropleth_style_new(void);
NadirChoroplethStyle nadir_choropleth_style_copy(const NadirChoroplethStyle *style);
/* Copies the texts. A NULL `column` takes the colours away, and needs no query. */
void nadir_choropleth_style_set_column(NadirChoroplethStyle *style, const char *column,
                                       const NadirAttributeQuery *query);
gboolean nadir_choropleth_style_equal(const NadirChoroplethStyle *a, const NadirChoroplethStyle *b);
