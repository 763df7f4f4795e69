/* What the steps have to show besides pixels, kept up to date on workers. An insight stays until
 * its successor is ready. One that is costly, such as a model's cross-validation, waits until the
 * picture is done, since it would take the cores from that. */
#pragma once

#include "ui/model/document.h"
#include "ui/model/model.h"
#include "ui/model/presenter.h"

typedef struct {
    NadirStage stage; /* its notes are this step's alone, and end with the error if there was one */
    NadirInsight insight;
    const NadirImage *shown; /* the frame's result */
} NadirExplanation;

G_DECLARE_FINAL_TYPE(NadirInsights, nadir_insights, NADIR, INSIGHTS, GObject)

NadirInsights *nadir_insights_new(NadirDocument *document, NadirPresenter *presenter);

/* Returns the insight of the step at a position of the frame, or NULL. It lasts until the next
 * change. */
const NadirExplanation *nadir_insights_get(NadirInsights *insights, int position);

gboolean nadir_insights_are_pending(NadirInsights *insights);
