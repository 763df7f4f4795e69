/* The colours of the feature sets that are coloured by a column, kept up to date on a worker.
 *
 * Signal: "changed" (). */
#pragma once

#include "figure/choropleth.h"
#include "ui/model/document.h"
#include "ui/model/model.h"

G_DECLARE_FINAL_TYPE(NadirChoropleths, nadir_choropleths, NADIR, CHOROPLETHS, GObject)

NadirChoropleths *nadir_choropleths_new(NadirDocument *document);

/* These give NULL if there is none. After an edit, the last colours stay until the next are ready,
 * unless the features themselves have changed. */
const NadirChoropleth *nadir_choropleths_get(NadirChoropleths *choropleths,
                                             const NadirFeatureSet *set);
const char *nadir_choropleths_error(NadirChoropleths *choropleths, const NadirFeatureSet *set);

gboolean nadir_choropleths_are_current(NadirChoropleths *choropleths);
