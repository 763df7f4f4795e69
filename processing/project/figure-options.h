/* What the user has chosen for a figure. It is part of a project, so it is saved and undone. */
#pragma once

#include "raster/features/features.h"

enum {
    NADIR_MAX_MAPS = 9,
    NADIR_DEFAULT_WIDTH_MM = 170,
    NADIR_MIN_PAGE_MM = 50,
    NADIR_MAX_PAGE_MM = 1200,
    NADIR_DEFAULT_DPI = 300,
    NADIR_MIN_DPI = 30,
    NADIR_MAX_DPI = 2400,
};

typedef enum {
    NADIR_FIGURE_MAP,
    NADIR_FIGURE_PLOT,
    NADIR_FIGURE_KIND_COUNT
} NadirFigureKind;

typedef enum {
    NADIR_EXTENT_AUTOMATIC, /* the features of a choropleth, or else the scene */
    NADIR_EXTENT_SCENE,
    NADIR_EXTENT_FEATURES,
    NADIR_EXTENT_BOX,    /* in map coordinates */
    NADIR_EXTENT_WINDOW, /* in the selected layer's pixels */
} NadirExtentKind;

typedef enum {
    NADIR_GRATICULE_TICKS,
    NADIR_GRATICULE_LINES,
    NADIR_GRATICULE_NONE,
} NadirGraticule;

typedef enum {
    NADIR_COORDINATES_DEGREES,
    NADIR_COORDINATES_MAP,
} NadirCoordinates;

/* The words for those three in files and flags, each list up to a NULL. */
extern const char *const nadir_extent_words[];
extern const char *const nadir_graticule_words[];
extern const char *const nadir_coordinates_words[];

typedef struct {
    double width_mm;
    double height_mm; /* with 0 it follows the contents */
    int dpi;
    char *title;  /* or NULL */
    char *credit; /* NULL for that of the data's sensors */

    gboolean hides_legend;
    char *legend_title; /* or NULL */
    /* The name of an entry → the text that stands in its place. An empty one leaves it out. */
    GTree *legend_texts;

    NadirExtentKind extent;
    NadirBox box;  /* of the last two kinds */
    char *box_crs; /* a CRS definition; NULL for that of the selected layer */
    NadirGraticule graticule;
    NadirCoordinates coordinates;
    gboolean hides_features;
    gboolean keeps_colours; /* otherwise a single band under a choropleth is grey */

    gboolean has_panels;          /* otherwise they follow the swipe */
    guint panels[NADIR_MAX_MAPS]; /* layers side by side; without any, all are on one map */
    int panel_count;
    int columns; /* 0 chooses them */
} NadirFigureOptions;

NadirFigureOptions nadir_figure_options_new(void);
NadirFigureOptions nadir_figure_options_copy(const NadirFigureOptions *options);
void nadir_figure_options_clear(NadirFigureOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NadirFigureOptions, nadir_figure_options_clear)

gboolean nadir_figure_options_equal(const NadirFigureOptions *a, const NadirFigureOptions *b);
gboolean nadir_figure_options_are_default(const NadirFigureOptions *options);

/* Replaces one of the options' texts by a copy of `text`, which may be NULL. */
void nadir_figure_set_text(char **place, const char *text);
/* A NULL `text` gives the entry its own text back. */
void nadir_figure_set_legend_text(NadirFigureOptions *options, const char *name, const char *text);

typedef struct {
    const char *word, *title; /* the title is marked with N_() */
    double width_mm, height_mm;
} NadirPaper;

/* Up to one without a word. */
extern const NadirPaper nadir_papers[];

/* The paper of the options' size, or NULL. */
const NadirPaper *nadir_figure_find_paper(const NadirFigureOptions *options);
