/* The inside of the locator. Points are in the pixels of its map. */
#pragma once

#include "ui/archive/locator.h"
#include "ui/archive/mercator.h"

struct _NadirLocator {
    AdwBin parent;
    NadirBasemap *basemap;
    GtkWidget *map, *draw_button, *position;

    NadirPosition centre; /* in Web Mercator */
    double world_side;    /* in pixels; 0 until the map has a size */
    NadirPosition pointer, drag_start, centre_before_drag;
    gboolean is_drawing;

    NadirArea area;
    GArray *layers; /* of NadirArea */
    NadirItemList *results;
    const NadirItem *highlighted;
};

/* The longitude is not wrapped. */
NadirPosition nadir_locator_to_degrees(NadirLocator *self, NadirPosition point);
/* The drawing function of the map. */
void nadir_locator_draw(GtkDrawingArea *map, cairo_t *cairo, int width, int height, gpointer data);
