/* The attribute table of the measured feature set, with the selected layer's statistics or dates.
 * Its selected row is the region that is selected on the map. It measures only while it is seen. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirAttributesPage, nadir_attributes_page, NADIR, ATTRIBUTES_PAGE, GtkBox)

GtkWidget *nadir_attributes_page_new(const NadirWorkspace *workspace);

/* The table for export, which lasts as long as the arena. It fails while the table is out of date,
 * or if its statistics could not be measured. */
const NadirResultTable *nadir_attributes_page_tabulate(GtkWidget *page, NadirArena *arena,
                                                       GError **error);
