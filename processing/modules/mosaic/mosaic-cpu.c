#include "modules/mosaic/mosaic-maths.h"
#include "raster/operations/row.h"

typedef struct {
    const NadirTask *task;
    const NadirBlending *blending;
    int reach;
    NadirRect region; /* the area with its reach */

    float *means, *totals; /* over the area */
    float *row;
    uint8_t *covered; /* over the region: whether any scene has data */

    /* Over the region, with gaps between and around the rows that no distance crosses. */
    uint8_t *distances, *spare;
    int pitch;
} Blend;

/* The part of the output that an input's plane holds. */
static NadirRect part_of(const Blend *blend, int input)
{
    NadirRect part = blend->task->inputs[input].area;
    part.x += nadir_blend_places(blend->blending)[input].x;
    part.y += nadir_blend_places(blend->blending)[input].y;
    return part;
}

static const float *read_row(const Blend *blend, int input, NadirRect rows, int y)
{
    NadirRect place = nadir_blend_places(blend->blending)[input];
    return nadir_row_values(&blend->task->inputs[input], rows.x - place.x, y - place.y, rows.width,
                            blend->row);
}

static uint8_t *byte_at(const Blend *blend, uint8_t *plane, int x, int y)
{
    return plane + (ptrdiff_t)(y - blend->region.y) * blend->pitch + (x - blend->region.x);
}

static void mark_coverage(const Blend *blend, int input)
{
    const NadirRect part = part_of(blend, input);
    for (int y = part.y; y < nadir_rect_bottom(part); y++) {
        const float *values = read_row(blend, input, part, y);
        uint8_t *restrict covered = byte_at(blend, blend->covered, part.x, y);
        for (int i = 0; i < part.width; i++)
            covered[i] |= !nadir_is_missing(values[i]);
    }
}

static void seed_distances(const Blend *blend, int input)
{
    const int feather = blend->reach;
    const NadirRect part = part_of(blend, input);
    const NadirRect border = nadir_rect_intersect(nadir_rect_grow(part, 1), blend->region);
    memset(blend->distances - feather, feather,
           (size_t)blend->pitch * blend->region.height + (size_t)2 * feather);
    for (int y = border.y; y < nadir_rect_bottom(border); y++) {
        uint8_t *restrict distances = byte_at(blend, blend->distances, border.x, y);
        const uint8_t *covered = byte_at(blend, blend->covered, border.x, y);
        for (int i = 0; i < border.width; i++)
            distances[i] = nadir_seam_seed(NAN, covered[i], feather);
        if (y < part.y || y >= nadir_rect_bottom(part))
            continue;
        const float *values = read_row(blend, input, part, y);
        const int inset = part.x - border.x;
        for (int i = 0; i < part.width; i++)
            distances[inset + i] = nadir_seam_seed(values[i], covered[inset + i], feather);
    }
}

static void spread_row(uint8_t *restrict own, const uint8_t *restrict other, int count, int step)
{
    for (int i = 0; i < count; i++)
        own[i] = nadir_seam_nearer(own[i], other[i], (uint8_t)step);
}

/* The city-block distance transform: down and up the columns, and then along the rows in steps that
 * double. */
static void find_distances(const Blend *blend, int input)
{
    seed_distances(blend, input);
    const NadirRect region = blend->region;
    const NadirRect area = blend->task->area;
    const ptrdiff_t pitch = blend->pitch;
    uint8_t *rows = blend->distances;
    for (int y = 1; y < region.height; y++)
        spread_row(rows + y * pitch, rows + (y - 1) * pitch, region.width, 1);
    for (int y = region.height - 2; y >= 0; y--)
        spread_row(rows + y * pitch, rows + (y + 1) * pitch, region.width, 1);

    for (int y = area.y; y < nadir_rect_bottom(area); y++) {
        uint8_t *row = byte_at(blend, rows, region.x, y);
        for (int step = 1; step < blend->reach; step *= 2) {
            memcpy(blend->spare, row - step, (size_t)region.width + (size_t)2 * step);
            spread_row(row, blend->spare, region.width, step);
            spread_row(row, blend->spare + (ptrdiff_t)2 * step, region.width, step);
        }
    }
}

static void add_scene(const Blend *blend, int input)
{
    const NadirRect area = blend->task->area;
    const NadirRect part = nadir_rect_intersect(part_of(blend, input), area);
    if (nadir_rect_is_empty(part))
        return;
    if (blend->reach > 0)
        find_distances(blend, input);

    const NadirBalance balance = nadir_balance_of(blend->task->analysis, input);
    const NadirBlendMethod method = blend->blending->method;
    for (int y = part.y; y < nadir_rect_bottom(part); y++) {
        const float *values = read_row(blend, input, part, y);
        const uint8_t *weights =
            blend->reach > 0 ? byte_at(blend, blend->distances, part.x, y) : blend->spare;
        ptrdiff_t start = (ptrdiff_t)(y - area.y) * area.width + (part.x - area.x);
        float *means = blend->means + start;
        float *totals = blend->totals + start;
#pragma GCC ivdep
        for (int i = 0; i < part.width; i++)
            nadir_blend_add(method, values[i] * balance.gain + balance.offset, weights[i],
                            &means[i], &totals[i]);
    }
}

static bool allocate(Blend *blend)
{
    const NadirTask *task = blend->task;
    const size_t pixels = (size_t)task->area.width * task->area.height;
    const size_t gap = blend->reach;
    blend->pitch = blend->region.width + blend->reach;
    const size_t bytes = blend->reach > 0 ? (size_t)blend->pitch * blend->region.height : 0;
    blend->means = task->scratch(task, (2 * pixels + blend->region.width) * sizeof(float));
    blend->covered = task->scratch(task, 2 * bytes + 4 * gap + blend->region.width);
    if (blend->means == NULL || blend->covered == NULL)
        return false;

    blend->totals = blend->means + pixels;
    blend->row = blend->totals + pixels;
    blend->distances = blend->covered + bytes + gap;
    blend->spare = blend->distances + bytes + gap;
    for (size_t i = 0; i < pixels; i++)
        blend->means[i] = NAN;
    memset(blend->totals, 0, pixels * sizeof(float));
    memset(blend->covered, 0, bytes);
    memset(blend->spare, 1, blend->region.width); /* the weights, if nothing is feathered */
    return true;
}

static void blend_scenes(const NadirTask *task)
{
    const NadirRect area = task->area;
    Blend blend = {
        .task = task, .blending = task->settings, .reach = nadir_blend_reach(task->settings, area)};
    blend.region = nadir_rect_grow(area, blend.reach);
    if (!allocate(&blend))
        return;
    for (int i = 0; blend.reach > 0 && i < task->input_count; i++)
        mark_coverage(&blend, i);
    for (int i = 0; i < task->input_count; i++)
        add_scene(&blend, i);
    for (int y = 0; y < area.height; y++)
        nadir_plane_store_row(task->outputs, area.x, area.y + y, area.width,
                              blend.means + (ptrdiff_t)y * area.width);
}

/* Down each column and then across, as on a GPU. */
static void sum_overlap(const NadirTask *task)
{
    const NadirRect area = task->area;
    NadirOverlapSums columns[NADIR_SPAN] = {0};
    float buffers[2][NADIR_SPAN];
    for (int y = area.y; y < nadir_rect_bottom(area); y++) {
        const float *first = nadir_row_values(&task->inputs[0], area.x, y, area.width, buffers[0]);
        const float *second = nadir_row_values(&task->inputs[1], area.x, y, area.width, buffers[1]);
        for (int i = 0; i < area.width; i++)
            nadir_overlap_add(&columns[i], first[i], second[i]);
    }
    for (int i = 0; i < area.width; i++)
        nadir_overlap_merge(task->partials, &columns[i]);
}

NADIR_KERNELS(mosaic, {"mosaic-blend", blend_scenes}, {"mosaic-overlap", sum_overlap});
