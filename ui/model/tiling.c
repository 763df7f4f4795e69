#include "ui/model/tiling.h"

#include "base/error.h"
#include "base/hash.h"
#include "raster/operations/pointwise.h"
#include "raster/operations/pyramid.h"

typedef struct {
    NadirTileLabel label; /* first, so that the store can read it */
    guint epoch;
} Label;

static void forget_render_pass(NadirTiling *tiling, NadirRenderPass render_pass)
{
    if (tiling->labels[render_pass].paint != NULL)
        nadir_tile_store_drop_render_pass(tiling->store, render_pass);
    g_clear_pointer(&tiling->labels[render_pass].paint, g_atomic_rc_box_release);
    tiling->is_wanted[render_pass] = FALSE;
}

static void begin_epoch(NadirTiling *tiling)
{
    static guint last_epoch;
    last_epoch++;
    tiling->epoch = last_epoch;
    for (NadirRenderPass render_pass = 0; render_pass < NADIR_RENDER_PASS_COUNT; render_pass++)
        forget_render_pass(tiling, render_pass);
}

NadirTiling *nadir_tiling_new(guint layer, GArray *spare_textures)
{
    NadirTiling *tiling = g_new(NadirTiling, 1);
    *tiling = (NadirTiling){.layer = layer, .store = nadir_tile_store_new(spare_textures)};
    return tiling;
}

void nadir_tiling_free(NadirTiling *tiling)
{
    begin_epoch(tiling);
    nadir_tile_store_free(tiling->store);
    g_free(tiling);
}

void nadir_tiling_place(NadirTiling *tiling, const NadirFrame *frame, const NadirGrid *selected)
{
    const NadirGrid *layer_grid = &frame->result->output->grid;
    const NadirImage *source = nadir_layer_scene(frame->layer)->image;
    guint64 grids_key = nadir_hash(nadir_grid_key(layer_grid), nadir_grid_key(selected));
    if (grids_key != tiling->grids_key)
        tiling->placement = nadir_layer_placement_find(selected, layer_grid);
    guint64 location_key =
        nadir_hash(tiling->placement.is_warped ? grids_key : nadir_grid_key(layer_grid),
                   source != NULL ? nadir_image_key(source) : 0);
    if (location_key != tiling->location_key ||
        (grids_key != tiling->grids_key && tiling->placement.width == 0))
        begin_epoch(tiling);
    tiling->grids_key = grids_key;
    tiling->location_key = location_key;
}

NadirViewport nadir_tiling_viewport(const NadirTiling *tiling, const NadirViewport *viewport)
{
    const NadirLayerPlacement *placement = &tiling->placement;
    NadirPosition centre = {(viewport->centre.x - placement->corner.x) / placement->scale,
                            (viewport->centre.y - placement->corner.y) / placement->scale};
    return (NadirViewport){.width = viewport->width,
                           .height = viewport->height,
                           .scene_width = placement->width,
                           .scene_height = placement->height,
                           .centre = centre,
                           .zoom = viewport->zoom * placement->scale};
}

guint64 nadir_tiling_choose(NadirTiling *tiling, NadirFrame *frame, const NadirColouring *colouring,
                            const NadirViewport *viewport)
{
    const NadirLayerPlacement *placement = &tiling->placement;
    if (placement->width == 0)
        return 0;
    tiling->viewport = nadir_tiling_viewport(tiling, viewport);
    int level = 0;
    int coarsest = MIN(nadir_level_for_zoom(tiling->viewport.zoom), NADIR_LEVEL_COUNT - 1);
    while (level < coarsest && MAX(placement->width, placement->height) >> level > 1)
        level++;
    NadirRect visible = nadir_viewport_visible(&tiling->viewport, level);
    const int cells[] = {level, visible.x / NADIR_TILE, visible.y / NADIR_TILE,
                         nadir_divide_up(nadir_rect_right(visible), NADIR_TILE),
                         nadir_divide_up(nadir_rect_bottom(visible), NADIR_TILE)};
    guint64 key = nadir_hash_bytes(tiling->epoch, cells, sizeof cells);
    for (NadirRenderPass render_pass = 0; render_pass < NADIR_RENDER_PASS_COUNT; render_pass++) {
        NadirTileLabel *label = &tiling->labels[render_pass];
        NadirPaint *paint = colouring->paints[render_pass];
        const NadirImage *image =
            paint != NULL ? nadir_frame_render_pass(frame, render_pass) : NULL;
        tiling->is_wanted[render_pass] = image != NULL;
        label->level = level;
        if (image != NULL) {
            g_clear_pointer(&label->paint, g_atomic_rc_box_release);
            *label = (NadirTileLabel){.render_pass = render_pass,
                                      .level = level,
                                      .content = nadir_image_key(image),
                                      .paint = g_atomic_rc_box_acquire(paint)};
        } else if (render_pass != NADIR_RENDER_PASS_IMAGERY ||
                   nadir_frame_render_pass(frame, render_pass) == NULL) {
            forget_render_pass(tiling, render_pass);
        }
        key = nadir_hash(key, image != NULL ? label->content : 0);
    }
    return key;
}

/* Floats, or the bytes of classes, at the label's level and in the pixels of the placement. */
static const NadirImage *make_drawable(const NadirTiling *tiling, const NadirGrid *selected,
                                       NadirArena *arena, const NadirImage *image,
                                       const NadirTileLabel *label, GError **error)
{
    gboolean is_classes = label->render_pass == NADIR_RENDER_PASS_CLASSES;
    NadirImage *values = nadir_image_copy(arena, image);
    for (int i = 0; !is_classes && i < values->band_count; i++)
        values->bands[i].legend = NULL;
    const NadirImage *reduced =
        nadir_image_reduce(arena, values, label->is_preview ? 0 : label->level);
    image = nadir_layer_placement_apply(&tiling->placement, selected, arena, reduced, label->level,
                                        error);
    if (image != NULL && is_classes && !nadir_image_is_class_map(image)) {
        g_set_error(
            error, NADIR_ERROR, NADIR_ERROR_SCENE,
            _("A class map that uses all 256 codes cannot be turned to fit another layer."));
        return NULL;
    }
    if (image == NULL || is_classes)
        return image;
    values = nadir_image_copy(arena, image);
    for (int i = 0; i < values->band_count; i++)
        values->signals[i] = nadir_signal_resolve(arena, values->signals[i], 0);
    return values;
}

gboolean nadir_tiling_add_passes(NadirTiling *tiling, NadirFrame *frame, const NadirGrid *selected,
                                 NadirPass template_pass, NadirArena *arena, GArray *passes,
                                 GError **error)
{
    nadir_arena_depend_on(arena, frame->arena);
    for (NadirRenderPass render_pass = 0; render_pass < NADIR_RENDER_PASS_COUNT; render_pass++) {
        if (!tiling->is_wanted[render_pass])
            continue;
        NadirTileLabel wanted = tiling->labels[render_pass];
        wanted.is_preview = template_pass.is_preview;
        NadirPass pass = template_pass;
        g_autofree NadirRect *tiles = nadir_tile_store_list_missing(
            tiling->store, &tiling->viewport, &wanted, &pass.tile_count);
        if (pass.tile_count == 0)
            continue;
        const NadirImage *exact = nadir_frame_render_pass(frame, render_pass);
        const NadirImage *image =
            wanted.is_preview ? nadir_frame_preview(frame, render_pass, wanted.level) : exact;
        if (image == NULL || (wanted.is_preview && nadir_image_key(image) == wanted.content))
            continue;
        pass.image = make_drawable(tiling, selected, arena, image, &wanted, error);
        if (pass.image == NULL)
            return FALSE;
        nadir_arena_keep(arena, g_atomic_rc_box_acquire(wanted.paint), g_atomic_rc_box_release);
        pass.label = nadir_arena_copy(arena, &(Label){.label = wanted, .epoch = tiling->epoch},
                                      sizeof(Label));
        pass.stands_in_for = wanted.is_preview && wanted.level == 0 ? exact : NULL;
        pass.tiles = g_steal_pointer(&tiles);
        g_array_append_val(passes, pass);
    }
    return TRUE;
}

gboolean nadir_tiling_take(NadirTiling *tiling, NadirTile *tile)
{
    const Label *label = tile->label;
    const NadirTileLabel *wanted = &tiling->labels[label->label.render_pass];
    if (label->epoch != tiling->epoch || wanted->paint == NULL)
        return FALSE;
    nadir_tile_store_add(tiling->store, tile, wanted);
    return TRUE;
}

gboolean nadir_tiling_has_all(NadirTiling *tiling, gboolean previews_count)
{
    for (NadirRenderPass render_pass = 0; render_pass < NADIR_RENDER_PASS_COUNT; render_pass++) {
        if (!tiling->is_wanted[render_pass])
            continue;
        NadirTileLabel wanted = tiling->labels[render_pass];
        wanted.is_preview = previews_count;
        int missing;
        g_free(nadir_tile_store_list_missing(tiling->store, &tiling->viewport, &wanted, &missing));
        if (missing > 0)
            return FALSE;
    }
    return TRUE;
}
