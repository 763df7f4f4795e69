/* A flat button with an icon before its title, for an action that is not a panel's main one. */
#pragma once

#include "ui/controls/widgets.h"

GtkWidget *nadir_pack_action(gpointer box, const char *icon, const char *title);
