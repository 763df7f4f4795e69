/* The inside of the window, for the files of this folder. */
#pragma once

#include "ui/model/errand.h"
#include "ui/window/window.h"

struct _NadirWindow {
    AdwApplicationWindow parent;
    NadirWorkspace workspace;
    NadirSettings *settings;

    /* From the template */
    GtkWidget *open_button, *views, *pages, *stage, *overlay, *activities, *problem, *content,
        *scene_name, *panels, *recent_list;
    GMenu *recent_menu;

    GtkWidget *view_buttons[NADIR_VIEW_COUNT];
    NadirCanvas *canvas;
    GtkWidget *pipeline_panel, *legend, *spectra;

    NadirErrand *opening, *exporting, *saving;
    GtkWidget *opening_bar, *exporting_bar;
    GPtrArray *waiting_recipe; /* for the first scene, or NULL */
    char *folder;              /* last saved to, or NULL */
    gboolean has_told_of_device, may_close, closes_when_saved;
};

/* Each of these adds its errands and actions to a new window. */
void nadir_window_set_up_actions(NadirWindow *self);
void nadir_window_set_up_opening(NadirWindow *self);
void nadir_window_set_up_exporting(NadirWindow *self);
void nadir_window_set_up_saving(NadirWindow *self);

/* Adds actions that need a scene: they are disabled until there is one. */
void nadir_window_add_scene_actions(NadirWindow *self, const GActionEntry *entries, int count);
GSimpleAction *nadir_window_action(NadirWindow *self, const char *name);

/* A dialog that offers the scene's name with an ending such as "-ndvi.tif", in the folder last
 * saved to. */
GtkFileChooser *nadir_window_new_save_dialog(NadirWindow *self, const char *title,
                                             const char *ending);
/* For a worker: fails if `path` is a file that the plan reads. */
gboolean nadir_check_target(const NadirPlan *plan, const char *path, GError **error);
void nadir_window_tell_written(NadirWindow *self, const char *path, const GError *error);
