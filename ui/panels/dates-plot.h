/* The plot of an attribute table by date. */
#pragma once

#include "pipeline/insight.h"
#include "project/attributes.h"

/* A few features have a curve each. Of more, it shows the `chosen` one, unless that is -1, and the
 * mean of all. `name_field` names them. The plot lives in the arena, and has no curves if the table
 * has no dates. */
NadirPlot nadir_plot_dates(NadirArena *arena, const NadirAttributes *attributes, int name_field,
                           int chosen);
