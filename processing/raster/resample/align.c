#include "raster/resample/align.h"

#include "base/error.h"
#include "base/hash.h"
#include "raster/operations/pointwise.h"
#include "raster/operations/pyramid.h"
#include "raster/resample/averaging-maths.h"
#include "raster/transformer.h"

enum {
    PROBES = 7,       /* along a side, to tell whether a way is straight */
    EDGE_POINTS = 65, /* along a side, to find an extent */
};

/* Below this GDAL interpolates, and above it averages. */
static const double least_wide_span = 1 / 0.95;

static gboolean has_offsets(const NadirAlignment *alignment)
{
    return alignment->offsets.planes[0].node != NULL;
}

/* The source pixels that a warp with offsets reads. `analysed_ranges` is the result of the offsets'
 * `bounds`, or NULL if they have none. */
static NadirRect footprint_with_offsets(const NadirNode *node,
                                        const NadirOffsetRange *analysed_ranges, NadirRect area)
{
    const NadirWarping *warping = node->settings;
    const NadirNode *source = node->inputs[0].node;
    const NadirNode *offsets = node->inputs[1].node;
    const int side = NADIR_BOUNDS_CELL;
    const int columns = nadir_divide_up(node->width, side);
    NadirRect footprint = {0};
    for (int y = area.y / side * side; y < nadir_rect_bottom(area); y += side) {
        for (int x = area.x / side * side; x < nadir_rect_right(area); x += side) {
            int cell = y / side * columns + x / side;
            NadirOffsetRange range = analysed_ranges != NULL ? analysed_ranges[cell]
                                                             : nadir_offsets_range(offsets, cell);
            NadirRect part = nadir_rect_intersect((NadirRect){x, y, side, side}, area);
            NadirPosition low = {part.x, part.y};
            NadirPosition high = {nadir_rect_right(part) - 1, nadir_rect_bottom(part) - 1};
            nadir_affine_enclose(&warping->map, &low, &high);
            NadirRect cover =
                nadir_warp_cover((NadirPosition){low.x + range.low[0], low.y + range.low[1]},
                                 (NadirPosition){high.x + range.high[0], high.y + range.high[1]},
                                 nadir_warp_reach(warping) + 1, source->width, source->height);
            if (nadir_rect_is_empty(cover))
                continue;
            if (nadir_rect_is_empty(footprint))
                footprint = cover;
            else
                footprint = nadir_rect_union(footprint, cover);
        }
    }
    return footprint;
}

NadirRect nadir_warp_input_area(const NadirNode *node, const void *analysis, int input,
                                NadirRect area)
{
    const NadirWarping *warping = node->settings;
    if (warping->has_offsets)
        return input > 0 ? area : footprint_with_offsets(node, analysis, area);
    NadirWarp warp = nadir_warp_of(warping, analysis);
    return nadir_warp_footprint(&warp, area, nadir_warp_reach(warping), node->inputs->node->width,
                                node->inputs->node->height);
}

static double snap(double value, double tolerance)
{
    return fabs(value - round(value)) < tolerance ? round(value) + 0.0 : value;
}

/* The way's tangent at a pixel, over `reach` pixels to either side. */
static NadirAffine find_tangent(const NadirWay *way, NadirPosition at, NadirPosition reach)
{
    NadirPosition to[5] = {at,
                           {at.x - reach.x, at.y},
                           {at.x + reach.x, at.y},
                           {at.x, at.y - reach.y},
                           {at.x, at.y + reach.y}};
    way->follow(way->data, to, 5);
    NadirAffine local = {
        {to[0].x, (to[2].x - to[1].x) / 2 / reach.x, (to[4].x - to[3].x) / 2 / reach.y},
        {to[0].y, (to[2].y - to[1].y) / 2 / reach.x, (to[4].y - to[3].y) / 2 / reach.y}};
    return nadir_affine_chain(nadir_affine_shift(-at.x, -at.y), local);
}

static gboolean is_finite(const NadirAffine *map)
{
    return isfinite(map->x[0] + map->y[0]) && nadir_affine_determinant(map) != 0;
}

static NadirPosition probe_at(const NadirWay *way, int index)
{
    int column = (index + PROBES / 2) % PROBES, row = (index / PROBES + PROBES / 2) % PROBES;
    return (NadirPosition){column * (way->width - 1.0) / (PROBES - 1),
                           row * (way->height - 1.0) / (PROBES - 1)};
}

static gboolean find_straight_map(const NadirWay *way, NadirAffine *map)
{
    *map =
        find_tangent(way, probe_at(way, 0), (NadirPosition){way->width / 2.0, way->height / 2.0});
    /* Decimal origins and pixel sizes are inexact, and must not open seams. */
    for (int i = 0; i < 3; i++) {
        map->x[i] = snap(map->x[i], i == 0 ? 1e-4 : 1e-9);
        map->y[i] = snap(map->y[i], i == 0 ? 1e-4 : 1e-9);
    }
    gboolean fits = is_finite(map);
    for (int i = 0; fits && i < PROBES * PROBES; i++) {
        NadirPosition at = probe_at(way, i), straight = nadir_affine_apply(map, at.x, at.y);
        way->follow(way->data, &at, 1);
        fits = hypot(at.x - straight.x, at.y - straight.y) < 1e-3;
    }
    return fits;
}

gboolean nadir_alignment_follow(NadirAlignment *alignment, NadirArena *arena, NadirWay way)
{
    *alignment = (NadirAlignment){way.width, way.height, .step = alignment->step};
    if (find_straight_map(&way, &alignment->map))
        return TRUE;
    /* Of the tangents near the middle, one that lies across a seam is absurdly steep. */
    double least = INFINITY;
    for (int i = 0; i < PROBES * PROBES && (i < 2 || isinf(least)); i++) {
        NadirAffine tangent = find_tangent(&way, probe_at(&way, i), (NadirPosition){0.25, 0.25});
        double steepness = fabs(nadir_affine_determinant(&tangent));
        if (is_finite(&tangent) && steepness < least / 8) {
            least = steepness;
            way.map = tangent;
        }
    }
    if (isinf(least))
        return FALSE;
    alignment->map = way.map;
    alignment->offsets = nadir_offsets_new(arena, &way);
    return TRUE;
}

static void follow_grids(const void *map, NadirPosition *positions, int count)
{
    for (int i = 0; i < count; i++)
        positions[i] = (NadirPosition){positions[i].x + 0.5, positions[i].y + 0.5};
    nadir_grid_map_apply(map, positions, count);
    for (int i = 0; i < count; i++)
        positions[i] = (NadirPosition){positions[i].x - 0.5, positions[i].y - 0.5};
}

static NadirWay way_between(const NadirGridMap *map)
{
    return (NadirWay){follow_grids, map,
                      nadir_hash(nadir_grid_key(&map->from), nadir_grid_key(&map->to)),
                      map->from.width, map->from.height};
}

gboolean nadir_grids_find_affine(const NadirGrid *frame, const NadirGrid *other, NadirAffine *map)
{
    NadirGridMap between;
    if (!nadir_grid_map_init(&between, frame, other, NULL))
        return FALSE;
    NadirWay way = way_between(&between);
    return find_straight_map(&way, map);
}

/* Gives a class map its free code, if it has no way to mark no data. */
static gboolean can_mark_gaps(NadirEncoding *encoding, NadirBand *band)
{
    if (!encoding->has_fill && encoding->type == NADIR_UINT8 && band->legend != NULL &&
        nadir_legend_find(band->legend, NADIR_NO_CLASS) == NULL) {
        *encoding = NADIR_CLASSES;
        band->nodata = NADIR_NO_CLASS;
    }
    return encoding->has_fill || nadir_sample_is_float(encoding->type);
}

static gboolean covers_target(const NadirAlignment *alignment, const NadirNode *source)
{
    NadirPosition low = {0, 0}, high = {alignment->width - 1, alignment->height - 1};
    nadir_affine_enclose(&alignment->map, &low, &high);
    return !has_offsets(alignment) && low.x > -0.5 && low.y > -0.5 &&
           high.x < source->width - 0.5 && high.y < source->height - 0.5;
}

static NadirWarping choose_warping(const NadirAlignment *alignment, const NadirBand *band,
                                   NadirResampling method)
{
    const NadirAffine *map = &alignment->map;
    NadirWarping warping = {.map = *map, .has_offsets = has_offsets(alignment)};
    double spans[2] = {hypot(map->x[1], map->x[2]), hypot(map->y[1], map->y[2])};
    gboolean is_coded = band->legend != NULL || band->role == NADIR_ROLE_QUALITY;
    if (is_coded && method != NADIR_RESAMPLE_MODE)
        method = method == NADIR_RESAMPLE_AVERAGE ? NADIR_RESAMPLE_MODE : NADIR_RESAMPLE_NEAREST;
    warping.method = method;
    NadirWarp warp = nadir_warp_of(&warping, NULL);
    warping.method = method = nadir_warp_method(&warp, &warping);
    gboolean is_box = method >= NADIR_RESAMPLE_AVERAGE;
    if (is_box || (method != NADIR_RESAMPLE_NEAREST && MAX(spans[0], spans[1]) > least_wide_span))
        for (int axis = 0; axis < 2; axis++)
            warping.widths[axis] = (float)CLAMP(spans[axis], is_box ? 0.01 : 1, NADIR_MOST_SPAN);
    return warping;
}

NadirSignal nadir_alignment_apply(const NadirAlignment *alignment, NadirArena *arena,
                                  NadirBand *band, NadirSignal signal, NadirResampling method)
{
    static const NadirOperation operation = {"warp", .exact_area = nadir_warp_input_area,
                                             .takes_tiled_planes = TRUE};
    const NadirAffine *map = &alignment->map;
    NadirWarping warping = choose_warping(alignment, band, method);
    gboolean picks =
        warping.method == NADIR_RESAMPLE_NEAREST || warping.method == NADIR_RESAMPLE_MODE;
    gboolean is_covered = covers_target(alignment, signal.node);
    NadirEncoding encoding = signal.node->encoding;
    band->has_nodata |= !is_covered;
    band->grid = NULL;

    if (warping.method == NADIR_RESAMPLE_NEAREST && !warping.has_offsets && map->x[2] == 0 &&
        map->y[1] == 0 && map->x[1] > 0 && map->y[2] > 0 &&
        (is_covered || encoding.has_fill || nadir_sample_is_float(encoding.type))) {
        /* A centre on a border goes to the later pixel, as in GDAL. */
        NadirPicking picking = {map->x[1], map->x[0] + 0.5 - map->x[1] / 2 + 2e-6, map->y[2],
                                map->y[0] + 0.5 - map->y[2] / 2 + 2e-6};
        return nadir_signal_pick(arena, signal, picking, alignment->width, alignment->height);
    }
    /* Any transfer commutes with picking, and a linear one with weighing. */
    NadirTransfer later = picks || signal.transfer.kind == NADIR_TRANSFER_LINEAR
                              ? signal.transfer
                              : (NadirTransfer){0};
    if (later.kind != NADIR_TRANSFER_NONE)
        signal.transfer = (NadirTransfer){0};
    if (!picks || nadir_sample_size(encoding.type) > 2 || encoding.type == NADIR_INT8 ||
        !can_mark_gaps(&encoding, band)) {
        encoding = NADIR_VALUES;
        band->legend = NULL;
    }
    NadirSignal inputs[] = {
        warping.widths[0] > 0 ? nadir_signal_resolve(arena, signal, alignment->step) : signal,
        alignment->offsets.planes[0], alignment->offsets.planes[1]};
    NadirNode node = {
        .operation = &operation,
        .inputs = inputs,
        .input_count = warping.has_offsets ? 3 : 1,
        .analysis = alignment->offsets.bounds,
        NADIR_SETTINGS(warping),
        .encoding = encoding,
        .width = alignment->width,
        .height = alignment->height,
        .shrink = (int)CLAMP(round(sqrt(fabs(nadir_affine_determinant(map)))), 1, NADIR_TILE),
        .step = alignment->step};
    return (NadirSignal){nadir_node_new(arena, &node), 0, later};
}

/* Finer side bands stay as much finer. */
static void align_side_bands(NadirArena *arena, const NadirImage *image, NadirImage *aligned,
                             NadirResampling method, int step)
{
    aligned->side_bands = image->side_bands;
    aligned->side_band_count = image->side_band_count;
    const NadirImage **sides = nadir_image_edit_side_bands(arena, aligned);
    for (int i = 0; i < image->side_band_count; i++) {
        double fineness = MAX(
            round(nadir_grid_pixel_size(&image->grid) / nadir_grid_pixel_size(&sides[i]->grid)), 1);
        NadirGrid grid = nadir_grid_scale(&aligned->grid, 1 / MIN(fineness, 8));
        g_autoptr(GError) cause = NULL;
        const NadirImage *side = nadir_image_align(arena, sides[i], &grid, method, step, &cause);
        NadirImage *copy = nadir_image_copy(arena, side != NULL ? side : sides[i]);
        copy->refusal =
            side != NULL ? sides[i]->refusal : nadir_arena_string(arena, cause->message);
        sides[i] = copy;
    }
}

static gboolean fail_unplaced(const NadirGrid *own, const NadirGrid *grid, GError **error)
{
    return nadir_fail(error, NADIR_ERROR_SCENE,
                      _("One raster is %d × %d pixels and the other %d × %d, and one of them has "
                        "no position on a map."),
                      own->width, own->height, grid->width, grid->height);
}

static gboolean align_grids(NadirAlignment *alignment, NadirArena *arena, const NadirGrid *source,
                            const NadirGrid *target, GError **error)
{
    NadirGridMap *map = nadir_arena_alloc(arena, NadirGridMap, 1);
    if (!source->has_transform || !target->has_transform)
        return fail_unplaced(source, target, error);
    if (!nadir_grid_map_init(map, target, source, error))
        return FALSE;
    return nadir_alignment_follow(alignment, arena, way_between(map)) ||
           nadir_fail(error, NADIR_ERROR_SCENE,
                      _("The rasters do not overlap: %s cannot show the other's ground."),
                      nadir_grid_crs(source));
}

/* Two files with the same numbers for their position are taken alike if only one names a system. */
static gboolean lies_on(const NadirGrid *own, const NadirGrid *grid)
{
    NadirGrid named = *own;
    if (nadir_grid_definition(own) == NULL || nadir_grid_definition(grid) == NULL)
        named.projection = grid->projection;
    return nadir_grid_matches(&named, grid);
}

const NadirImage *nadir_image_align(NadirArena *arena, const NadirImage *image,
                                    const NadirGrid *grid, NadirResampling method, int step,
                                    GError **error)
{
    if (lies_on(&image->grid, grid))
        return image;
    NadirAlignment alignment = {.step = step};
    if (!align_grids(&alignment, arena, &image->grid, grid, error))
        return NULL;
    const NadirAffine *map = &alignment.map;
    double span = MAX(hypot(map->x[1], map->x[2]), hypot(map->y[1], map->y[2]));
    int level = method != NADIR_RESAMPLE_NEAREST && span > NADIR_MOST_SPAN
                    ? (int)MIN(ceil(log2(span / NADIR_MOST_SPAN)), 8)
                    : 0;
    const NadirImage *source = nadir_image_reduce(arena, image, level);
    if (level > 0 && !align_grids(&alignment, arena, &source->grid, grid, error))
        return NULL;

    NadirImage *aligned = nadir_image_copy(arena, source);
    aligned->grid = *grid;
    for (int i = 0; i < image->band_count; i++) {
        aligned->signals[i] = nadir_alignment_apply(&alignment, arena, &aligned->bands[i],
                                                    source->signals[i], method);
        if (nadir_affine_is_shift(map) && !has_offsets(&alignment))
            aligned->bands[i].grid = image->bands[i].grid;
    }
    align_side_bands(arena, image, aligned, method, step);
    return aligned;
}

/* A grid around a pole has every longitude, and the pole is on none of its edges. */
static void enclose_poles(const NadirGrid *frame, const NadirGrid *other, NadirPosition *low,
                          NadirPosition *high)
{
    const NadirProjection *system = frame->projection;
    if (system == NULL || system->full_turn == 0 || system->metres_per_unit > 0 ||
        other->projection->full_turn > 0)
        return;
    for (int sign = -1; sign <= 1; sign += 2) {
        NadirPosition pole = {0, sign * 90};
        if (!nadir_grid_from_degrees(other, &pole, 1) ||
            !(pole.x > 0 && pole.x < other->width && pole.y > 0 && pole.y < other->height))
            continue;
        double west[2], east[2];
        nadir_grid_from_map(frame, (double[]){-system->full_turn / 2, sign * system->full_turn / 4},
                            west);
        nadir_grid_from_map(frame, (double[]){system->full_turn / 2, sign * system->full_turn / 4},
                            east);
        *low = (NadirPosition){fmin(west[0], east[0]), fmin(low->y, west[1])};
        *high = (NadirPosition){fmax(west[0], east[0]), fmax(high->y, west[1])};
    }
}

gboolean nadir_grid_enclose(const NadirGrid *frame, const NadirGrid *other, NadirPosition *low,
                            NadirPosition *high, GError **error)
{
    NadirGridMap map;
    if (!nadir_grid_map_init(&map, other, frame, error))
        return FALSE;
    /* The frame is moved under the other's middle, so that no longitude wraps within it. */
    NadirPosition middle = {other->width / 2.0, other->height / 2.0};
    nadir_grid_map_apply(&map, &middle, 1);
    NadirPosition shift = {middle.x - frame->width / 2.0, middle.y - frame->height / 2.0};
    double corner[2];
    if (!isfinite(shift.x + shift.y))
        shift = (NadirPosition){0, 0};
    nadir_grid_to_map(frame, shift.x, shift.y, corner);
    map.to.transform[0] = corner[0];
    map.to.transform[3] = corner[1];

    *low = (NadirPosition){INFINITY, INFINITY};
    *high = (NadirPosition){-INFINITY, -INFINITY};
    const int last = map.transformer != NULL ? EDGE_POINTS - 1 : 1;
    for (int row = 0; row <= last; row++) {
        for (int column = 0; column <= last; column++) {
            if (row % last != 0 && column % last != 0 && (row % 8 != 0 || column % 8 != 0))
                continue;
            NadirPosition at = {(double)other->width * column / last,
                                (double)other->height * row / last};
            nadir_grid_map_apply(&map, &at, 1);
            *low = (NadirPosition){fmin(low->x, at.x + shift.x), fmin(low->y, at.y + shift.y)};
            *high = (NadirPosition){fmax(high->x, at.x + shift.x), fmax(high->y, at.y + shift.y)};
        }
    }
    if (map.transformer != NULL)
        enclose_poles(frame, other, low, high);
    return TRUE;
}

gboolean nadir_grid_find_extent(const NadirGrid *frame, const NadirGrid *other, NadirRect *extent,
                                GError **error)
{
    NadirPosition low, high;
    if (!nadir_grid_enclose(frame, other, &low, &high, error))
        return FALSE;
    *extent = nadir_rect_between(
        nadir_whole_pixel(floor(low.x + 1e-3)), nadir_whole_pixel(floor(low.y + 1e-3)),
        nadir_whole_pixel(ceil(high.x - 1e-3)), nadir_whole_pixel(ceil(high.y - 1e-3)));
    return TRUE;
}

gboolean nadir_grids_check_overlap(const NadirGrid *frame, const NadirGrid *other, const char *what,
                                   GError **error)
{
    if (lies_on(other, frame))
        return TRUE;
    /* A small grid can be shown in a large one's system, but seldom the other way round. */
    NadirRect there, here;
    gboolean are_related = frame->has_transform && other->has_transform
                               ? nadir_grid_find_extent(other, frame, &there, error) &&
                                     nadir_grid_find_extent(frame, other, &here, error)
                               : fail_unplaced(other, frame, error);
    if (!are_related) {
        g_prefix_error(error, "%s: ", what);
        return FALSE;
    }
    gboolean is_global = other->projection != NULL && other->projection->full_turn > 0;
    return (!nadir_rect_is_empty(nadir_rect_intersect(there, nadir_grid_bounds(other))) &&
            (is_global ||
             !nadir_rect_is_empty(nadir_rect_intersect(here, nadir_grid_bounds(frame))))) ||
           nadir_fail(error, NADIR_ERROR_SCENE,
                      _("%s: It does not overlap the scene, but lies elsewhere."), what);
}
