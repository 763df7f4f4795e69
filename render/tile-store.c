#include "render/tile-store.h"

#include "raster/grid.h"

enum {
    MIN_CAPACITY = 256, /* tiles, of up to 768 KiB */
    COARSEST_LEVEL = 21,
    FINER_LEVELS = 2, /* that may stand in for a tile */
};

struct NadirTileStore {
    GHashTable *tiles; /* hash key → NadirStoredTile */
    GArray *spare_textures;
    guint64 clock;
};

typedef struct {
    int level, column, row;
} Cell;

static gint64 hash_key_of(NadirRenderPass render_pass, Cell cell)
{
    /* The level takes 8 bits, and the column and the row 24 each. */
    return (((gint64)render_pass * 0x100 + cell.level) * 0x1000000 + cell.column) * 0x1000000 +
           cell.row;
}

static NadirStoredTile *find(NadirTileStore *store, NadirRenderPass render_pass, Cell cell)
{
    gint64 hash_key = hash_key_of(render_pass, cell);
    return g_hash_table_lookup(store->tiles, &hash_key);
}

static void release(NadirStoredTile *tile)
{
    g_clear_pointer(&tile->pixels, nadir_tile_free);
    g_clear_pointer(&tile->label.paint, g_atomic_rc_box_release);
}

static void drop(NadirTileStore *store, NadirStoredTile *tile)
{
    if (tile->texture != 0)
        g_array_append_val(store->spare_textures, tile->texture);
    release(tile);
    g_hash_table_remove(store->tiles, &tile->hash_key);
}

NadirTileStore *nadir_tile_store_new(GArray *spare_textures)
{
    NadirTileStore *store = g_new0(NadirTileStore, 1);
    store->tiles = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    store->spare_textures = g_array_ref(spare_textures);
    return store;
}

void nadir_tile_store_free(NadirTileStore *store)
{
    for (NadirRenderPass render_pass = 0; render_pass < NADIR_RENDER_PASS_COUNT; render_pass++)
        nadir_tile_store_drop_render_pass(store, render_pass);
    g_hash_table_unref(store->tiles);
    g_array_unref(store->spare_textures);
    g_free(store);
}

static gboolean is_current(const NadirStoredTile *tile, const NadirTileLabel *wanted)
{
    return tile != NULL && tile->label.content == wanted->content;
}

/* A tile that was on its way when the user went back to an earlier picture must not replace it. */
static gboolean is_better(const NadirStoredTile *stored, const NadirTileLabel *arriving,
                          const NadirTileLabel *wanted)
{
    if (arriving->content == stored->label.content)
        return arriving->is_preview && !stored->label.is_preview;
    return is_current(stored, wanted);
}

void nadir_tile_store_add(NadirTileStore *store, NadirTile *tile, const NadirTileLabel *wanted)
{
    const NadirTileLabel *label = tile->label;
    NadirRect area = tile->channels[0].area;
    Cell cell = {label->level, area.x / NADIR_TILE, area.y / NADIR_TILE};
    NadirStoredTile *stored = find(store, label->render_pass, cell);
    if (stored == NULL) {
        stored = g_new0(NadirStoredTile, 1);
        stored->hash_key = hash_key_of(label->render_pass, cell);
        g_hash_table_insert(store->tiles, &stored->hash_key, stored);
    } else if (is_better(stored, label, wanted)) {
        nadir_tile_free(tile);
        return;
    }
    release(stored);
    stored->label = *label;
    stored->label.paint = g_atomic_rc_box_acquire(label->paint);
    stored->area = area;
    store->clock++;
    stored->arrival = store->clock;
    stored->last_use = store->clock;
    stored->pixels = tile;
    stored->channel_count = tile->channel_count;
}

void nadir_tile_store_drop_render_pass(NadirTileStore *store, NadirRenderPass render_pass)
{
    g_autoptr(GList) tiles = g_hash_table_get_values(store->tiles);
    for (GList *item = tiles; item != NULL; item = item->next)
        if (((NadirStoredTile *)item->data)->label.render_pass == render_pass)
            drop(store, item->data);
}

/* The columns and rows of tiles that are on screen. */
static NadirRect visible_cells(const NadirViewport *viewport, int level)
{
    NadirRect visible = nadir_viewport_visible(viewport, level);
    if (nadir_rect_is_empty(visible))
        return visible;
    return nadir_rect_between(visible.x / NADIR_TILE, visible.y / NADIR_TILE,
                              nadir_divide_up(nadir_rect_right(visible), NADIR_TILE),
                              nadir_divide_up(nadir_rect_bottom(visible), NADIR_TILE));
}

static int nearest_first(gconstpointer a, gconstpointer b, gpointer data)
{
    const NadirRect *first = a;
    const NadirRect *second = b;
    const NadirPosition *corner = data;
    double difference = hypot(first->x - corner->x, first->y - corner->y) -
                        hypot(second->x - corner->x, second->y - corner->y);
    return (difference > 0) - (difference < 0);
}

NadirRect *nadir_tile_store_list_missing(NadirTileStore *store, const NadirViewport *viewport,
                                         const NadirTileLabel *wanted, int *count)
{
    int level = wanted->level;
    NadirRect cells = visible_cells(viewport, level);
    NadirRect bounds = {0, 0, nadir_level_size(viewport->scene_width, level),
                        nadir_level_size(viewport->scene_height, level)};
    GArray *missing = g_array_new(FALSE, FALSE, sizeof(NadirRect));
    for (int row = cells.y; row < nadir_rect_bottom(cells); row++) {
        for (int column = cells.x; column < nadir_rect_right(cells); column++) {
            const NadirStoredTile *tile =
                find(store, wanted->render_pass, (Cell){level, column, row});
            if (is_current(tile, wanted) && (wanted->is_preview || !tile->label.is_preview))
                continue;
            NadirRect area = nadir_rect_intersect(
                bounds, (NadirRect){column * NADIR_TILE, row * NADIR_TILE, NADIR_TILE, NADIR_TILE});
            g_array_append_val(missing, area);
        }
    }
    NadirPosition central_corner = {ldexp(viewport->centre.x, -level) - NADIR_TILE / 2.0,
                                    ldexp(viewport->centre.y, -level) - NADIR_TILE / 2.0};
    g_array_sort_with_data(missing, nearest_first, &central_corner);
    *count = (int)missing->len;
    return (NadirRect *)g_array_free(missing, FALSE);
}

/* The finest current tile that holds a cell, or else the newest. */
static NadirStoredTile *find_covering_tile(NadirTileStore *store, const NadirTileLabel *wanted,
                                           Cell cell)
{
    NadirStoredTile *newest = NULL;
    for (; cell.level <= COARSEST_LEVEL;
         cell = (Cell){cell.level + 1, cell.column / 2, cell.row / 2}) {
        NadirStoredTile *tile = find(store, wanted->render_pass, cell);
        if (is_current(tile, wanted))
            return tile;
        if (tile != NULL && (newest == NULL || tile->arrival > newest->arrival))
            newest = tile;
    }
    return newest;
}

static void cover_cell(NadirTileStore *store, const NadirViewport *viewport,
                       const NadirTileLabel *wanted, Cell cell, GArray *patches)
{
    gint64 side = (gint64)NADIR_TILE << cell.level;
    NadirRect area = nadir_rect_between((int)(cell.column * side), (int)(cell.row * side),
                                        (int)MIN((cell.column + 1) * side, viewport->scene_width),
                                        (int)MIN((cell.row + 1) * side, viewport->scene_height));
    if (nadir_rect_is_empty(area))
        return;

    gboolean may_split = cell.level > MAX(wanted->level - FINER_LEVELS, 0) &&
                         !is_current(find(store, wanted->render_pass, cell), wanted);
    NadirTilePatch patch = {.area = area, .tile = find_covering_tile(store, wanted, cell)};
    guint first = patches->len;
    if (may_split) {
        for (int i = 0; i < 4; i++) {
            Cell quadrant = {.level = cell.level - 1,
                             .column = 2 * cell.column + i % 2,
                             .row = 2 * cell.row + i / 2};
            cover_cell(store, viewport, wanted, quadrant, patches);
        }
    }

    /* One patch replaces those of the quadrants if they all come from the same tile. */
    gboolean uses_one_tile = patch.tile != NULL;
    for (guint i = first; i < patches->len; i++)
        uses_one_tile =
            uses_one_tile && g_array_index(patches, NadirTilePatch, i).tile == patch.tile;
    if (uses_one_tile) {
        g_array_set_size(patches, first);
        store->clock++;
        patch.tile->last_use = store->clock;
        if (is_current(patch.tile, wanted) && patch.tile->label.paint != wanted->paint) {
            g_atomic_rc_box_release(patch.tile->label.paint);
            patch.tile->label.paint = g_atomic_rc_box_acquire(wanted->paint);
        }
        g_array_append_val(patches, patch);
    }
}

GArray *nadir_tile_store_cover(NadirTileStore *store, const NadirViewport *viewport,
                               const NadirTileLabel *wanted)
{
    GArray *patches = g_array_new(FALSE, FALSE, sizeof(NadirTilePatch));
    NadirRect cells = visible_cells(viewport, wanted->level);
    for (int row = cells.y; row < nadir_rect_bottom(cells); row++)
        for (int column = cells.x; column < nadir_rect_right(cells); column++)
            cover_cell(store, viewport, wanted, (Cell){wanted->level, column, row}, patches);
    return patches;
}

static int oldest_first(gconstpointer a, gconstpointer b)
{
    return ((const NadirStoredTile *)a)->last_use < ((const NadirStoredTile *)b)->last_use ? -1 : 1;
}

void nadir_tile_store_trim(NadirTileStore *store, const NadirViewport *viewport)
{
    /* The capacity is twice what the screen can need when its tiles are at their smallest. */
    const int min_side_on_screen = NADIR_TILE * 3 / 5;
    NadirRect screen = {0, 0, viewport->width, viewport->height};
    guint capacity =
        MIN_CAPACITY + 2 * NADIR_RENDER_PASS_COUNT *
                           nadir_rect_count_cells(screen, min_side_on_screen, min_side_on_screen);
    if (g_hash_table_size(store->tiles) <= capacity)
        return;
    int pinned_level = nadir_level_for_zoom(nadir_viewport_fitting_zoom(viewport));
    g_autoptr(GList) tiles = g_list_sort(g_hash_table_get_values(store->tiles), oldest_first);
    for (GList *item = tiles; item != NULL && g_hash_table_size(store->tiles) > capacity;
         item = item->next)
        if (((NadirStoredTile *)item->data)->label.level < pinned_level)
            drop(store, item->data);
}
