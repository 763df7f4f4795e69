/* The desktop's dialogs for choosing files. */
#pragma once

#include "ui/controls/widgets.h"

/* `paths` has at least one item, up to a NULL. */
typedef void (*NadirFilesChosen)(gpointer owner, const char *const *paths, GtkFileChooser *chooser);

/* Set the chooser up, and then pass it to nadir_file_dialog_show. */
GtkFileChooser *nadir_file_dialog_new(gpointer widget, const char *title,
                                      GtkFileChooserAction action);
/* `suffixes` has spaces between them. A filter for all files follows. */
void nadir_file_dialog_filter(GtkFileChooser *chooser, const char *name, const char *suffixes);
/* Takes the chooser. `chosen` is not called if the user cancels, or if the widget is gone. */
void nadir_file_dialog_show(GtkFileChooser *chooser, NadirFilesChosen chosen, gpointer widget);
