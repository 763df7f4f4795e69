/* A small table of what was measured in the chosen region. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/selection.h"

GtkWidget *nadir_zone_table_new(void);

/* The statistics of each band in the chosen region, or on a class map the area of each class. It
 * hides the table if there is nothing to show. */
void nadir_zone_table_show_chosen(GtkWidget *table, const NadirMeasurements *measurements);
