/* A step's insight on its card: the summary, the plot, and the list of its numbered marks. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirInsightView, nadir_insight_view, NADIR, INSIGHT_VIEW, GtkBox)

GtkWidget *nadir_insight_view_new(const NadirWorkspace *workspace, int position);
