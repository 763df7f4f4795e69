/* How a project is looked at. It is saved with the project, but is no part of undo. */
#pragma once

#include "display/look.h"
#include "project/views.h"

typedef struct {
    gboolean stretches_view;            /* the stretch follows what is on screen */
    gboolean shares_stretch;            /* layers that show the same bands have one look */
    double opacities[NADIR_VIEW_COUNT]; /* of classes over their imagery */
    int isolated_class; /* the only class of the selected layer that is drawn, or -1 */

    gboolean swipes;
    guint swipe_layers[2]; /* the layers left and right. Without both, it is the selected one before
                        and after its steps */
    double divider;        /* across the canvas, from 0 to 1 */
    gboolean shows_original;
    gboolean hides_marks; /* of the steps: tie points and targets */
} NadirDisplayOptions;

NadirDisplayOptions nadir_display_options_new(void);

typedef struct {
    NadirDisplayOptions options;
    GHashTable *looks; /* a layer's id → the NadirLook of what it shows, without distributions */
    NadirPosition centre; /* in the selected layer's pixels */
    double zoom;          /* 0 fits that layer */
} NadirViewState;

NadirViewState *nadir_view_state_new(void);
void nadir_view_state_free(NadirViewState *view_state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirViewState, nadir_view_state_free)
