/* The pictures that a layer is drawn from. */
#pragma once

typedef enum {
    NADIR_RENDER_PASS_IMAGERY,
    NADIR_RENDER_PASS_CLASSES,
    NADIR_RENDER_PASS_ORIGINAL, /* the imagery before it was corrected or filtered */
    NADIR_RENDER_PASS_COUNT
} NadirRenderPass;
