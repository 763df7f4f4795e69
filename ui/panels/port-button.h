/* Chooses what goes into a parameter that names a file: a file, or for a port a layer or a feature
 * set of the project.
 *
 * Signals: "chosen" (NadirValue *value), with NULL for none, and "failed" (const char *cause). */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/document.h"

G_DECLARE_FINAL_TYPE(NadirPortButton, nadir_port_button, NADIR, PORT_BUTTON, GtkBox)

GtkWidget *nadir_port_button_new(NadirDocument *document, const NadirParameter *parameter);
/* `value` may be NULL. */
void nadir_port_button_show(GtkWidget *button, const NadirValue *value);
