/* A choice among the breaks of one place, with the clear pictures before and after the chosen one.
 * A click on a picture shows its date on the map. */
#pragma once

#include "methods/time/series.h"
#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirBreakPictures, nadir_break_pictures, NADIR, BREAK_PICTURES, GtkBox)

/* All of it lives in `arena`. */
typedef struct {
    NadirArena *arena;
    const NadirSeries *series; /* with a model */
    NadirSeriesFit fit;
    const double *values; /* of one band, on each of the model's dates */
    NadirRect place;
} NadirPlaceBreaks;

GtkWidget *nadir_break_pictures_new(const NadirWorkspace *workspace);
/* It hides itself if there is no break. */
void nadir_break_pictures_show(GtkWidget *pictures, NadirPlaceBreaks breaks);
