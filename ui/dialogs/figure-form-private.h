/* What the sections of the figure's form share. */
#pragma once

#include "ui/controls/field.h"
#include "ui/dialogs/figure-form.h"

enum {
    NADIR_BOX_EDGES = 4
};

struct _NadirFigureForm {
    GtkBox parent;
    NadirDocument *document;
    NadirFigureKind kind;
    const NadirViewState *view_state;
    NadirRect view;
    gboolean is_refreshing;

    /* The keystrokes in one field are undone together. */
    GtkWidget *typed_field;
    guint typing;

    GtkWidget *title, *credit, *paper, *width, *height, *dpi, *page_error;
    GtkWidget *legend, *legend_title, *entries;
    GtkWidget *extent, *edges[NADIR_BOX_EDGES], *graticule, *coordinates, *polygons, *backdrop,
        *map_error;
    GtkWidget *panels, *columns, *panel_error;
    NadirBox shown_extent;
};

const NadirFigureOptions *nadir_figure_form_options(NadirFigureForm *self);

/* A copy of the options, to be changed and committed, which takes it. `field` is the one that was
 * typed in, or NULL. Nothing is committed while the form is being refreshed. */
NadirFigureOptions nadir_figure_form_edit(NadirFigureForm *self);
void nadir_figure_form_commit(NadirFigureForm *self, NadirFigureOptions options, GtkWidget *field);

/* These add a control whose edits call `handler` with the form and the control. */
typedef void (*NadirFormHandler)(NadirFigureForm *self, GtkWidget *control);
GtkWidget *nadir_figure_form_add_check(NadirFigureForm *self, GtkWidget *box, const char *title,
                                       NadirFormHandler handler);
GtkWidget *nadir_figure_form_add_list(NadirFigureForm *self, GtkWidget *box, const char *title,
                                      const char *const *items, void (*handler)(NadirFigureForm *));
void nadir_figure_form_add_heading(NadirFigureForm *self, const char *title);

/* The sections that only maps have. */
void nadir_figure_form_add_maps(NadirFigureForm *self);
void nadir_figure_form_refresh_maps(NadirFigureForm *self);
