/* The controls of a figure. Each edit changes the figure options of the document's project, so it
 * can be undone. */
#pragma once

#include "figure/page.h"
#include "ui/controls/widgets.h"
#include "ui/model/document.h"

G_DECLARE_FINAL_TYPE(NadirFigureForm, nadir_figure_form, NADIR, FIGURE_FORM, GtkBox)

/* `view` is what the canvas shows of the selected layer. The view state must outlast the form. */
GtkWidget *nadir_figure_form_new(NadirDocument *document, NadirFigureKind kind,
                                 const NadirViewState *view_state, NadirRect view);

/* Shows what only a composed page knows: its extent and the entries of its legend. */
void nadir_figure_form_show_page(GtkWidget *form, const NadirPage *page);
