/* The dates of the selected layer, if it is a series. They are chosen by the values of its step, so
 * what is on screen is what is exported, and can be undone. */
#pragma once

#include "methods/time/series.h"
#include "ui/model/document.h"

/* The position of the step that takes the series, or -1. */
int nadir_timeline_position(const NadirFrame *frame);
/* Returns NULL if the layer is no series, or if it has failed. */
const NadirSeries *nadir_timeline_series(const NadirFrame *frame);
/* The index of the date that is shown alone, or -1. */
int nadir_timeline_shown(const NadirFrame *frame);

/* These refuse what would leave no date. An `index` of -1 shows all together. */
void nadir_timeline_show(NadirDocument *document, int index, guint drag);
gboolean nadir_timeline_toggle_date(NadirDocument *document, int index);
gboolean nadir_timeline_set_range(NadirDocument *document, int first, int last, guint drag);
gboolean nadir_timeline_choose_months(NadirDocument *document, const char *months);

/* Each date, in the frame's arena, after the index or the like that follows the series. */
const NadirImage **nadir_timeline_images(const NadirFrame *frame);
