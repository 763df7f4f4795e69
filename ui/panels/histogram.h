/* The histogram of one channel, with the limits of its stretch to drag or type. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirHistogram, nadir_histogram, NADIR, HISTOGRAM, GtkBox)

/* It shows itself only while the imagery has that channel. */
GtkWidget *nadir_histogram_new(const NadirWorkspace *workspace, int channel);
