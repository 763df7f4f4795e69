/* A draft is the first picture of imagery that comes from servers: a preview at the coarse level of
 * the stretch's sample, and of a composite only from a few dates. It needs no bytes that the sample
 * does not. As for frames, only the main thread may call these functions. */
#pragma once

#include "project/frame.h"

typedef struct {
    /* NULL if there is no draft. Otherwise a copy of the frame in its arena, whose only render pass
     * is the imagery, and whose previews are drafts. */
    NadirFrame *frame;
    int level;
} NadirDraft;

/* Local files have no draft, and nor has imagery that is sampled at full resolution. */
NadirDraft nadir_draft_new(NadirFrame *frame);

gboolean nadir_image_is_remote(const NadirImage *image);
