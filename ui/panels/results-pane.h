/* The pane under the canvas, with a page for each kind of result that needs width.
 *
 * A page is any widget. It has a tab while it is visible, so it hides itself when it has nothing to
 * show. It should fit a height of 200 and a width of 620, and scroll beyond that. Add it in
 * ui/window/layout.c. Any widget brings it to the front by the action win.show-result::NAME. */
#pragma once

#include "ui/controls/widgets.h"

G_DECLARE_FINAL_TYPE(NadirResultsPane, nadir_results_pane, NADIR, RESULTS_PANE, GtkBox)

/* It starts closed, which is to say not visible. */
GtkWidget *nadir_results_pane_new(void);

/* Returns the page. */
GtkWidget *nadir_results_pane_add(GtkWidget *pane, GtkWidget *page, const char *name,
                                  const char *title);

/* Opens the pane on a page, as soon as that is visible. A pane that was opened for a page closes
 * when that page hides, unless another has been in front since. */
void nadir_results_pane_show(GtkWidget *pane, const char *name);

gboolean nadir_results_pane_is_showing(GtkWidget *pane, const char *name);
