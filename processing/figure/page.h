/* A figure for a paper: maps of a project's layers, or a plot. Composing it computes the exact
 * pixels, so it belongs on a worker. The page lives in its arena. */
#pragma once

#include "base/staged-file.h"
#include "project/frame.h"
#include "project/view-state.h"

#include <cairo.h>

enum {
    NADIR_MAX_MAPS = 9,
    NADIR_DEFAULT_WIDTH_MM = 170,
    NADIR_MIN_WIDTH_MM = 50,
    NADIR_MAX_WIDTH_MM = 1200,
    NADIR_DEFAULT_DPI = 300,
    NADIR_MIN_DPI = 30,
    NADIR_MAX_DPI = 2400,
};

typedef struct {
    double width_mm;
    int dpi;
    const char *title;  /* or NULL */
    const char *credit; /* NULL for that of the data's sensors */

    const NadirPlot *plot; /* instead of all that follows */

    NadirProject *project;
    const NadirViewState *view_state; /* or NULL */
    /* The layers that stand side by side. Without any, there is one map of those that are visible.
     */
    guint layers[NADIR_MAX_MAPS];
    int layer_count;
    NadirRect area; /* in the selected layer's pixels; empty for all of it */
    gboolean hides_features;
} NadirPageRequest;

typedef struct NadirPage NadirPage;

/* Sets the layers to the halves of the view state's swipe, if it has one, and the change between
 * them.
 */
void nadir_page_follow_swipe(NadirPageRequest *request);

/* The request must last as long as the arena. */
const NadirPage *nadir_page_compose(NadirArena *arena, const NadirPageRequest *request,
                                    NadirRun *run, GError **error);
/* The warnings of its layers. */
const GPtrArray *nadir_page_notes(const NadirPage *page);

/* An image at the request's resolution. */
cairo_surface_t *nadir_page_render(const NadirPage *page, GError **error);

/* As PDF, SVG or PNG, by the extension. */
NadirStagedFile *nadir_page_stage(const NadirPage *page, const char *path, GError **error);
