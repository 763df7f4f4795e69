/* Chooses the column by which the measured feature set is coloured, and its classes. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirChoroplethControls, nadir_choropleth_controls, NADIR, CHOROPLETH_CONTROLS,
                     GtkBox)

GtkWidget *nadir_choropleth_controls_new(const NadirWorkspace *workspace);

/* Offers the numeric columns of the table that a query gave, or none if `attributes` is NULL. Both
 * must last until the next call. */
void nadir_choropleth_controls_offer(GtkWidget *controls, const NadirAttributes *attributes,
                                     const NadirAttributeQuery *query);
