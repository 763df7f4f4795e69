/* A step in the pipeline panel: its switch, its controls, its time, and why it failed if it did. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirStepCard, nadir_step_card, NADIR, STEP_CARD, GtkBox)

/* Makes a card for the step at a position of the frame. The last is the view, which cannot be moved
 * or removed.
 */
GtkWidget *nadir_step_card_new(const NadirWorkspace *workspace, int position);

/* Whether the card is still the right one for its position in the present frame. */
gboolean nadir_step_card_fits(GtkWidget *card);
/* Whether its step has been switched on since the last refresh. */
gboolean nadir_step_card_is_switching_on(GtkWidget *card);
void nadir_step_card_refresh(GtkWidget *card);
void nadir_step_card_show_time(GtkWidget *card);

/* Unfolds the slider of a parameter, and returns it. NULL if it has none. */
GtkWidget *nadir_step_card_reveal_slider(GtkWidget *card, int parameter);
void nadir_step_card_open(GtkWidget *card);
