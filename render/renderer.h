/* Draws stored tiles with OpenGL 3.2 or OpenGL ES 3.0, into the framebuffer that is bound. Every
 * call needs the context to be current. */
#pragma once

#include "render/tile-store.h"

typedef struct NadirRenderer NadirRenderer;

/* Whether the present context draws on the CPU. */
gboolean nadir_opengl_is_software(void);

NadirRenderer *nadir_renderer_new(GError **error);
/* Empty the stores first, since their textures die with the context. */
void nadir_renderer_free(NadirRenderer *renderer, GArray *spare_textures);

/* Whether tiles may stay on `device`, which may be NULL. */
gboolean nadir_renderer_shares(NadirRenderer *renderer, const NadirDevice *device);

/* Makes the whole view transparent. */
void nadir_renderer_begin(NadirRenderer *renderer, GArray *spare_textures);

/* Draws a render pass over what is there, between two columns of the screen. */
void nadir_renderer_draw(NadirRenderer *renderer, NadirTileStore *store,
                         const NadirViewport *viewport, const NadirTileLabel *wanted,
                         double opacity, int left, int right);
