/* The dates of a series under the canvas, each as tall as it is clear. Its upper part scrubs, and
 * its lower part limits the dates that count. It is visible while the selected layer is a series.
 */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirTimeBar, nadir_time_bar, NADIR, TIME_BAR, GtkBox)

GtkWidget *nadir_time_bar_new(const NadirWorkspace *workspace);
