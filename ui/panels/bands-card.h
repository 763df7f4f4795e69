/* The card of the false colour view: a preset, any three bands, or one band on a slider. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirBandsCard, nadir_bands_card, NADIR, BANDS_CARD, GtkBox)

/* It shows itself only in that view. */
GtkWidget *nadir_bands_card_new(const NadirWorkspace *workspace);
