/* How the layers' values are coloured and compared. None of it recomputes a pixel.
 *
 * Each choice of bands has its own look: a stretch, a gamma and a colour map. Its stretch is
 * measured once and then held, so that a slider's effect can be seen. */
#pragma once

#include "project/view-state.h"
#include "ui/model/document.h"
#include "ui/model/model.h"

G_DECLARE_FINAL_TYPE(NadirDisplay, nadir_display, NADIR, DISPLAY, GObject)

NadirDisplay *nadir_display_new(NadirDocument *document);

NadirDisplayOptions nadir_display_options(NadirDisplay *display);
void nadir_display_set_options(NadirDisplay *display, NadirDisplayOptions options);

/* The options and the looks. Restore them just before their project is opened. */
NadirViewState *nadir_display_save(NadirDisplay *display);
void nadir_display_restore(NadirDisplay *display, const NadirViewState *view_state);

/* The colours of one layer. A paint is a GAtomicRcBox that never changes. It is NULL for a render
 * pass that is not on screen, and for imagery until that has been measured. */
typedef struct {
    guint layer;
    gboolean is_drawn;
    NadirPaint *paints[NADIR_RENDER_PASS_COUNT];
    double class_opacity; /* over the imagery */

    /* Private */
    guint64 look_key; /* the key of the imagery's look; 0 while none is on screen */
    char *error;
} NadirColouring;

/* Returns the colourings of the selected layer and of those that are drawn, from the bottom up.
 * They last until the next change. */
const GArray *nadir_display_colourings(NadirDisplay *display);
const NadirColouring *nadir_display_colouring(NadirDisplay *display, guint layer);

/* Whether the swipe is on, and between two layers. */
gboolean nadir_display_swipes_layers(NadirDisplay *display);

/* The rest is of the selected layer. These return NULL until its imagery has been measured, and if
 * it is not on screen. */
const NadirLook *nadir_display_look(NadirDisplay *display);
const NadirDistribution *nadir_display_current_distributions(NadirDisplay *display);
NadirPaint *nadir_display_paint(NadirDisplay *display, NadirRenderPass render_pass);

void nadir_display_set_look(NadirDisplay *display, const NadirLook *look);
void nadir_display_stretch_again(NadirDisplay *display);
/* The area is in full-resolution pixels. */
void nadir_display_set_visible(NadirDisplay *display, NadirRect area);

/* Returns the opacity of the classes over the imagery. */
double nadir_display_opacity(NadirDisplay *display);

/* The progress of the sampling while any imagery waits for its stretch, and else -1. */
double nadir_display_progress(NadirDisplay *display);
/* Why some imagery could not be measured, or NULL. */
const char *nadir_display_error(NadirDisplay *display);
