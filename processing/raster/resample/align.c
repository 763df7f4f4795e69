#include "raster/resample/align.h"

#include "base/error.h"
#include "base/hash.h"
#include "raster/class-map.h"
#include "raster/operations/pointwise.h"
#include "raster/operations/pyramid.h"
#include "raster/resample/averaging-maths.h"
#include "raster/transformer.h"

enum {
    PROBES = 7,           /* along a side, to tell whether a transform is affine */
    EDGE_POINTS = 65,     /* along a side, to find an extent */
    INNER_POINT_STEP = 8, /* of the points inside the edges, every eighth row and column is used */
    MAX_REDUCTION_LEVEL = 8,
    MAX_SIDE_BAND_RATIO = 8, /* of the image's pixel size to a side band's */
};

/* In source pixels for each target pixel. Below this GDAL interpolates, and above it averages. */
static const double min_averaged_span = 1 / 0.95;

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
            NadirRect cover = nadir_warp_box_footprint(
                (NadirPosition){low.x + range.low[0], low.y + range.low[1]},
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
    if (warping->has_offsets && input > 0)
        return area;
    if (warping->has_offsets)
        return footprint_with_offsets(node, analysis, area);
    NadirWarp warp = nadir_warp_of(warping, analysis);
    return nadir_warp_footprint(&warp, area, nadir_warp_reach(warping), node->inputs->node->width,
                                node->inputs->node->height);
}

/* To a whole number, if one is near. Adding 0 turns −0 into 0, which matters to cache keys. */
static double snap(double value, double tolerance)
{
    return fabs(value - round(value)) < tolerance ? round(value) + 0.0 : value;
}

/* The transform's tangent at a pixel, by central differences over `step` pixels to either side. */
static NadirAffine find_tangent(const NadirPixelTransform *transform, NadirPosition at,
                                NadirPosition step)
{
    NadirPosition to[5] = {at,
                           {at.x - step.x, at.y},
                           {at.x + step.x, at.y},
                           {at.x, at.y - step.y},
                           {at.x, at.y + step.y}};
    transform->apply(transform->data, to, 5);
    NadirAffine local = {
        {to[0].x, (to[2].x - to[1].x) / 2 / step.x, (to[4].x - to[3].x) / 2 / step.y},
        {to[0].y, (to[2].y - to[1].y) / 2 / step.x, (to[4].y - to[3].y) / 2 / step.y}};
    return nadir_affine_chain(nadir_affine_shift(-at.x, -at.y), local);
}

static gboolean is_invertible(const NadirAffine *map)
{
    return isfinite(map->x[0] + map->y[0]) && nadir_affine_determinant(map) != 0;
}

/* The probes form a lattice over the target. The first is its centre. */
static NadirPosition probe_position(const NadirPixelTransform *transform, int index)
{
    int column = (index + PROBES / 2) % PROBES;
    int row = (index / PROBES + PROBES / 2) % PROBES;
    return (NadirPosition){column * (transform->width - 1.0) / (PROBES - 1),
                           row * (transform->height - 1.0) / (PROBES - 1)};
}

/* FALSE unless the map is right to a thousandth of a pixel at every probe. */
static gboolean fit_affine(const NadirPixelTransform *transform, NadirAffine *map)
{
    *map = find_tangent(transform, probe_position(transform, 0),
                        (NadirPosition){transform->width / 2.0, transform->height / 2.0});
    /* Decimal origins and pixel sizes are inexact, and must not open seams. */
    for (int i = 0; i < 3; i++) {
        map->x[i] = snap(map->x[i], i == 0 ? 1e-4 : 1e-9);
        map->y[i] = snap(map->y[i], i == 0 ? 1e-4 : 1e-9);
    }
    if (!is_invertible(map))
        return FALSE;
    for (int i = 0; i < PROBES * PROBES; i++) {
        NadirPosition at = probe_position(transform, i);
        NadirPosition expected = nadir_affine_apply(map, at.x, at.y);
        transform->apply(transform->data, &at, 1);
        gboolean fits = hypot(at.x - expected.x, at.y - expected.y) < 1e-3;
        if (!fits)
            return FALSE;
    }
    return TRUE;
}

gboolean nadir_alignment_fit(NadirAlignment *alignment, NadirArena *arena,
                             NadirPixelTransform transform)
{
    *alignment = (NadirAlignment){
        .width = transform.width, .height = transform.height, .step = alignment->step};
    if (fit_affine(&transform, &alignment->map))
        return TRUE;
    /* Of the tangents near the middle, one that lies across a seam is absurdly steep. */
    double min_steepness = INFINITY;
    for (int i = 0; i < PROBES * PROBES && (i < 2 || isinf(min_steepness)); i++) {
        NadirAffine tangent =
            find_tangent(&transform, probe_position(&transform, i), (NadirPosition){0.25, 0.25});
        double steepness = fabs(nadir_affine_determinant(&tangent));
        if (is_invertible(&tangent) && steepness < min_steepness / 8) {
            min_steepness = steepness;
            transform.map = tangent;
        }
    }
    if (isinf(min_steepness))
        return FALSE;
    alignment->map = transform.map;
    alignment->offsets = nadir_offsets_new(arena, &transform);
    return TRUE;
}

/* A grid map counts from the outer corner, and a transform from the first pixel's centre. */
static void apply_grid_map(const void *map, NadirPosition *positions, int count)
{
    for (int i = 0; i < count; i++)
        positions[i] = (NadirPosition){positions[i].x + 0.5, positions[i].y + 0.5};
    nadir_grid_map_apply(map, positions, count);
    for (int i = 0; i < count; i++)
        positions[i] = (NadirPosition){positions[i].x - 0.5, positions[i].y - 0.5};
}

static NadirPixelTransform transform_between(const NadirGridMap *map)
{
    return (NadirPixelTransform){
        .apply = apply_grid_map,
        .data = map,
        .key = nadir_hash(nadir_grid_key(&map->from), nadir_grid_key(&map->to)),
        .width = map->from.width,
        .height = map->from.height};
}

gboolean nadir_grids_find_affine(const NadirGrid *frame, const NadirGrid *other, NadirAffine *map)
{
    NadirGridMap between;
    if (!nadir_grid_map_init(&between, frame, other, NULL))
        return FALSE;
    NadirPixelTransform transform = transform_between(&between);
    return fit_affine(&transform, map);
}

static gboolean covers_target(const NadirAlignment *alignment, const NadirNode *source)
{
    NadirPosition low = {0, 0};
    NadirPosition high = {alignment->width - 1, alignment->height - 1};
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
    gboolean is_categorical = band->legend != NULL || band->role == NADIR_ROLE_QUALITY;
    if (is_categorical && method != NADIR_RESAMPLE_MODE)
        method = method == NADIR_RESAMPLE_AVERAGE ? NADIR_RESAMPLE_MODE : NADIR_RESAMPLE_NEAREST;
    warping.method = method;
    NadirWarp warp = nadir_warp_of(&warping, NULL);
    method = nadir_warp_method(&warp, &warping);
    warping.method = method;
    gboolean is_box = method >= NADIR_RESAMPLE_AVERAGE;
    gboolean is_widened =
        method != NADIR_RESAMPLE_NEAREST && MAX(spans[0], spans[1]) > min_averaged_span;
    if (is_box || is_widened) {
        double min_width = is_box ? 0.01 : 1;
        for (int axis = 0; axis < 2; axis++)
            warping.widths[axis] = (float)CLAMP(spans[axis], min_width, NADIR_MAX_SPAN_PIXELS);
    }
    return warping;
}

/* Whether the map only scales and shifts, without a turn or a flip. */
static gboolean is_axis_aligned(const NadirAffine *map)
{
    return map->x[2] == 0 && map->y[1] == 0 && map->x[1] > 0 && map->y[2] > 0;
}

static NadirPicking picking_for(const NadirAffine *map)
{
    /* A centre on a border goes to the later pixel, as in GDAL. */
    const double bias = 2e-6;
    return (NadirPicking){.scale_x = map->x[1],
                          .offset_x = map->x[0] + 0.5 - map->x[1] / 2 + bias,
                          .scale_y = map->y[2],
                          .offset_y = map->y[0] + 0.5 - map->y[2] / 2 + bias};
}

NadirSignal nadir_alignment_apply(const NadirAlignment *alignment, NadirArena *arena,
                                  NadirBand *band, NadirSignal signal, NadirResampling method)
{
    static const NadirOperation operation = {
        .name = "warp", .exact_area = nadir_warp_input_area, .takes_tiled_planes = TRUE};
    const NadirAffine *map = &alignment->map;
    NadirWarping warping = choose_warping(alignment, band, method);
    gboolean picks =
        warping.method == NADIR_RESAMPLE_NEAREST || warping.method == NADIR_RESAMPLE_MODE;
    gboolean is_covered = covers_target(alignment, signal.node);
    NadirEncoding encoding = signal.node->encoding;
    band->has_nodata |= !is_covered;
    band->grid = NULL;

    if (warping.method == NADIR_RESAMPLE_NEAREST && !warping.has_offsets && is_axis_aligned(map) &&
        (is_covered || encoding.has_fill || nadir_sample_is_float(encoding.type)))
        return nadir_signal_pick(arena, signal, picking_for(map), alignment->width,
                                 alignment->height);

    /* Any transfer commutes with picking, and a linear one with weighing. */
    NadirTransfer deferred = {0};
    if (picks || signal.transfer.kind == NADIR_TRANSFER_LINEAR)
        deferred = signal.transfer;
    if (deferred.kind != NADIR_TRANSFER_NONE)
        signal.transfer = (NadirTransfer){0};
    if (!picks || nadir_sample_size(encoding.type) > 2 || encoding.type == NADIR_INT8 ||
        !nadir_band_reserve_nodata(band, &encoding))
        encoding = NADIR_VALUES;
    NadirSignal inputs[] = {signal, alignment->offsets.planes[0], alignment->offsets.planes[1]};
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
    /* The GPU's averaging kernel reads plain floats. The CPU's converts as it loads. */
    if (warping.widths[0] > 0) {
        node.on_cpu = nadir_node_new(arena, &node);
        inputs[0] = nadir_signal_resolve(arena, signal, alignment->step);
    }
    return (NadirSignal){.node = nadir_node_new(arena, &node), .transfer = deferred};
}

/* Finer side bands stay as much finer. */
static void align_side_bands(NadirArena *arena, const NadirImage *image, NadirImage *aligned,
                             NadirResampling method, int step)
{
    aligned->side_bands = image->side_bands;
    aligned->side_band_count = image->side_band_count;
    const NadirImage **sides = nadir_image_edit_side_bands(arena, aligned);
    for (int i = 0; i < image->side_band_count; i++) {
        double ratio = MAX(
            round(nadir_grid_pixel_size(&image->grid) / nadir_grid_pixel_size(&sides[i]->grid)), 1);
        NadirGrid grid = nadir_grid_scale(&aligned->grid, 1 / MIN(ratio, MAX_SIDE_BAND_RATIO));
        g_autoptr(GError) cause = NULL;
        const NadirImage *side = nadir_image_align(arena, sides[i], &grid, method, step, &cause);
        NadirImage *copy = nadir_image_copy(arena, side != NULL ? side : sides[i]);
        copy->skip_reason = sides[i]->skip_reason;
        if (side == NULL)
            copy->skip_reason = nadir_arena_string(arena, cause->message);
        sides[i] = copy;
    }
}

static gboolean fail_not_georeferenced(const NadirGrid *own, const NadirGrid *grid, GError **error)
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
        return fail_not_georeferenced(source, target, error);
    if (!nadir_grid_map_init(map, target, source, error))
        return FALSE;
    if (!nadir_alignment_fit(alignment, arena, transform_between(map)))
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("The rasters do not overlap: %s cannot show the other's ground."),
                          nadir_grid_crs(source));
    return TRUE;
}

/* Two files with the same numbers for their position are taken alike if only one names a CRS. */
static gboolean is_same_grid(const NadirGrid *own, const NadirGrid *grid)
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
    if (is_same_grid(&image->grid, grid))
        return image;
    NadirAlignment alignment = {.step = step};
    if (!align_grids(&alignment, arena, &image->grid, grid, error))
        return NULL;
    const NadirAffine *map = &alignment.map;
    double span = MAX(hypot(map->x[1], map->x[2]), hypot(map->y[1], map->y[2]));
    int level = 0;
    if (method != NADIR_RESAMPLE_NEAREST && span > NADIR_MAX_SPAN_PIXELS)
        level = (int)MIN(ceil(log2(span / NADIR_MAX_SPAN_PIXELS)), MAX_REDUCTION_LEVEL);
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
    const NadirProjection *projection = frame->projection;
    if (projection == NULL || projection->full_turn == 0 || projection->metres_per_unit > 0 ||
        other->projection->full_turn > 0)
        return;
    for (int sign = -1; sign <= 1; sign += 2) {
        NadirPosition pole = {0, sign * 90};
        if (!nadir_grid_from_degrees(other, &pole, 1) ||
            !(pole.x > 0 && pole.x < other->width && pole.y > 0 && pole.y < other->height))
            continue;
        double west[2], east[2];
        nadir_grid_from_map(
            frame, (double[]){-projection->full_turn / 2, sign * projection->full_turn / 4}, west);
        nadir_grid_from_map(
            frame, (double[]){projection->full_turn / 2, sign * projection->full_turn / 4}, east);
        *low = (NadirPosition){fmin(west[0], east[0]), fmin(low->y, west[1])};
        *high = (NadirPosition){fmax(west[0], east[0]), fmax(high->y, west[1])};
    }
}

static void extend_box(NadirPosition *low, NadirPosition *high, NadirPosition at)
{
    *low = (NadirPosition){fmin(low->x, at.x), fmin(low->y, at.y)};
    *high = (NadirPosition){fmax(high->x, at.x), fmax(high->y, at.y)};
}

/* Where the edge of a world map runs between two points of a row, their images lie far apart.
 * Bisection then reaches both sides of that edge. */
static void enclose_seam(const NadirGridMap *map, NadirPosition left, double right_x,
                         NadirPosition *low, NadirPosition *high)
{
    const int max_halvings = 30;
    for (int i = 0; i < max_halvings; i++) {
        const double middle_x = (left.x + right_x) / 2;
        NadirPosition images[] = {left, {middle_x, left.y}, {right_x, left.y}};
        nadir_grid_map_apply(map, images, G_N_ELEMENTS(images));
        double left_jump = fabs(images[1].x - images[0].x);
        double right_jump = fabs(images[2].x - images[1].x);
        if (left_jump > 4 * right_jump)
            right_x = middle_x;
        else if (right_jump > 4 * left_jump)
            left.x = middle_x;
        else
            return;
        extend_box(low, high, images[1]);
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
    const gboolean may_cross_seam =
        map.transformer != NULL && nadir_transformer_takes_degrees(map.transformer);
    for (int row = 0; row <= last; row++) {
        for (int column = 0; column <= last; column++) {
            gboolean is_on_edge = row % last == 0 || column % last == 0;
            gboolean is_inner_point = row % INNER_POINT_STEP == 0 && column % INNER_POINT_STEP == 0;
            if (!is_on_edge && !is_inner_point)
                continue;
            NadirPosition at = {(double)other->width * column / last,
                                (double)other->height * row / last};
            if (may_cross_seam && is_inner_point && column < last)
                enclose_seam(&map, at, (double)other->width * (column + INNER_POINT_STEP) / last,
                             low, high);
            nadir_grid_map_apply(&map, &at, 1);
            extend_box(low, high, at);
        }
    }
    *low = (NadirPosition){low->x + shift.x, low->y + shift.y};
    *high = (NadirPosition){high->x + shift.x, high->y + shift.y};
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

static gboolean touches(NadirRect extent, const NadirGrid *grid)
{
    return !nadir_rect_is_empty(nadir_rect_intersect(extent, nadir_grid_bounds(grid)));
}

gboolean nadir_grids_check_overlap(const NadirGrid *frame, const NadirGrid *other, const char *what,
                                   GError **error)
{
    if (is_same_grid(other, frame))
        return TRUE;
    NadirRect frame_in_other, other_in_frame;
    gboolean are_related = FALSE;
    if (frame->has_transform && other->has_transform)
        are_related = nadir_grid_find_extent(other, frame, &frame_in_other, error) &&
                      nadir_grid_find_extent(frame, other, &other_in_frame, error);
    else
        fail_not_georeferenced(other, frame, error);
    if (!are_related) {
        g_prefix_error(error, "%s: ", what);
        return FALSE;
    }
    /* A small grid can be shown in a large one's CRS, but seldom the other way round. */
    gboolean is_global = other->projection != NULL && other->projection->full_turn > 0;
    if (touches(frame_in_other, other) && (is_global || touches(other_in_frame, frame)))
        return TRUE;
    return nadir_fail(error, NADIR_ERROR_SCENE,
                      _("%s: It does not overlap the scene, but lies elsewhere."), what);
}
