/* How the document's values are coloured and compared. None of it recomputes a pixel.
 *
 * Each choice of bands has a look of its own. Its stretch is measured once and then held, so that a
 * slider's effect can be seen. */
#pragma once

#include "display/look.h"
#include "ui/model/document.h"
#include "ui/model/model.h"

typedef struct {
    gboolean stretches_view; /* the stretch follows what is on screen */
    double opacities[NADIR_VIEW_COUNT];
    int isolated; /* the only class that is drawn, or -1 */

    gboolean swipes;
    double divider; /* across the canvas, from 0 to 1 */
    gboolean shows_original;
    gboolean hides_marks; /* of the steps: tie points and targets */
} NadirDisplayOptions;

G_DECLARE_FINAL_TYPE(NadirDisplay, nadir_display, NADIR, DISPLAY, GObject)

NadirDisplay *nadir_display_new(NadirDocument *document);

NadirDisplayOptions nadir_display_options(NadirDisplay *display);
void nadir_display_set_options(NadirDisplay *display, NadirDisplayOptions options);

/* These give NULL until the imagery has been measured, and if it is not on screen. */
const NadirLook *nadir_display_look(NadirDisplay *display);
const NadirDistribution *nadir_display_present_distributions(NadirDisplay *display);
/* A GAtomicRcBox that never changes. NULL also for a layer that is not on screen. */
NadirPaint *nadir_display_paint(NadirDisplay *display, NadirLayer layer);

void nadir_display_set_look(NadirDisplay *display, const NadirLook *look);
void nadir_display_stretch_again(NadirDisplay *display);
/* In full-resolution pixels. */
void nadir_display_set_visible(NadirDisplay *display, NadirRect area);

/* Of the classes over the imagery. */
double nadir_display_opacity(NadirDisplay *display);

/* The errand's, while the imagery waits for its stretch, and else -1. */
double nadir_display_progress(NadirDisplay *display);
/* Why the imagery could not be measured, or NULL. */
const char *nadir_display_error(NadirDisplay *display);
