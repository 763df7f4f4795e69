#include "features/shapes.h"

#include "core/error.h"
#include "core/hash.h"
#include "core/transformer.h"

enum {
    MOST_PLACEMENTS = 4
};

/* The first pixel whose centre lies beyond a position. */
static int column_after(double x, int first, int end)
{
    return (int)CLAMP(floor(x + 0.5), first, end);
}

/* The first row whose centre is not before a position. */
static int row_from(double y, int first, int end)
{
    return (int)CLAMP(ceil(y - 0.5), first, end);
}

static NadirRect find_bounds(const NadirShape *shape, int width, int height)
{
    NadirPosition low = {INFINITY, INFINITY}, high = {-INFINITY, -INFINITY};
    for (const NadirPosition *at = shape->vertices; at < shape->vertices + shape->vertex_count;
         at++) {
        low = (NadirPosition){fmin(low.x, at->x), fmin(low.y, at->y)};
        high = (NadirPosition){fmax(high.x, at->x), fmax(high.y, at->y)};
    }
    if (shape->ring_count == 0) {
        low = (NadirPosition){floor(low.x), floor(low.y)};
        high = (NadirPosition){floor(high.x) + 1, floor(high.y) + 1};
    }
    return nadir_rect_between(column_after(low.x, 0, width), row_from(low.y, 0, height),
                              column_after(high.x, 0, width), row_from(high.y, 0, height));
}

/* A ring is kept whole across the antimeridian, and then moved by whole turns to where the grid is.
 */
static void unwind(NadirPosition *vertices, int count, double turn, double middle)
{
    double low = vertices->x, high = vertices->x, before = vertices->x, shift = 0;
    for (int i = 1; i < count; i++) {
        double step = vertices[i].x - before;
        before = vertices[i].x;
        if (fabs(step) > 0.85 * turn && fabs(fabs(step) - turn) > 1e-9 * turn)
            shift -= copysign(turn, step);
        vertices[i].x += shift;
        low = fmin(low, vertices[i].x);
        high = fmax(high, vertices[i].x);
    }
    double turns = high - low < 0.99 * turn ? round(((low + high) / 2 - middle) / turn) : 0;
    for (int i = 0; i < count; i++)
        vertices[i].x -= turns * turn;
}

static void place_feature(const NadirFeature *feature, const NadirTransformer *transformer,
                          const NadirGrid *grid, NadirPosition *vertices, NadirShape *shape)
{
    int count = feature->vertex_count;
    *shape =
        (NadirShape){vertices, count, feature->rings, feature->ring_count, .key = feature->key};
    if (count > 0)
        memcpy(vertices, feature->vertices, count * sizeof *vertices);
    if (transformer != NULL)
        nadir_transformer_apply(transformer, vertices, count);
    double turn = grid->projection != NULL ? grid->projection->full_turn : 0, middle[2], pixel[2];
    nadir_grid_to_map(grid, grid->width / 2.0, grid->height / 2.0, middle);
    for (int first = 0, ring = 0, end; turn > 0 && first < count; first = end) {
        end = feature->ring_count > 0 ? feature->rings[ring++].end : first + 1;
        unwind(vertices + first, end - first, turn, middle[0]);
    }
    for (int i = 0; i < count; i++) {
        if (!nadir_grid_from_map(grid, (double[]){vertices[i].x, vertices[i].y}, pixel) ||
            fmax(fabs(pixel[0]), fabs(pixel[1])) > 1e15)
            *shape = (NadirShape){.key = feature->key};
        vertices[i] = (NadirPosition){pixel[0], pixel[1]};
    }
    shape->bounds = find_bounds(shape, grid->width, grid->height);
}

static gboolean find_way(const char *from, const char *to, gboolean is_from_features,
                         const NadirTransformer **transformer, GError **error)
{
    *transformer = NULL;
    if (nadir_systems_agree(from, to))
        return TRUE;
    if ((is_from_features ? from : to) == NULL)
        return nadir_fail(
            error, NADIR_ERROR_SCENE,
            _("The features have no coordinate system. A shapefile needs its .prj file."));
    if (from == NULL || to == NULL)
        return nadir_fail(
            error, NADIR_ERROR_SCENE,
            _("The scene has no coordinate system, so the features cannot be placed on it."));
    *transformer = nadir_transformer_find(from, to);
    return *transformer != NULL || nadir_fail(error, NADIR_ERROR_SCENE,
                                              _("There is no known way between the coordinate "
                                                "systems of the features and the scene."));
}

static const char *system_of(const NadirGrid *grid)
{
    return grid->has_transform ? nadir_grid_definition(grid) : NULL;
}

/* The shapes and their vertices are one block of memory. */
static NadirShapes *place_all(const NadirFeatures *features, const NadirGrid *grid, GError **error)
{
    const NadirTransformer *transformer = NULL;
    if (features->items->len > 0 &&
        !find_way(features->system, system_of(grid), TRUE, &transformer, error))
        return NULL;
    size_t count = features->items->len, vertex_count = 0;
    for (guint i = 0; i < count; i++)
        vertex_count += nadir_features_at(features, i)->vertex_count;
    NadirShapes *shapes = g_atomic_rc_box_alloc(sizeof *shapes + count * sizeof(NadirShape) +
                                                vertex_count * sizeof(NadirPosition));
    *shapes = (NadirShapes){grid->width, grid->height, nadir_grid_key(grid), .count = (int)count};
    guint64 system_key =
        nadir_hash(shapes->grid_key, features->system != NULL ? g_str_hash(features->system) : 0);
    NadirPosition *vertices = (NadirPosition *)&shapes->at[count];
    for (guint i = 0; i < count; i++) {
        NadirShape *shape = &shapes->at[i];
        place_feature(nadir_features_at(features, i), transformer, grid, vertices, shape);
        vertices += nadir_features_at(features, i)->vertex_count;
        shape->key = nadir_hash(shape->key, system_key);
        shapes->key = nadir_hash(shapes->key, shape->key);
        if (!nadir_rect_is_empty(shape->bounds))
            shapes->bounds = nadir_rect_is_empty(shapes->bounds)
                                 ? shape->bounds
                                 : nadir_rect_union(shapes->bounds, shape->bounds);
    }
    return shapes;
}

const NadirShapes *nadir_features_place(NadirFeatures *features, NadirArena *arena,
                                        const NadirGrid *grid, GError **error)
{
    nadir_arena_keep(arena, nadir_features_ref(features), (GDestroyNotify)nadir_features_unref);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&features->lock);
    guint64 key = nadir_grid_key(grid);
    for (const GList *link = features->placements.head; link != NULL; link = link->next)
        if (((const NadirShapes *)link->data)->grid_key == key)
            return nadir_arena_keep(arena, g_atomic_rc_box_acquire(link->data),
                                    g_atomic_rc_box_release);
    NadirShapes *shapes = place_all(features, grid, error);
    if (shapes == NULL)
        return NULL;
    g_queue_push_head(&features->placements, g_atomic_rc_box_acquire(shapes));
    if (features->placements.length > MOST_PLACEMENTS)
        g_atomic_rc_box_release(g_queue_pop_tail(&features->placements));
    return nadir_arena_keep(arena, shapes, g_atomic_rc_box_release);
}

const NadirShapes *nadir_features_place_within(NadirFeatures *features, NadirArena *arena,
                                               const NadirGrid *grid, GError **error)
{
    const NadirShapes *shapes = nadir_features_place(features, arena, grid, error);
    if (shapes == NULL || !nadir_rect_is_empty(shapes->bounds))
        return shapes;
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE, "%s",
                shapes->count == 0
                    ? _("There are no features yet.")
                    : _("The features lie outside the scene, or hold no pixel's centre: they do "
                        "not overlap it. Check their coordinate system."));
    return NULL;
}

gboolean nadir_features_take_positions(const NadirFeatures *features, const NadirGrid *grid,
                                       NadirPosition *positions, int count, GError **error)
{
    const NadirTransformer *transformer;
    if (!find_way(system_of(grid), features->system, FALSE, &transformer, error))
        return FALSE;
    for (int i = 0; i < count; i++) {
        double map[2];
        nadir_grid_to_map(grid, positions[i].x, positions[i].y, map);
        positions[i] = (NadirPosition){map[0], map[1]};
        if (transformer != NULL)
            nadir_transformer_apply(transformer, &positions[i], 1);
        if (!isfinite(positions[i].x))
            return nadir_fail(error, NADIR_ERROR_SCENE,
                              _("That place lies outside the features' coordinate system."));
    }
    return TRUE;
}

/* A row above a column. */
static void add_crossing(GArray *crossings, int x, int y)
{
    gint64 crossing = (gint64)y << 32 | x;
    g_array_append_val(crossings, crossing);
}

static void cross_edge(NadirPosition a, NadirPosition b, NadirRect area, GArray *crossings)
{
    NadirPosition top = a.y < b.y ? a : b, bottom = a.y < b.y ? b : a;
    int end = row_from(bottom.y, area.y, nadir_rect_bottom(area));
    for (int y = row_from(top.y, area.y, nadir_rect_bottom(area)); y < end; y++) {
        double x = top.x + (y + 0.5 - top.y) * (bottom.x - top.x) / (bottom.y - top.y);
        add_crossing(crossings, column_after(x, area.x, nadir_rect_right(area)), y);
    }
}

static int compare_crossings(gconstpointer a, gconstpointer b)
{
    return (*(const gint64 *)a > *(const gint64 *)b) - (*(const gint64 *)a < *(const gint64 *)b);
}

gint64 nadir_shape_list_runs(const NadirShape *shape, NadirRect area, GArray *runs)
{
    g_autoptr(GArray) crossings = g_array_new(FALSE, FALSE, sizeof(gint64));
    for (int ring = 0, first = 0; ring < shape->ring_count; first = shape->rings[ring++].end)
        for (int i = first, last = shape->rings[ring].end - 1; i < shape->rings[ring].end;
             last = i++)
            cross_edge(shape->vertices[last], shape->vertices[i], area, crossings);
    for (int i = 0; shape->ring_count == 0 && i < shape->vertex_count; i++) {
        NadirPosition at = shape->vertices[i];
        if (at.x >= area.x && at.x < nadir_rect_right(area) && at.y >= area.y &&
            at.y < nadir_rect_bottom(area))
            add_crossing(crossings, (int)at.x, (int)at.y);
    }
    g_array_sort(crossings, compare_crossings);

    gint64 pixels = 0;
    const gint64 *at = (const gint64 *)crossings->data;
    for (guint i = 0; i<crossings->len; i += shape->ring_count> 0 ? 2 : 1) {
        int length =
            shape->ring_count > 0 ? (int)(at[i + 1] - at[i]) : i == 0 || at[i] != at[i - 1];
        NadirRunOfPixels run = {(int)(at[i] & G_MAXINT), (int)(at[i] >> 32), length};
        if (length > 0)
            g_array_append_val(runs, run);
        pixels += length;
    }
    return pixels;
}

gboolean nadir_shape_is_cut(const NadirShape *shape, const NadirShapes *shapes)
{
    for (const NadirPosition *at = shape->vertices; at < shape->vertices + shape->vertex_count;
         at++)
        if (at->x < -0.5 || at->y < -0.5 || at->x > shapes->width + 0.5 ||
            at->y > shapes->height + 0.5)
            return TRUE;
    return FALSE;
}

gboolean nadir_shape_holds(const NadirShape *shape, NadirPosition position)
{
    gboolean is_inside = FALSE;
    for (int ring = 0, first = 0; ring < shape->ring_count; first = shape->rings[ring++].end) {
        for (int i = first, last = shape->rings[ring].end - 1; i < shape->rings[ring].end;
             last = i++) {
            NadirPosition a = shape->vertices[last], b = shape->vertices[i];
            is_inside ^= (a.y > position.y) != (b.y > position.y) &&
                         position.x < a.x + (position.y - a.y) * (b.x - a.x) / (b.y - a.y);
        }
    }
    return is_inside;
}

int nadir_shape_next_vertex(const NadirShape *shape, int vertex)
{
    for (int ring = 0, first = 0; ring < shape->ring_count; first = shape->rings[ring++].end)
        if (vertex < shape->rings[ring].end)
            return vertex + 1 < shape->rings[ring].end ? vertex + 1 : first;
    return vertex;
}

typedef struct {
    const NadirShape *first, *end;
} Drawing;

static gboolean draw_shapes(const NadirNode *node, const NadirPlane *output, GError **error)
{
    const Drawing *drawing = node->source;
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(NadirRunOfPixels));
    for (const NadirShape *shape = drawing->first; shape < drawing->end; shape++)
        if (!nadir_rect_is_empty(nadir_rect_intersect(shape->bounds, output->area)))
            nadir_shape_list_runs(shape, output->area, runs);
    memset(output->data, 0, output->pitch * output->area.height);
    for (guint i = 0; i < runs->len; i++) {
        NadirRunOfPixels run = g_array_index(runs, NadirRunOfPixels, i);
        memset(nadir_plane_at(output, run.x, run.y), 1, run.length);
    }
    return TRUE;
}

NadirSignal nadir_shapes_signal(NadirArena *arena, const NadirShapes *shapes, int index)
{
    static const NadirOperation operation = {"shapes", .read = draw_shapes};
    Drawing drawing = {shapes->at + MAX(index, 0),
                       shapes->at + (index < 0 ? shapes->count : index + 1)};
    NadirNode node = {.operation = &operation,
                      .encoding = {NADIR_UINT8},
                      .width = shapes->width,
                      .height = shapes->height,
                      .source = nadir_arena_copy(arena, &drawing, sizeof drawing),
                      .key = index < 0 ? shapes->key : shapes->at[index].key};
    return nadir_node_output(nadir_node_new(arena, &node), 0);
}
