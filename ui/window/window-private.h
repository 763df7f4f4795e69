/* The inside of the window, for the files of this folder. */
#pragma once

#include "job/job.h"
#include "ui/archive/basemap.h"
#include "ui/model/background-task.h"
#include "ui/model/warnings.h"
#include "ui/presets/welcome-jobs.h"
#include "ui/window/window.h"

/* What is to happen once the work is safe. */
typedef struct {
    void (*call)(NadirWindow *self, gpointer data);
    gpointer data;
    NadirArena *arena; /* that holds the data, or NULL */
} NadirContinuation;

typedef struct NadirRecovery NadirRecovery;
typedef struct NadirNetworkState NadirNetworkState;

struct _NadirWindow {
    AdwApplicationWindow parent;
    NadirWorkspace workspace;
    NadirSettings *settings;

    /* From the template */
    GtkWidget *open_button, *views, *pages, *stage, *overlay, *activities, *problem, *content,
        *columns, *project_name, *scene_name, *panels, *recent_list, *jobs, *rows;
    GMenu *recent_menu;

    GtkWidget *view_buttons[NADIR_VIEW_COUNT];
    GPtrArray *scene_actions;

    /* These belong to the workspace, and are made again with it. */
    GPtrArray *parts;
    NadirCanvas *canvas;
    GtkWidget *layers_panel, *results_pane, *pipeline_panel, *spectra, *time_plot, *profile,
        *attributes;

    NadirBackgroundTask *opening, *exporting, *saving, *project_io, *simulating;
    NadirContinuation continuation; /* of the project's saving */
    NadirRecovery *recovery;
    NadirNetworkState *network;
    NadirBasemap *basemap;
    GtkWidget *opening_bar, *exporting_bar, *project_io_bar, *simulating_bar;
    GPtrArray *waiting_recipe; /* for the first scene, or NULL */
    char *folder;              /* last saved to, or NULL */
    gboolean has_reported_device_failure, may_close;
};

/* Leaves the window as it was at its start, on the welcome page. */
void nadir_window_clear(NadirWindow *self);
/* Makes the states of the actions follow a new workspace. */
void nadir_window_connect_actions(NadirWindow *self);

/* These make and remove the canvas, the panes and all else that belongs to the workspace. */
void nadir_window_add_parts(NadirWindow *self);
void nadir_window_remove_parts(NadirWindow *self);
/* Opens the card of the step at a position of the frame. */
void nadir_window_reveal_step(NadirWindow *self, int position);

/* Each of these adds its background tasks and actions to a new window. */
void nadir_window_set_up_layout(NadirWindow *self);
void nadir_window_set_up_actions(NadirWindow *self);
void nadir_window_set_up_opening(NadirWindow *self);
void nadir_window_set_up_exporting(NadirWindow *self);
void nadir_window_set_up_saving(NadirWindow *self);
void nadir_window_set_up_layers(NadirWindow *self);
void nadir_window_set_up_project(NadirWindow *self);
void nadir_window_set_up_welcome(NadirWindow *self);
void nadir_window_set_up_network(NadirWindow *self);

/* Adds the hosts that a file would reach to a list of strings. It reads the file. */
void nadir_add_hosts_of(GPtrArray *hosts, const char *path);
/* The window keeps the hosts of what it has open, so that one question can name them all. */
void nadir_window_note_hosts(NadirWindow *self, const GPtrArray *hosts);
void nadir_window_forget_hosts(NadirWindow *self);
/* If the error is a lack of consent, it asks and returns TRUE. It asks for the `hosts`, to which it
 * adds the one that was refused, or with NULL for those of the window. The continuation runs if the
 * user agrees, and its arena is kept until then. */
gboolean nadir_window_ask_consent(NadirWindow *self, const GError *error, GPtrArray *hosts,
                                  NadirContinuation continuation);
/* Shows what the picture is fetching, or why it is incomplete. */
void nadir_window_follow_network(NadirWindow *self);

/* If an untouched example is open, it does that job on the scenes instead and returns TRUE. */
gboolean nadir_window_continue_job(NadirWindow *self, const GPtrArray *scenes, gboolean is_series);

/* Asks what to do with scenes beside those that are open. `recipe` is the one that the first
 * carries, or NULL. The arena holds both. */
void nadir_window_offer_scenes(NadirWindow *self, NadirArena *arena, GPtrArray *scenes,
                               GPtrArray *recipe);
/* The window must have no scene yet. */
void nadir_window_open_series(NadirWindow *self, GPtrArray *scenes);
/* The scenes of a catalogue become one new layer, with their clouds masked. The `sets` of
 * features are shown but not yet measured, which would fetch every band before the picture. With
 * `fills_area` the first scene covers all that was searched for, and gives the series its extent.
 */
void nadir_window_add_items(NadirWindow *self, const GPtrArray *scenes, const GPtrArray *sets,
                            gboolean fills_area);
/* Opens them as if they had been dropped. */
void nadir_window_add_files(NadirWindow *self, const char *const *paths);
void nadir_window_replace_scenes(NadirWindow *self, const GPtrArray *scenes,
                                 const GPtrArray *recipe);
void nadir_window_apply_recipe(NadirWindow *self, GPtrArray *recipe);
/* `sets` holds NadirFeatures that were read from files. */
void nadir_window_add_features(NadirWindow *self, const GPtrArray *sets);
void nadir_window_add_recent(NadirWindow *self, const char *const *paths);

/* `moves` is as in NadirRelocation, or NULL. */
void nadir_window_open_project(NadirWindow *self, const char *path, const char *const *moves,
                               gboolean recovers);
/* Runs the continuation once unsaved work has been saved or discarded. It takes the arena. */
void nadir_window_confirm_unsaved(NadirWindow *self, NadirContinuation continuation);
void nadir_window_show_title(NadirWindow *self);
/* The display and the canvas, as a project saves them. */
NadirViewState *nadir_window_view_state(NadirWindow *self);

/* Keeps a copy of unsaved work. Ending it removes that. */
void nadir_window_schedule_recovery_copy(NadirWindow *self);
void nadir_window_end_recovery(NadirWindow *self);
/* Makes the copy that was offered, and has been opened, this window's own. */
void nadir_window_adopt_recovery(NadirWindow *self);

/* Adds actions that need a scene: they are disabled until there is one. */
void nadir_window_add_scene_actions(NadirWindow *self, const GActionEntry *entries, int count);
GSimpleAction *nadir_window_action(NadirWindow *self, const char *name);

/* Previews a figure of the project, or of a plot unless that is NULL, and then saves it. */
void nadir_window_show_figure(NadirWindow *window, const NadirPlot *plot);

/* A dialog that offers the scene's name with an ending such as "-ndvi.tif", in the folder last
 * saved to. `extensions` are like "tif|tiff". */
GtkFileChooser *nadir_window_new_save_dialog(NadirWindow *self, const char *title,
                                             const char *ending, const char *extensions);
/* Makes the output for the path that such a dialog gave. A name without an extension gets the one
 * that was offered. Only a file that the dialog has asked about may be replaced. */
NadirOutput nadir_output_from_dialog(NadirArena *arena, NadirOutputKind kind, const char *path,
                                     GtkFileChooser *chooser);
/* Shows an error, and returns FALSE, if a step of the selected layer has failed. */
gboolean nadir_window_check_steps(NadirWindow *self);

/* Makes a job for the project and the display as they are now. The window's jobs have one output.
 */
NadirJob *nadir_window_new_job(NadirWindow *self, NadirArena *arena);
/* The work of a background task whose job is a NadirJob. */
gboolean nadir_run_job_on_worker(gpointer job, NadirRun *run, GError **error);
char *nadir_explain_job_failure(const NadirJob *job, const GError *error);
void nadir_window_show_job_result(NadirWindow *self, const NadirJob *job, const GError *error);
