/* The window's own dialogs. Each is modal, and frees itself when it closes. */
#pragma once

#include "source/formats/variables.h"
#include "ui/controls/widgets.h"
#include "ui/model/settings.h"
#include "ui/model/workspace.h"

/* Asks for a place, and activates the parent's win.centre with its pixel. */
void nadir_show_go_to(GtkWindow *parent, const NadirWorkspace *workspace);
void nadir_show_information(GtkWindow *parent, const GPtrArray *scenes);
/* The selected layer must have a scene of its own. */
void nadir_show_band_table(GtkWindow *parent, NadirDocument *document);
/* Activates the parent's win.open-location with those that are chosen. */
void nadir_show_variables(GtkWindow *parent, const char *path, const NadirVariable *variables);
/* Searches and plots the library of the step at a position, which must have one, and adds from it.
 */
void nadir_show_library(GtkWindow *parent, const NadirWorkspace *workspace, int position);
/* Renames, recolours or merges a class of the selected layer's map. */
void nadir_show_class_editor(GtkWindow *parent, NadirDocument *document, int code);
void nadir_show_preferences(GtkWindow *parent, NadirSettings *settings);
void nadir_show_about(GtkWindow *parent);
