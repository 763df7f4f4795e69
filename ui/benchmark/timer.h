/* The benchmark's clock. It runs the main loop until the window has answered a move, and notes the
 * loop's longest turn. A process has one, which belongs to the main thread. */
#pragma once

#include "ui/model/background-task.h"
#include "ui/window/window.h"

enum {
    NADIR_MAX_MOVES = 8
};

typedef struct {
    NadirWindow *window;
    const NadirWorkspace *workspace;
    int moves;               /* of each control, at each zoom */
    double longest_stall_ms; /* of the trials that have ended */
} NadirTimer;

/* From a move until every tile has a picture, until that is exact, and until the cards have their
 * results too. What has not happened yet is 0. */
typedef struct {
    double preview_ms, exact_ms, settled_ms;
} NadirMoveTimes;

typedef enum {
    NADIR_WAIT_FOR_PICTURE, /* which may be a preview */
    NADIR_WAIT_FOR_ALL,
} NadirWaitGoal;

typedef enum {
    NADIR_ZOOM_FIT,
    NADIR_ZOOM_ONE_TO_ONE,
    NADIR_ZOOM_COUNT
} NadirTrialZoom;

/* It also starts the clock, for the first picture. */
NadirTimer *nadir_timer_set_up(NadirWindow *window, const NadirBackgroundTask *device_search);
/* The window must be on screen. */
void nadir_timer_watch_main_loop(NadirTimer *timer);

/* Whether NADIR_BENCHMARK_ONLY is unset or lists the name. */
gboolean nadir_trial_is_wanted(const char *name);

/* A trial's stalls count from its beginning. Its end adds the longest to its result. */
void nadir_timer_begin_trial(NadirTimer *timer);
void nadir_timer_end_trial(NadirTimer *timer, JsonObject *result);
/* For what a user would do in a turn of its own. */
void nadir_timer_begin_turn(NadirTimer *timer);

void nadir_timer_start(NadirTimer *timer);
NadirMoveTimes nadir_timer_read(const NadirTimer *timer);

/* These fail if the window cannot show the picture. */
gboolean nadir_timer_wait(NadirTimer *timer, NadirWaitGoal goal, GError **error);
gboolean nadir_timer_zoom(NadirTimer *timer, NadirTrialZoom zoom, GError **error);
/* Runs the main loop until the picture has been complete for so long. */
void nadir_timer_pause(NadirTimer *timer, int milliseconds);

/* Adds the median and the 95th percentile of each kind of time, over the moves that have it. */
void nadir_add_move_times(JsonObject *result, NadirTrialZoom zoom, const NadirMoveTimes *moves,
                          int count);
