/* The flags that change a project's figure options. What is not given stays as it was saved. */
#pragma once

#include "cli/arguments.h"
#include "project/project.h"

typedef struct {
    char *page, *width, *height, *dpi, *title, *credit;
    char *legend_title, **legend_entries;
    char *extent, *graticule, *coordinates, *columns;
    char *colour_by, *band, *breaks, *classes, *colours;
    char **layers;    /* borrowed */
    NadirRect window; /* or empty */
    gboolean hides_legend, hides_features, keeps_colours, is_by_date;
} NadirFigureFlags;

void nadir_figure_flags_clear(NadirFigureFlags *flags);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NadirFigureFlags, nadir_figure_flags_clear)

/* Applies all but the layers, which need the project. */
gboolean nadir_figure_flags_apply(const NadirFigureFlags *flags, NadirFigureOptions *options,
                                  GError **error);
gboolean nadir_figure_flags_choose_panels(const NadirFigureFlags *flags, NadirProject *project,
                                          GError **error);
/* Colours the measured feature set. A new column is of the selected layer. */
gboolean nadir_figure_flags_colour(const NadirFigureFlags *flags, NadirProject *project,
                                   GError **error);
/* The names of the entries that the flags change, up to a NULL, in the arena. */
const char *const *nadir_figure_flags_list_entries(const NadirFigureFlags *flags,
                                                   NadirArena *arena);
