/* The dialog that searches a catalogue for scenes.
 *
 * Signal: "chosen" (paths up to a NULL): the saved list of the scenes to add, and perhaps the
 * vector file of their area. */
#pragma once

#include "ui/archive/basemap.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirFindScenes, nadir_find_scenes, NADIR, FIND_SCENES, GtkBox)

/* `view` is the part of the selected layer that is on screen. Gives the dialog's content. */
NadirFindScenes *nadir_show_find_scenes(GtkWindow *parent, const NadirWorkspace *workspace,
                                        NadirRect view, NadirSettings *settings,
                                        NadirBasemap *basemap);
