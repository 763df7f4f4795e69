/* A bar that shows a background task's progress while it runs, with a button that cancels it. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/background-task.h"

G_DECLARE_FINAL_TYPE(NadirActivity, nadir_activity, NADIR, ACTIVITY, GtkBox)

/* The background task must live as long as the bar is in a window. */
GtkWidget *nadir_activity_new(NadirBackgroundTask *task);

/* Call it after starting a job. The bar hides itself when the task is idle. */
void nadir_activity_begin(GtkWidget *activity, const char *text);

/* How much has been fetched since nadir_transfer_count_received gave that count, and what is left.
 */
char *nadir_describe_fetching(gint64 received_before);
