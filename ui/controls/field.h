/* A one-line text field that reports when the user has finished with it: on Enter, or on leaving
 * it after a change.
 *
 * Signals: "entered" (), and "typed" () at each change by the user. */
#pragma once

#include "ui/controls/widgets.h"

G_DECLARE_FINAL_TYPE(NadirField, nadir_field, NADIR, FIELD, AdwBin)

/* A `width` in characters makes it a number field; with 0 it fills its row. */
GtkWidget *nadir_field_new(const char *name, int width);
/* Shown while the field is empty. It may be NULL. */
void nadir_field_hint(GtkWidget *field, const char *hint);
const char *nadir_field_text(GtkWidget *field);

/* Shows the model's text, unless the user is in the middle of typing. */
void nadir_field_show(GtkWidget *field, const char *text);
/* Keeps the user's text and marks it as wrong, until it is changed. */
void nadir_field_mark_invalid(GtkWidget *field);
