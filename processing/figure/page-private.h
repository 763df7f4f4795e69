/* What the files of a page share. Lengths are in points. */
#pragma once

#include "figure/choropleth.h"
#include "figure/page.h"
#include "project/layer-placement.h"
#include "raster/features/shapes.h"

/* One layer on a map. */
typedef struct {
    NadirFrame *frame;
    const NadirImage *imagery, *classes; /* either may be NULL */
    NadirPaint paint;
    NadirPalette palette;
    const NadirLegend *legend; /* of the classes that are seen, or NULL */
    gboolean has_key, has_gaps;
    /* Its no-data pixels are drawn opaque, or the imagery under them would pass for the background
     * class. */
    gboolean covers_gaps;
    guint32 no_data_rgb; /* the page's */

    cairo_surface_t *pixels, *mask; /* or NULL if it lies elsewhere */
    NadirPosition corner;           /* of those, in the page's grid */
    double pixel_side;
} NadirMapLayer;

typedef struct {
    NadirMapLayer **layers; /* from the bottom up */
    int layer_count;
    const NadirMapLayer *subject;
} NadirMap;

typedef struct {
    const char *name;
    const NadirFeatures *features;
    const NadirShapes *shapes;
    int label;                           /* the field that is written on the map, or -1 */
    const NadirFeatureSet *coloured_set; /* the set that they are, if it has a column; or NULL */
    const NadirChoropleth *choropleth;   /* of that */
} NadirOutlines;

/* One part of the legend. */
typedef struct {
    const char *heading; /* or NULL */
    gboolean is_note;    /* the heading is all of it, and is not bold */
    gboolean is_outline; /* the heading stands beside the line of those outlines */
    guint outline_index;
    const NadirPaint *paint; /* of a colour bar, or NULL */
    NadirSwatch *swatches;
    int swatch_count;
} NadirKey;

struct NadirPage {
    NadirArena *arena;
    const NadirPageRequest *request; /* with its resolution filled in */
    const NadirFigureOptions *options;
    GPtrArray *notes;
    double width, height;
    NadirPlot plot; /* the request's, with the user's names */

    const NadirGrid *grid;
    NadirRect area;
    int columns;
    double map_width, map_height; /* the latter is also that of a plot */
    guint32 no_data_rgb;
    double metres_across; /* of a map; NaN without georeferencing */

    NadirMap maps[NADIR_MAX_MAPS];
    int map_count;
    GPtrArray *layers; /* each once */
    GArray *outlines;

    GArray *keys, *entries;       /* of NadirKey and NadirLegendEntry */
    const char *own_legend_title; /* the heading that the options' title replaces, or NULL */
};

#define NADIR_POINTS_PER_INCH 72.0
#define NADIR_POINTS_PER_MM (NADIR_POINTS_PER_INCH / 25.4)
#define NADIR_LONGEST_SCALE_BAR 130.0

/* The stages of composing a page, in their order. The first needs its grid and all its outlines. */
gboolean nadir_page_find_area(NadirPage *page, GError **error);
/* Chooses the columns and the largest size of the maps. */
void nadir_page_lay_out(NadirPage *page);
/* The layers must have been painted. */
gboolean nadir_page_list_keys(NadirPage *page, GError **error);
/* Sets the page's size, and shrinks the maps or sizes the plot to fit it. */
gboolean nadir_page_fit(NadirPage *page, GError **error);

/* Gives the height of the contents, with the margins. `svg` is as in NadirPen. */
double nadir_page_draw(const NadirPage *page, cairo_t *cairo, GString *svg);

/* Plans a layer and finds its colours. */
NadirMapLayer *nadir_map_layer_new(NadirPage *page, guint id, NadirRun *run, GError **error);
gboolean nadir_map_layer_paint(NadirMapLayer *layer, const NadirPage *page, NadirRun *run,
                               GError **error);
/* Whether two show the same bands in the same units. */
gboolean nadir_map_layers_are_alike(const NadirMapLayer *a, const NadirMapLayer *b);

/* A map with its corner at (0, 0), and the coordinates left of it and under it. */
void nadir_draw_map(const NadirPen *pen, const NadirPage *page, const NadirMap *map,
                    gboolean labels_left, gboolean labels_below);
void nadir_draw_coordinates(const NadirPen *pen, const NadirPage *page, gboolean labels_left,
                            gboolean labels_below);
/* The lines across a map, if the options ask for them. */
void nadir_draw_graticule(const NadirPen *pen, const NadirPage *page);
/* The line of the outlines with that index, along the present path. */
void nadir_stroke_outline(cairo_t *cairo, guint index);

/* These draw from (0, 0) within a width, and give their height. */
double nadir_draw_scale_and_north(const NadirPen *pen, const NadirPage *page, double width);
double nadir_draw_swatches(const NadirPen *pen, const NadirSwatch *swatches, int count,
                           double width);

/* In the page's arena, and empty if nothing is known. */
const char *nadir_describe_source(const NadirPage *page, const NadirFrame *frame);
const char *nadir_describe_credit(const NadirPage *page);
