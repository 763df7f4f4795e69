/* A map from an XYZ tile server, drawn in any projection. It starts switched off, and switching it
 * on is the user's consent to that server.
 *
 * Property: "is-on". Signal: "changed" (), whenever it would be drawn differently. */
#pragma once

#include "base/rect.h"
#include "ui/controls/widgets.h"
#include "ui/model/settings.h"

G_DECLARE_FINAL_TYPE(NadirBasemap, nadir_basemap, NADIR, BASEMAP, GObject)

/* The settings hold its source, and must outlive it. */
NadirBasemap *nadir_basemap_new(NadirSettings *settings);
gboolean nadir_basemap_is_on(NadirBasemap *basemap);

/* A URL with {z}, {x} and {y}, or {-y} for rows that count from the south. */
const char *nadir_basemap_template(NadirBasemap *basemap);
const char *nadir_basemap_attribution(NadirBasemap *basemap);
gboolean nadir_basemap_template_is_valid(const char *template);
/* An empty template restores the default source. */
void nadir_basemap_set_source(NadirBasemap *basemap, const char *template, const char *attribution);

/* Turns points of a widget into longitudes and latitudes, or into NaN. FALSE if it has none. */
typedef gboolean (*NadirPointsToDegrees)(GtkWidget *widget, NadirPosition *points, size_t count);

/* Draws the tiles that are there, and asks for the others. It must be on. */
void nadir_basemap_draw(NadirBasemap *basemap, cairo_t *cairo, GtkWidget *widget,
                        NadirPointsToDegrees to_degrees);
/* Its attribution, or why nothing was drawn. */
const char *nadir_basemap_caption(NadirBasemap *basemap);

void nadir_show_basemap_source(GtkWindow *parent, NadirBasemap *basemap);
