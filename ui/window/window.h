/* The main window. */
#pragma once

#include "ui/canvas/canvas.h"
#include "ui/model/settings.h"

G_DECLARE_FINAL_TYPE(NadirWindow, nadir_window, NADIR, WINDOW, AdwApplicationWindow)

/* The settings must outlive it. */
NadirWindow *nadir_window_new(GtkApplication *application, NadirEngine *engine,
                              NadirSettings *settings);

/* Opens a project, or scenes, features, a recipe or a spectral library, on a worker. `paths`, up to
 * a NULL, or `recipe` may be NULL. */
void nadir_window_open(NadirWindow *window, const char *const *paths, const char *recipe);
void nadir_window_open_simulated(NadirWindow *window, const char *recipe);
gboolean nadir_window_is_opening(NadirWindow *window);

/* From now on unsaved work outlives a crash. It offers what an earlier one left. */
void nadir_window_start_recovery(NadirWindow *window);

/* Call it when the engine has got a GPU. */
void nadir_window_follow_device(NadirWindow *window);

/* These serve the benchmark, which works the window as a user would. */
const NadirWorkspace *nadir_window_workspace(NadirWindow *window);
NadirCanvas *nadir_window_canvas(NadirWindow *window);
GtkWidget *nadir_window_pipeline_panel(NadirWindow *window);
