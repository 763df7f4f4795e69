/* Keeps the tiles of the layers in step with the document and the viewport: it asks the engine for
 * what is missing: a draft of imagery from servers, a preview, and then the exact picture. It
 * changes whenever tiles arrive. */
#pragma once

#include "ui/model/tiling.h"

typedef struct {
    gboolean needs_redraw; /* since the last change, which else was only one of progress */
    gboolean is_busy;
    double progress;
    gboolean is_previewing; /* it is busy with a draft or a preview */
    gboolean is_complete;   /* every visible tile is of the present frame */
    gboolean is_exact;      /* and none is a preview */
    gint64 last_tile_at[2]; /* as in NadirLiveUpdate */
    const char *error;      /* why a picture is missing, or NULL */
    gboolean uses_interop;
    double stage_milliseconds[NADIR_MAX_STEPS]; /* when each last ran for the exact picture */
} NadirPresenterStatus;

G_DECLARE_FINAL_TYPE(NadirPresenter, nadir_presenter, NADIR, PRESENTER, GObject)

NadirPresenter *nadir_presenter_new(NadirDocument *document, NadirDisplay *display);

/* `shares_device` says whether the renderer takes tiles that lie on the GPU. */
void nadir_presenter_set_viewport(NadirPresenter *presenter, const NadirViewport *viewport,
                                  gboolean shares_device);

/* Returns the tilings of the layers that are drawn, from the bottom up. */
const GPtrArray *nadir_presenter_tilings(NadirPresenter *presenter);
/* What to draw of a render pass, or NULL if nothing. */
const NadirTileLabel *nadir_presenter_label(NadirPresenter *presenter, const NadirTiling *tiling,
                                            NadirRenderPass render_pass);
/* All that those layers cover, in the selected one's pixels. */
NadirRect nadir_presenter_extent(NadirPresenter *presenter);

/* Returns the textures that the renderer is to delete. Before it loses its context, all tiles must
 * be dropped. */
GArray *nadir_presenter_spare_textures(NadirPresenter *presenter);
void nadir_presenter_drop_tiles(NadirPresenter *presenter);

const NadirPresenterStatus *nadir_presenter_status(NadirPresenter *presenter);

/* Whether the selected layer comes from servers, and its exact picture is still on its way. Other
 * work on that layer would share the link, and fetch the same bytes a second time. */
gboolean nadir_presenter_is_streaming(NadirPresenter *presenter);
