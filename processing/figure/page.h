/* A figure for a paper: maps of a project's layers, or a plot, by the project's figure options.
 * Composing it computes the exact pixels, so it belongs on a worker. The page lives in its arena.
 */
#pragma once

#include "base/staged-file.h"
#include "project/frame.h"
#include "project/view-state.h"

#include <cairo.h>

typedef struct {
    NadirProject *project;
    const NadirViewState *view_state; /* or NULL */
    const NadirPlot *plot;            /* instead of maps, or NULL */
    int dpi;                          /* of a preview; 0 takes that of the options */
    /* Names that the legend's entries must have, up to a NULL; or NULL. */
    const char *const *required_entries;
} NadirPageRequest;

typedef struct NadirPage NadirPage;

/* The layers that stand side by side, and their number: those of the options, or else the halves of
 * the swipe and the change between them. `view_state` may be NULL. */
int nadir_page_list_panels(const NadirProject *project, const NadirViewState *view_state,
                           guint layers[NADIR_MAX_MAPS]);

/* What the request points to must last as long as the arena. */
const NadirPage *nadir_page_compose(NadirArena *arena, const NadirPageRequest *request,
                                    NadirRun *run, GError **error);
/* The warnings of its layers. */
const GPtrArray *nadir_page_notes(const NadirPage *page);

/* A text of the legend that the user may change or leave out. */
typedef struct {
    const char *name;  /* by which the options know it, in any language */
    const char *text;  /* what it says unless it is changed */
    gboolean is_title; /* the options' legend title replaces it */
} NadirLegendEntry;

/* Of NadirLegendEntry, with those that are left out. */
const GArray *nadir_page_legend_entries(const NadirPage *page);
double nadir_page_height_mm(const NadirPage *page);
/* What its maps show, as nadir_extent_of_area gives it. */
NadirBox nadir_page_extent(const NadirPage *page);
/* The map coordinates around some pixels, or the pixels themselves if the grid has none. */
NadirBox nadir_extent_of_area(const NadirGrid *grid, NadirRect area);

/* An image at the request's resolution. */
cairo_surface_t *nadir_page_render(const NadirPage *page, GError **error);

/* As PDF, SVG or PNG, by the extension. */
NadirStagedFile *nadir_page_stage(const NadirPage *page, const char *path, GError **error);
