#include "project/choropleth-style.h"

const char *const nadir_breaks_words[] = {"quantile", "equal", NULL};

NadirChoroplethStyle nadir_choropleth_style_new(void)
{
    return (NadirChoroplethStyle){.class_count = NADIR_DEFAULT_CHOROPLETH_CLASSES,
                                  .map = NADIR_MAP_INDIGO_YELLOW};
}

NadirChoroplethStyle nadir_choropleth_style_copy(const NadirChoroplethStyle *style)
{
    NadirChoroplethStyle copy = *style;
    copy.column = g_strdup(style->column);
    copy.query.band = g_strdup(style->query.band);
    return copy;
}

void nadir_choropleth_style_set_column(NadirChoroplethStyle *style, const char *column,
                                       const NadirAttributeQuery *query)
{
    g_autofree char *old_column = style->column;
    g_autofree char *old_band = style->query.band;
    style->column = g_strdup(column);
    style->query = column != NULL ? *query : (NadirAttributeQuery){0};
    style->query.band = g_strdup(style->query.band);
}

gboolean nadir_choropleth_style_equal(const NadirChoroplethStyle *a, const NadirChoroplethStyle *b)
{
    return g_strcmp0(a->column, b->column) == 0 && a->query.layer == b->query.layer &&
           g_strcmp0(a->query.band, b->query.band) == 0 &&
           a->query.is_by_date == b->query.is_by_date && a->breaks == b->breaks &&
           a->class_count == b->class_count && a->map == b->map;
}
