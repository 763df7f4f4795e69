/* A list model whose items are only their positions. They are made when a view asks for them, so a
 * list of any length takes no memory. */
#pragma once

#include <gio/gio.h>

G_DECLARE_FINAL_TYPE(NadirPositionList, nadir_position_list, NADIR, POSITION_LIST, GObject)

NadirPositionList *nadir_position_list_new(void);
/* Items are added or removed at the end. */
void nadir_position_list_resize(NadirPositionList *list, guint count);

guint nadir_position_of_item(gpointer item);
