/* Pictures from the web, such as thumbnails and map tiles. They are fetched and decoded on workers,
 * with the network's consent and cache, and the latest stay in memory.
 *
 * Signal: "changed" (), when one has arrived or has failed. */
#pragma once

#include "ui/controls/widgets.h"

G_DECLARE_FINAL_TYPE(NadirWebPictures, nadir_web_pictures, NADIR, WEB_PICTURES, GObject)

/* Larger pictures are reduced to `max_side` pixels. */
NadirWebPictures *nadir_web_pictures_new(int max_side);

/* Queues it, unless it is there, on its way, or has failed. */
void nadir_web_pictures_request(NadirWebPictures *pictures, const char *url);
/* Forgets the requests that have not begun. */
void nadir_web_pictures_clear_queue(NadirWebPictures *pictures);

/* These give NULL until then. The results last until the main loop runs again. */
cairo_surface_t *nadir_web_pictures_find(NadirWebPictures *pictures, const char *url);
const GError *nadir_web_pictures_error(NadirWebPictures *pictures, const char *url);
