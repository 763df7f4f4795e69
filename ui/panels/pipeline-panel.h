/* The pipeline as a column of cards, with the view last. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirPipelinePanel, nadir_pipeline_panel, NADIR, PIPELINE_PANEL, AdwBin)

GtkWidget *nadir_pipeline_panel_new(const NadirWorkspace *workspace);

/* Unfolds the slider of a parameter of the step at a position, and returns it. NULL if it has none.
 */
GtkWidget *nadir_pipeline_panel_reveal_slider(GtkWidget *panel, int position, int parameter);

/* Opens the card of a step, and scrolls to it. */
void nadir_pipeline_panel_reveal(GtkWidget *panel, int position);
