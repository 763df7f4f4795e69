/* The pipeline as a column of cards, with the view last. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirPipelinePanel, nadir_pipeline_panel, NADIR, PIPELINE_PANEL, AdwBin)

GtkWidget *nadir_pipeline_panel_new(const NadirWorkspace *workspace);

/* The slider of a parameter on the first card of a module, or NULL. */
GtkWidget *nadir_pipeline_panel_find_slider(GtkWidget *panel, const char *module,
                                            const char *parameter);

/* Opens the card of a step, and scrolls to it. */
void nadir_pipeline_panel_reveal(GtkWidget *panel, int position);
