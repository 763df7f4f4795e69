/* A list that narrows as users type. Enter takes the first item.
 *
 * Signal: "chosen" (int), with the item's place in the order of adding. */
#pragma once

#include "ui/controls/widgets.h"

G_DECLARE_FINAL_TYPE(NadirFinder, nadir_finder, NADIR, FINDER, GtkBox)

GtkWidget *nadir_finder_new(const char *name, int height);
/* `group` is a heading, and `help` a tooltip that is searched too. Both may be NULL. Add all before
 * it is shown. */
void nadir_finder_add(GtkWidget *finder, const char *title, const char *group, const char *help);
