#include "raster/features/shapes.h"

#include "base/hash.h"

enum {
    LABEL_ROWS = 9 /* on which a place for a label is sought */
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

NadirRect nadir_shape_find_bounds(const NadirShape *shape, NadirRect area)
{
    NadirBox box = nadir_box_around(shape->vertices, shape->vertex_count);
    if (shape->ring_count == 0 || shape->is_line) {
        box.low = (NadirPosition){floor(box.low.x), floor(box.low.y)};
        box.high = (NadirPosition){floor(box.high.x) + 1, floor(box.high.y) + 1};
    }
    int right = nadir_rect_right(area);
    int bottom = nadir_rect_bottom(area);
    return nadir_rect_between(
        column_after(box.low.x, area.x, right), row_from(box.low.y, area.y, bottom),
        column_after(box.high.x, area.x, right), row_from(box.high.y, area.y, bottom));
}

/* A crossing has its row in the high 32 bits and its column in the low, so they sort along rows. */
static void add_crossing(GArray *crossings, int x, int y)
{
    gint64 crossing = (gint64)y << 32 | x;
    g_array_append_val(crossings, crossing);
}

static void cross_edge(NadirPosition a, NadirPosition b, NadirRect area, GArray *crossings)
{
    NadirPosition top = a.y < b.y ? a : b;
    NadirPosition bottom = a.y < b.y ? b : a;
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

/* Appends a run that starts at a crossing, and gives its length. */
static int add_run(GArray *runs, gint64 crossing, int length)
{
    NadirRunOfPixels run = {
        .x = (int)(crossing & G_MAXINT), .y = (int)(crossing >> 32), .length = length};
    if (length > 0)
        g_array_append_val(runs, run);
    return length;
}

/* A scanline fill of one outer ring and its holes, by the even-odd rule. Appends a pair of
 * crossings for each span of pixels, and returns the index of the next outer ring. */
static int add_polygon_spans(const NadirShape *shape, int outer_ring, NadirRect area,
                             GArray *crossings)
{
    const guint earlier_count = crossings->len;
    int first = outer_ring > 0 ? shape->rings[outer_ring - 1].end : 0;
    int ring = outer_ring;
    do {
        int end = shape->rings[ring].end;
        for (int i = first; i < end; i++) {
            int previous = i > first ? i - 1 : end - 1;
            cross_edge(shape->vertices[previous], shape->vertices[i], area, crossings);
        }
        first = end;
        ring++;
    } while (ring < shape->ring_count && shape->rings[ring].is_hole);
    if (crossings->len > earlier_count)
        qsort(&g_array_index(crossings, gint64, earlier_count), crossings->len - earlier_count,
              sizeof(gint64), compare_crossings);
    return ring;
}

/* The union of the parts, as GDAL burns them: those of an invalid multipolygon may overlap. */
static gint64 list_polygon_runs(const NadirShape *shape, NadirRect area, GArray *runs)
{
    g_autoptr(GArray) crossings = g_array_new(FALSE, FALSE, sizeof(gint64));
    int part_count = 0;
    for (int ring = 0; ring < shape->ring_count; part_count++)
        ring = add_polygon_spans(shape, ring, area, crossings);
    if (crossings->len == 0)
        return 0;
    gint64 *spans = (gint64 *)crossings->data;
    if (part_count > 1)
        qsort(spans, crossings->len / 2, 2 * sizeof(gint64), compare_crossings);

    gint64 pixels = 0;
    gint64 covered_end = 0;
    for (guint i = 0; i < crossings->len; i += 2) {
        gint64 start = MAX(spans[i], covered_end);
        covered_end = MAX(spans[i + 1], covered_end);
        pixels += add_run(runs, start, (int)(covered_end - start));
    }
    return pixels;
}

/* A pixel that holds several points counts once. */
static gint64 list_point_runs(const NadirShape *shape, NadirRect area, GArray *runs)
{
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(gint64));
    for (int i = 0; i < shape->vertex_count; i++) {
        NadirPosition at = shape->vertices[i];
        if (at.x >= area.x && at.x < nadir_rect_right(area) && at.y >= area.y &&
            at.y < nadir_rect_bottom(area))
            add_crossing(points, (int)at.x, (int)at.y);
    }
    g_array_sort(points, compare_crossings);

    gint64 pixels = 0;
    const gint64 *sorted = (const gint64 *)points->data;
    for (guint i = 0; i < points->len; i++)
        if (i == 0 || sorted[i] != sorted[i - 1])
            pixels += add_run(runs, sorted[i], 1);
    return pixels;
}

gint64 nadir_shape_list_runs(const NadirShape *shape, NadirRect area, GArray *runs)
{
    if (shape->is_line)
        return 0;
    if (shape->ring_count == 0)
        return list_point_runs(shape, area, runs);
    return list_polygon_runs(shape, area, runs);
}

gboolean nadir_shape_is_cut(const NadirShape *shape, const NadirShapes *shapes)
{
    for (int i = 0; i < shape->vertex_count; i++) {
        NadirPosition at = shape->vertices[i];
        if (at.y < -0.5 || at.y > shapes->height + 0.5)
            return TRUE;
        if (shapes->wrap_width == 0 && (at.x < -0.5 || at.x > shapes->width + 0.5))
            return TRUE;
    }
    return FALSE;
}

static int compare_doubles(gconstpointer a, gconstpointer b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Where the outline crosses a horizontal line, from left to right. */
static GArray *list_crossings(const NadirShape *shape, double y)
{
    GArray *crossings = g_array_new(FALSE, FALSE, sizeof(double));
    if (shape->is_line)
        return crossings;
    int first = 0;
    for (int ring = 0; ring < shape->ring_count; ring++) {
        int end = shape->rings[ring].end;
        for (int i = first; i < end; i++) {
            NadirPosition a = shape->vertices[i > first ? i - 1 : end - 1];
            NadirPosition b = shape->vertices[i];
            if ((a.y > y) == (b.y > y))
                continue;
            double x = a.x + (y - a.y) * (b.x - a.x) / (b.y - a.y);
            g_array_append_val(crossings, x);
        }
        first = end;
    }
    g_array_sort(crossings, compare_doubles);
    return crossings;
}

gboolean nadir_shape_contains(const NadirShape *shape, NadirPosition position)
{
    g_autoptr(GArray) crossings = list_crossings(shape, position.y);
    gboolean is_inside = FALSE;
    for (guint i = 0; i < crossings->len; i++)
        is_inside ^= position.x < g_array_index(crossings, double, i);
    return is_inside;
}

/* The middle of the longest segment that has its middle in view. */
static gboolean find_line_label_position(const NadirShape *shape, NadirBox view,
                                         NadirPosition *position)
{
    double longest = 0;
    int first = 0;
    for (int part = 0; part < shape->ring_count; part++) {
        for (int i = first + 1; i < shape->rings[part].end; i++) {
            NadirPosition a = shape->vertices[i - 1];
            NadirPosition b = shape->vertices[i];
            NadirPosition middle = {(a.x + b.x) / 2, (a.y + b.y) / 2};
            double length = hypot(b.x - a.x, b.y - a.y);
            if (length > longest && nadir_boxes_overlap(view, nadir_box_around(&middle, 1))) {
                longest = length;
                *position = middle;
            }
        }
        first = shape->rings[part].end;
    }
    return longest > 0;
}

gboolean nadir_shape_find_label_position(const NadirShape *shape, NadirBox view,
                                         NadirPosition *position)
{
    if (shape->is_line)
        return find_line_label_position(shape, view, position);
    NadirBox box = nadir_box_around(shape->vertices, shape->vertex_count);
    double top = fmax(box.low.y, view.low.y);
    double bottom = fmin(box.high.y, view.high.y);
    double best_room = 0;
    for (int row = 1; row <= LABEL_ROWS; row++) {
        double y = top + (bottom - top) * row / (LABEL_ROWS + 1);
        g_autoptr(GArray) crossings = list_crossings(shape, y);
        for (guint i = 0; i + 1 < crossings->len; i += 2) {
            double left = fmax(g_array_index(crossings, double, i), view.low.x);
            double right = fmin(g_array_index(crossings, double, i + 1), view.high.x);
            double room = fmax(right - left, 0) * fmin(y - top, bottom - y);
            if (room > best_room) {
                best_room = room;
                *position = (NadirPosition){(left + right) / 2, y};
            }
        }
    }
    return best_room > 0;
}

typedef struct {
    const NadirShape *first, *end;
    guint8 inside; /* their value; all else gets the other of 0 and 1 */
} ShapeMask;

static gboolean rasterise(const NadirNode *node, const NadirPlane *output, GError **error)
{
    const ShapeMask *mask = node->source;
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(NadirRunOfPixels));
    for (const NadirShape *shape = mask->first; shape < mask->end; shape++)
        if (!nadir_rect_is_empty(nadir_rect_intersect(shape->bounds, output->area)))
            nadir_shape_list_runs(shape, output->area, runs);
    memset(output->data, !mask->inside, output->pitch * output->area.height);
    for (guint i = 0; i < runs->len; i++) {
        NadirRunOfPixels run = g_array_index(runs, NadirRunOfPixels, i);
        memset(nadir_plane_at(output, run.x, run.y), mask->inside, run.length);
    }
    return TRUE;
}

static NadirSignal new_signal(NadirArena *arena, const NadirShapes *shapes, ShapeMask mask,
                              guint64 key)
{
    static const NadirOperation operation = {.name = "shapes", .read = rasterise};
    NadirNode node = {.operation = &operation,
                      .encoding = {.type = NADIR_UINT8},
                      .width = shapes->width,
                      .height = shapes->height,
                      .source = nadir_arena_copy(arena, &mask, sizeof mask),
                      .key = nadir_hash(key, mask.inside)};
    return nadir_node_output(nadir_node_new(arena, &node), 0);
}

NadirSignal nadir_shapes_signal(NadirArena *arena, const NadirShapes *shapes, int index)
{
    if (index < 0)
        return new_signal(
            arena, shapes,
            (ShapeMask){.first = shapes->at, .end = shapes->at + shapes->count, .inside = 1},
            shapes->key);
    const NadirShape *shape = &shapes->at[index];
    return new_signal(arena, shapes, (ShapeMask){.first = shape, .end = shape + 1, .inside = 1},
                      shape->key);
}

NadirSignal nadir_shapes_outside_signal(NadirArena *arena, const NadirShapes *shapes)
{
    return new_signal(
        arena, shapes,
        (ShapeMask){.first = shapes->at, .end = shapes->at + shapes->count, .inside = 0},
        shapes->key);
}
