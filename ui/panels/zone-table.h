/* Small tables of what was measured in regions. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/selection.h"

GtkWidget *nadir_zone_table_new(void);

/* The statistics of each band in the chosen region, or on a class map the area of each class. These
 * hide the table if there is nothing to show. */
void nadir_zone_table_show_chosen(GtkWidget *table, const NadirMeasurements *measurements);
/* A line for each region: its area, and the mean of one band or its largest class. */
void nadir_zone_table_show_all(GtkWidget *table, const NadirMeasurements *measurements,
                               const NadirFeatureSet *set, int band);
