#include "ui/model/tiling.h"

#include "base/error.h"
#include "base/hash.h"
#include "raster/operations/pointwise.h"
#include "raster/operations/pyramid.h"

typedef struct {
    NadirTileLabel label; /* first, so that the store can read it */
    guint epoch;
} Label;

static void forget_coat(NadirTiling *tiling, NadirCoat coat)
{
    if (tiling->labels[coat].paint != NULL)
        nadir_tile_store_drop_coat(tiling->store, coat);
    g_clear_pointer(&tiling->labels[coat].paint, g_atomic_rc_box_release);
    tiling->is_wanted[coat] = FALSE;
}

static void begin_epoch(NadirTiling *tiling)
{
    static guint last_epoch;
    tiling->epoch = ++last_epoch;
    for (NadirCoat coat = 0; coat < NADIR_COAT_COUNT; coat++)
        forget_coat(tiling, coat);
}

NadirTiling *nadir_tiling_new(guint layer, GArray *spare_textures)
{
    NadirTiling *tiling = g_new(NadirTiling, 1);
    *tiling = (NadirTiling){layer, nadir_tile_store_new(spare_textures)};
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
    const NadirGrid *own = &frame->result->output->grid;
    const NadirImage *source = nadir_layer_scene(frame->layer)->image;
    guint64 grids = nadir_hash(nadir_grid_key(own), nadir_grid_key(selected));
    if (grids != tiling->grids)
        tiling->siting = nadir_siting_find(selected, own);
    guint64 place = nadir_hash(tiling->siting.is_warped ? grids : nadir_grid_key(own),
                               source != NULL ? nadir_image_key(source) : 0);
    if (place != tiling->place || (grids != tiling->grids && tiling->siting.width == 0))
        begin_epoch(tiling);
    tiling->grids = grids;
    tiling->place = place;
}

NadirViewport nadir_tiling_viewport(const NadirTiling *tiling, const NadirViewport *viewport)
{
    const NadirSiting *siting = &tiling->siting;
    NadirPosition centre = {(viewport->centre.x - siting->corner.x) / siting->scale,
                            (viewport->centre.y - siting->corner.y) / siting->scale};
    return (NadirViewport){viewport->width, viewport->height, siting->width,
                           siting->height,  centre,           viewport->zoom * siting->scale};
}

guint64 nadir_tiling_choose(NadirTiling *tiling, NadirFrame *frame, const NadirColouring *colouring,
                            const NadirViewport *viewport)
{
    const NadirSiting *siting = &tiling->siting;
    if (siting->width == 0)
        return 0;
    tiling->viewport = nadir_tiling_viewport(tiling, viewport);
    int level = 0,
        coarsest = MIN(nadir_level_for_zoom(tiling->viewport.zoom), NADIR_LEVEL_COUNT - 1);
    while (level < coarsest && MAX(siting->width, siting->height) >> level > 1)
        level++;
    NadirRect seen = nadir_viewport_visible(&tiling->viewport, level);
    const int cells[] = {level, seen.x / NADIR_TILE, seen.y / NADIR_TILE,
                         nadir_divide_up(nadir_rect_right(seen), NADIR_TILE),
                         nadir_divide_up(nadir_rect_bottom(seen), NADIR_TILE)};
    guint64 key = nadir_hash_bytes(tiling->epoch, cells, sizeof cells);
    for (NadirCoat coat = 0; coat < NADIR_COAT_COUNT; coat++) {
        NadirTileLabel *label = &tiling->labels[coat];
        NadirPaint *paint = colouring->paints[coat];
        const NadirImage *image = paint != NULL ? nadir_frame_coat(frame, coat) : NULL;
        tiling->is_wanted[coat] = image != NULL;
        label->level = level;
        if (image != NULL) {
            g_clear_pointer(&label->paint, g_atomic_rc_box_release);
            *label = (NadirTileLabel){coat, level, nadir_image_key(image),
                                      .paint = g_atomic_rc_box_acquire(paint)};
        } else if (coat != NADIR_COAT_IMAGERY || nadir_frame_coat(frame, coat) == NULL) {
            forget_coat(tiling, coat);
        }
        key = nadir_hash(key, image != NULL ? label->content : 0);
    }
    return key;
}

/* Floats, or the bytes of classes, at the label's level and in the pixels of the siting. */
static const NadirImage *make_drawable(const NadirTiling *tiling, const NadirGrid *selected,
                                       NadirArena *arena, const NadirImage *image,
                                       const NadirTileLabel *label, GError **error)
{
    gboolean is_classes = label->coat == NADIR_COAT_CLASSES;
    NadirImage *values = nadir_image_copy(arena, image);
    for (int i = 0; !is_classes && i < values->band_count; i++)
        values->bands[i].legend = NULL;
    image =
        nadir_siting_apply(&tiling->siting, selected, arena,
                           nadir_image_reduce(arena, values, label->is_preview ? 0 : label->level),
                           label->level, error);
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
                                 NadirPass model, NadirArena *arena, GArray *passes, GError **error)
{
    nadir_arena_depend_on(arena, frame->arena);
    for (NadirCoat coat = 0; coat < NADIR_COAT_COUNT; coat++) {
        if (!tiling->is_wanted[coat])
            continue;
        NadirTileLabel wanted = tiling->labels[coat];
        wanted.is_preview = model.is_preview;
        NadirPass pass = model;
        g_autofree NadirRect *tiles = nadir_tile_store_list_missing(
            tiling->store, &tiling->viewport, &wanted, &pass.tile_count);
        const NadirImage *exact = nadir_frame_coat(frame, coat);
        const NadirImage *image = wanted.is_preview && pass.tile_count > 0
                                      ? nadir_frame_preview(frame, coat, wanted.level)
                                      : exact;
        if (pass.tile_count == 0 || image == NULL ||
            (wanted.is_preview && nadir_image_key(image) == wanted.content))
            continue;
        pass.image = make_drawable(tiling, selected, arena, image, &wanted, error);
        if (pass.image == NULL)
            return FALSE;
        nadir_arena_keep(arena, g_atomic_rc_box_acquire(wanted.paint), g_atomic_rc_box_release);
        pass.label = nadir_arena_copy(arena, &(Label){wanted, tiling->epoch}, sizeof(Label));
        pass.stands_in_for = wanted.is_preview && wanted.level == 0 ? exact : NULL;
        pass.tiles = g_steal_pointer(&tiles);
        g_array_append_val(passes, pass);
    }
    return TRUE;
}

gboolean nadir_tiling_take(NadirTiling *tiling, NadirTile *tile)
{
    const Label *label = tile->label;
    const NadirTileLabel *wanted = &tiling->labels[label->label.coat];
    if (label->epoch != tiling->epoch || wanted->paint == NULL)
        return FALSE;
    nadir_tile_store_add(tiling->store, tile, wanted);
    return TRUE;
}

gboolean nadir_tiling_has_all(NadirTiling *tiling, gboolean previews_count)
{
    int missing = 0;
    for (NadirCoat coat = 0; missing == 0 && coat < NADIR_COAT_COUNT; coat++) {
        NadirTileLabel wanted = tiling->labels[coat];
        wanted.is_preview = previews_count;
        if (tiling->is_wanted[coat])
            g_free(
                nadir_tile_store_list_missing(tiling->store, &tiling->viewport, &wanted, &missing));
    }
    return missing == 0;
}
