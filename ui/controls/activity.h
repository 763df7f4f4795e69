/* A bar that shows an errand's progress while it runs, with a button that cancels it. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/background-task.h"

G_DECLARE_FINAL_TYPE(NadirActivity, nadir_activity, NADIR, ACTIVITY, GtkBox)

/* The errand must live as long as the bar is in a window. */
GtkWidget *nadir_activity_new(NadirErrand *errand);

/* Call it after starting a job. The bar hides itself when the errand rests. */
void nadir_activity_begin(GtkWidget *activity, const char *text);
