/* An attribute table that scrolls. Only the rows in view have widgets, and they read their cells
 * from the table. The view does not sort: it says which order the user wants.
 *
 * Signals: "sorted" (), and "chosen" (guint row) when the user selects a row. */
#pragma once

#include "project/attributes.h"
#include "ui/controls/widgets.h"

enum {
    NADIR_MAX_SHOWN_COLUMNS = 40
};

G_DECLARE_FINAL_TYPE(NadirAttributeView, nadir_attribute_view, NADIR, ATTRIBUTE_VIEW, AdwBin)

GtkWidget *nadir_attribute_view_new(void);

/* `order` lists the rows from the top, or is NULL for their own order. Both must last until the
 * next call. A NULL `attributes` empties the view. */
void nadir_attribute_view_show(GtkWidget *view, const NadirAttributes *attributes,
                               const guint *order);
/* Selects a row, or none if it is -1. */
void nadir_attribute_view_select(GtkWidget *view, int row, gboolean scrolls);

/* The name of the column to sort by, or NULL. */
const char *nadir_attribute_view_sorting(GtkWidget *view, gboolean *is_descending);
