/* The numbered marks of a step, which users can plot, name, leave out, add to and unmix. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirMaterialList, nadir_material_list, NADIR, MATERIAL_LIST, GtkBox)

GtkWidget *nadir_material_list_new(const NadirWorkspace *workspace, int position);
