#include "raster/resample/offsets.h"

#include "base/hash.h"

static const double tolerance = 0.003;

/* Takes the offsets of a cell: those at its corners, which lie on the first pixels of the cells
 * beyond it. */
typedef void (*TakeCell)(NadirRect cell, const NadirPosition corners[4], gpointer data);

static NadirPosition blend(const NadirPosition corners[4], double across, double down)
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

static void follow_lattice(const NadirWay *way, NadirRect cell, NadirPosition offsets[3][3])
{
    NadirPosition straight[3][3];
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            NadirPosition pixel = {cell.x + column * cell.width / 2.0,
                                   cell.y + row * cell.height / 2.0};
            offsets[row][column] = pixel;
            straight[row][column] = nadir_affine_apply(&way->map, pixel.x, pixel.y);
        }
    }
    way->follow(way->data, offsets[0], 9);
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            offsets[row][column].x -= straight[row][column].x;
            offsets[row][column].y -= straight[row][column].y;
        }
    }
}

/* Cells are squares of a power of two, so a pixel's offset does not depend on who asks for it. */
static void subdivide(const NadirWay *way, NadirRect cell, NadirRect wanted, TakeCell take,
                      gpointer data)
{
    if (nadir_rect_is_empty(nadir_rect_intersect(cell, wanted)))
        return;
    NadirPosition at[3][3];
    follow_lattice(way, cell, at);
    const NadirPosition corners[4] = {at[0][0], at[0][2], at[2][0], at[2][2]};
    int missing = 0, wrong = 0, half = cell.width / 2;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            NadirPosition guess = blend(corners, column / 2.0, row / 2.0);
            missing += isnan(at[row][column].x) != 0;
            wrong += !(fabs(guess.x - at[row][column].x) < tolerance &&
                       fabs(guess.y - at[row][column].y) < tolerance);
        }
    }
    if (wrong == 0 || (missing == 9 && half <= 8)) {
        take(cell, corners, data);
        return;
    }
    for (int i = 0; i < 4; i++) {
        NadirRect part = nadir_rect_cell(cell, half, half, i);
        NadirPosition own = at[i / 2][i % 2];
        if (half > 1)
            subdivide(way, part, wanted, take, data);
        else
            take(part, (NadirPosition[]){own, own, own, own}, data);
    }
}

static void fill_cell(NadirRect cell, const NadirPosition corners[4], gpointer data)
{
    const NadirPlane *planes = data;
    NadirRect part = nadir_rect_intersect(cell, planes->area);
    for (int y = part.y; part.width > 0 && y < nadir_rect_bottom(part); y++) {
        double down = (double)(y - cell.y) / cell.height;
        NadirPosition left = blend(corners, 0, down), right = blend(corners, 1, down);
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
static CachedRange range_cache[RANGE_CACHE_SLOTS];

NadirOffsetRange nadir_offsets_range(const NadirNode *planes, int cell_index)
{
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

NadirOffsets nadir_offsets_new(NadirArena *arena, const NadirWay *way)
{
    static const NadirOperation operation = {.name = "offsets", .read = read_offsets};
    NadirNode node = {.operation = &operation,
                      NADIR_SETTINGS(way->map),
                      .encoding = NADIR_VALUES,
                      .output_count = 2,
                      .width = way->width,
                      .height = way->height,
                      .source = nadir_arena_copy(arena, way, sizeof *way),
                      .key = way->key};
    const NadirNode *planes = nadir_node_new(arena, &node);
    return (NadirOffsets){.planes = {nadir_node_output(planes, 0), nadir_node_output(planes, 1)}};
}
