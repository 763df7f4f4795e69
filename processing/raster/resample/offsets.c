#include "raster/resample/offsets.h"

#include "base/hash.h"

static const double tolerance = 0.003;

enum {
    /* A cell this small is given up if none of its nine points can be transformed. */
    MAX_EMPTY_CELL = 16
};

/* Takes the offsets of a cell: those at its corners, which lie on the first pixels of the cells
 * beyond it. */
typedef void (*CellFunc)(NadirRect cell, const NadirPosition corners[4], gpointer data);

static NadirPosition interpolate_corners(const NadirPosition corners[4], double across, double down)
{
    double weights[4] = {(1 - across) * (1 - down), across * (1 - down), (1 - across) * down,
                         across * down};
    NadirPosition sum = {0, 0};
    for (int i = 0; i < 4; i++) {
        sum.x += weights[i] * corners[i].x;
        sum.y += weights[i] * corners[i].y;
    }
    return sum;
}

/* At the corners of a cell, the middles of its sides, and its centre. */
static void sample_offsets(const NadirPixelTransform *transform, NadirRect cell,
                           NadirPosition offsets[3][3])
{
    NadirPosition affine[3][3];
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            NadirPosition pixel = {cell.x + column * cell.width / 2.0,
                                   cell.y + row * cell.height / 2.0};
            offsets[row][column] = pixel;
            affine[row][column] = nadir_affine_apply(&transform->map, pixel.x, pixel.y);
        }
    }
    transform->apply(transform->data, offsets[0], 9);
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            offsets[row][column].x -= affine[row][column].x;
            offsets[row][column].y -= affine[row][column].y;
        }
    }
}

/* Splits a cell as a quadtree until bilinear interpolation is accurate, and visits the leaves that
 * touch `wanted`. Cells are squares of a power of two, anchored to the grid, so a pixel's offset
 * does not depend on who asks for it. */
static void subdivide(const NadirPixelTransform *transform, NadirRect cell, NadirRect wanted,
                      CellFunc visit, gpointer data)
{
    if (nadir_rect_is_empty(nadir_rect_intersect(cell, wanted)))
        return;
    NadirPosition offsets[3][3];
    sample_offsets(transform, cell, offsets);
    const NadirPosition corners[4] = {offsets[0][0], offsets[0][2], offsets[2][0], offsets[2][2]};
    int missing = 0;
    int inaccurate = 0;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            NadirPosition interpolated = interpolate_corners(corners, column / 2.0, row / 2.0);
            NadirPosition exact = offsets[row][column];
            gboolean is_accurate = fabs(interpolated.x - exact.x) < tolerance &&
                                   fabs(interpolated.y - exact.y) < tolerance;
            if (isnan(exact.x))
                missing++;
            if (!is_accurate)
                inaccurate++;
        }
    }
    if (inaccurate == 0 || (missing == 9 && cell.width <= MAX_EMPTY_CELL)) {
        visit(cell, corners, data);
        return;
    }
    int half = cell.width / 2;
    for (int i = 0; i < 4; i++) {
        NadirRect part = nadir_rect_cell(cell, half, half, i);
        NadirPosition offset = offsets[i / 2][i % 2];
        if (half > 1)
            subdivide(transform, part, wanted, visit, data);
        else
            visit(part, (NadirPosition[]){offset, offset, offset, offset}, data);
    }
}

static void fill_cell(NadirRect cell, const NadirPosition corners[4], gpointer data)
{
    const NadirPlane *planes = data;
    NadirRect part = nadir_rect_intersect(cell, planes->area);
    if (nadir_rect_is_empty(part))
        return;
    for (int y = part.y; y < nadir_rect_bottom(part); y++) {
        double down = (double)(y - cell.y) / cell.height;
        NadirPosition left = interpolate_corners(corners, 0, down);
        NadirPosition right = interpolate_corners(corners, 1, down);
        const float starts[2] = {(float)left.x, (float)left.y};
        const float steps[2] = {(float)((right.x - left.x) / cell.width),
                                (float)((right.y - left.y) / cell.width)};
        for (int axis = 0; axis < 2; axis++) {
            float *row = nadir_plane_at(&planes[axis], part.x, y);
            for (int i = 0; i < part.width; i++)
                row[i] = starts[axis] + steps[axis] * (float)(part.x - cell.x + i);
        }
    }
}

static gboolean read_offsets(const NadirNode *node, const NadirPlane *outputs, GError **error)
{
    const int side = NADIR_BOUNDS_CELL;
    NadirRect area = outputs->area;
    for (int y = area.y / side * side; y < nadir_rect_bottom(area); y += side)
        for (int x = area.x / side * side; x < nadir_rect_right(area); x += side)
            subdivide(node->source, (NadirRect){x, y, side, side}, area, fill_cell,
                      (gpointer)outputs);
    return TRUE;
}

static void widen_range(NadirRect cell, const NadirPosition corners[4], gpointer range)
{
    for (int i = 0; i < 4; i++)
        nadir_offset_range_add(range, (float)corners[i].x, (float)corners[i].y);
}

static NadirOffsetRange compute_range(const NadirNode *planes, int cell_index)
{
    const int side = NADIR_BOUNDS_CELL;
    NadirRect within_grid = nadir_rect_cell(nadir_node_bounds(planes), side, side, cell_index);
    NadirRect cell = {within_grid.x, within_grid.y, side, side};
    NadirOffsetRange range = nadir_offset_range_empty();
    subdivide(planes->source, cell, within_grid, widen_range, &range);
    return range;
}

/* Every band asks for the same ranges, and so does each new plan while a slider moves. They are
 * kept in a direct-mapped cache that outlives the plans. The cells of one grid take consecutive
 * slots, so up to 23,000 × 23,000 pixels fit without a collision. */
enum {
    RANGE_CACHE_SLOTS = 131071 /* a prime, so that the rows of a larger grid seldom collide */
};

typedef struct {
    guint64 key;
    NadirOffsetRange range;
} CachedRange;

static GMutex range_cache_lock;

static gpointer allocate_range_cache(gpointer unused)
{
    return g_new0(CachedRange, RANGE_CACHE_SLOTS);
}

NadirOffsetRange nadir_offsets_range(const NadirNode *planes, int cell_index)
{
    static GOnce once = G_ONCE_INIT;
    CachedRange *range_cache = g_once(&once, allocate_range_cache, NULL);
    CachedRange *slot = &range_cache[(planes->key + cell_index) % RANGE_CACHE_SLOTS];
    guint64 key = nadir_hash(planes->key, cell_index);

    g_mutex_lock(&range_cache_lock);
    CachedRange cached = *slot;
    g_mutex_unlock(&range_cache_lock);
    if (cached.key == key)
        return cached.range;

    /* Two threads may compute a cell at once. They get the same result. */
    NadirOffsetRange range = compute_range(planes, cell_index);
    g_mutex_lock(&range_cache_lock);
    *slot = (CachedRange){.key = key, .range = range};
    g_mutex_unlock(&range_cache_lock);
    return range;
}

NadirOffsets nadir_offsets_new(NadirArena *arena, const NadirPixelTransform *transform)
{
    static const NadirOperation operation = {.name = "offsets", .read = read_offsets};
    NadirNode node = {.operation = &operation,
                      NADIR_SETTINGS(transform->map),
                      .encoding = NADIR_VALUES,
                      .output_count = 2,
                      .width = transform->width,
                      .height = transform->height,
                      .source = nadir_arena_copy(arena, transform, sizeof *transform),
                      .key = transform->key};
    const NadirNode *planes = nadir_node_new(arena, &node);
    return (NadirOffsets){.planes = {nadir_node_output(planes, 0), nadir_node_output(planes, 1)}};
}
