/* After a layout, GTK makes up a motion from the pointer's state at that instant. If the button's
 * release is still on its way, that motion cancels the press, and about one click in a hundred is
 * lost on a busy machine. */
#pragma once

#include <gtk/gtk.h>

/* Drops such motions while a button is down, for every widget of the window. */
void nadir_filter_synthetic_motion(GtkWindow *window);
