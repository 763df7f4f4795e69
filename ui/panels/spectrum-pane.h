/* The plot under the canvas: pinned spectra, and that of the pixel, region or target in focus. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirSpectrumPane, nadir_spectrum_pane, NADIR, SPECTRUM_PANE, GtkBox)

/* It shows itself only while there is something to plot. */
GtkWidget *nadir_spectrum_pane_new(const NadirWorkspace *workspace);

/* The spectra on the plot, with every band, as a table that Nadir reads as a library. */
const NadirResultTable *nadir_spectrum_pane_tabulate(GtkWidget *pane, NadirArena *arena);
