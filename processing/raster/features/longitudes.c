#include "raster/features/longitudes.h"

#include "raster/features/densify.h"

static NadirPosition *vertex_at(NadirPaths paths, int index)
{
    return &g_array_index(paths.vertices, NadirPosition, index);
}

static NadirRing ring_at(NadirPaths paths, guint index)
{
    return g_array_index(paths.rings, NadirRing, index);
}

static void shift(NadirPosition *vertices, int count, double offset)
{
    for (int i = 0; i < count; i++)
        vertices[i].x += offset;
}

/* Returns the longitude of its middle, which is then within half a turn of `target`. */
static double unwrap_path(NadirPosition *vertices, int count, double turn, double target)
{
    double given = vertices[0].x;
    for (int i = 1; i < count; i++) {
        double unwrapped = vertices[i - 1].x + nadir_longitude_step(given, vertices[i].x, turn);
        given = vertices[i].x;
        vertices[i].x += turn * round((unwrapped - given) / turn);
    }
    NadirBox box = nadir_box_around(vertices, count);
    double middle = (box.low.x + box.high.x) / 2;
    /* A point on the seam goes to the western edge, which belongs to the grid. */
    double offset = -turn * floor((middle - target) / turn + 0.5);
    shift(vertices, count, offset);
    return middle + offset;
}

void nadir_paths_unwrap(NadirPaths paths, NadirLongitudeRange range)
{
    const double range_middle = (range.west + range.east) / 2;
    if (paths.rings->len == 0) {
        for (guint i = 0; i < paths.vertices->len; i++)
            unwrap_path(vertex_at(paths, (int)i), 1, range.turn, range_middle);
        return;
    }
    double outer_middle = range_middle;
    int first = 0;
    for (guint i = 0; i < paths.rings->len; i++) {
        NadirRing ring = ring_at(paths, i);
        if (ring.is_hole)
            unwrap_path(vertex_at(paths, first), ring.end - first, range.turn, outer_middle);
        else
            outer_middle =
                unwrap_path(vertex_at(paths, first), ring.end - first, range.turn, range_middle);
        first = ring.end;
    }
}

static void append_shifted_ring(NadirPaths paths, guint index, double offset)
{
    NadirRing ring = ring_at(paths, index);
    const int first = index > 0 ? ring_at(paths, index - 1).end : 0;
    const int count = ring.end - first;
    const int copy_first = (int)paths.vertices->len;
    ring.end = copy_first + count;
    g_array_set_size(paths.vertices, ring.end);
    memcpy(vertex_at(paths, copy_first), vertex_at(paths, first), count * sizeof(NadirPosition));
    shift(vertex_at(paths, copy_first), count, offset);
    g_array_append_val(paths.rings, ring);
}

void nadir_paths_repeat_polygons(NadirPaths paths, NadirLongitudeRange range)
{
    const guint ring_count = paths.rings->len;
    const double offsets[] = {-range.turn, range.turn};
    for (guint side = 0; side < G_N_ELEMENTS(offsets); side++) {
        const double offset = offsets[side];
        gboolean is_in_range = FALSE;
        int first = 0;
        for (guint i = 0; i < ring_count; i++) {
            NadirRing ring = ring_at(paths, i);
            if (!ring.is_hole) {
                NadirBox box = nadir_box_around(vertex_at(paths, first), ring.end - first);
                is_in_range = box.low.x + offset < range.east && box.high.x + offset > range.west;
            }
            if (is_in_range)
                append_shifted_ring(paths, i, offset);
            first = ring.end;
        }
    }
}
