/* Takes features from their coordinate system to a grid's pixels, and back. */
#include "raster/features/shapes.h"

#include "base/error.h"
#include "base/hash.h"
#include "raster/features/densify.h"
#include "raster/features/longitudes.h"
#include "raster/ground.h"

enum {
    MAX_PLACEMENTS = 4 /* that a set remembers */
};

static const double tolerance_pixels = 0.002;

/* How far from a projected grid its projection is trusted. */
static const double trusted_margin_degrees = 15;
static const double max_footprint_degrees = 60;

typedef struct {
    const NadirGrid *grid;
    const NadirTransformer *transformer; /* NULL if the features are in the grid's system */
    double tolerance_metres;

    /* If features in degrees go onto a projected grid: the surroundings of that, in degrees. */
    gboolean has_surroundings;
    NadirBox surroundings;

    NadirLongitudeRange longitudes; /* of the grid; the turn is 0 unless its x follows longitude */
    NadirPaths paths;               /* of the feature that is being placed */
} Placer;

/* A projection cannot show the far side of a continent. Pressing the far vertices of a polygon onto
 * a box around the grid leaves the part within the box as it was. */
static void clamp_to_box(NadirPaths paths, NadirBox box, gboolean repeats)
{
    const NadirLongitudeRange range = {.west = box.low.x, .east = box.high.x, .turn = 360};
    nadir_paths_unwrap(paths, range);
    if (repeats)
        nadir_paths_repeat_polygons(paths, range);
    NadirPosition *vertices = (NadirPosition *)paths.vertices->data;
    if (!nadir_boxes_overlap(box, nadir_box_around(vertices, (int)paths.vertices->len)))
        return;
    for (guint i = 0; i < paths.vertices->len; i++) {
        vertices[i].x = CLAMP(vertices[i].x, box.low.x, box.high.x);
        vertices[i].y = CLAMP(vertices[i].y, box.low.y, box.high.y);
    }
}

/* Leaves the feature in the placer's paths, in pixels. If it `repeats`, a polygon over the seam of
 * the longitudes gains a copy. Returns FALSE if the grid's system cannot show a vertex. */
static gboolean project(const Placer *self, const NadirFeature *feature, gboolean repeats)
{
    const NadirPaths paths = self->paths;
    g_array_set_size(paths.vertices, 0);
    g_array_set_size(paths.rings, 0);
    g_array_append_vals(paths.vertices, feature->vertices, feature->vertex_count);
    g_array_append_vals(paths.rings, feature->rings, feature->ring_count);
    if (self->has_surroundings && nadir_feature_is_polygon(feature))
        clamp_to_box(paths, self->surroundings, repeats);
    if (self->transformer != NULL)
        nadir_transformer_apply(self->transformer, (NadirPosition *)paths.vertices->data,
                                paths.vertices->len);
    if (self->longitudes.turn > 0) {
        nadir_paths_unwrap(paths, self->longitudes);
        if (repeats && nadir_feature_is_polygon(feature))
            nadir_paths_repeat_polygons(paths, self->longitudes);
    }
    for (guint i = 0; i < paths.vertices->len; i++) {
        NadirPosition *vertex = &g_array_index(paths.vertices, NadirPosition, i);
        double pixel[2];
        if (!nadir_grid_from_map(self->grid, (double[]){vertex->x, vertex->y}, pixel) ||
            !(fabs(pixel[0]) <= 1e15 && fabs(pixel[1]) <= 1e15))
            return FALSE;
        *vertex = (NadirPosition){pixel[0], pixel[1]};
    }
    return TRUE;
}

static void *copy_items(NadirArena *arena, GArray *array)
{
    return nadir_arena_copy(arena, array->data,
                            (size_t)array->len * g_array_get_element_size(array));
}

/* `corners` has room for the feature's vertices. Most shapes need no more memory than that. */
static NadirShape place_feature(const Placer *self, NadirFeature *feature, NadirArena *arena,
                                NadirPosition *corners)
{
    g_autoptr(NadirFeature) dense = NULL;
    if (self->transformer != NULL)
        dense = nadir_feature_densify(feature, self->transformer, self->tolerance_metres);
    if (feature->vertex_count == 0 || !project(self, dense != NULL ? dense : feature, TRUE))
        return (NadirShape){0};

    NadirShape shape = {.vertices = corners,
                        .vertex_count = (int)self->paths.vertices->len,
                        .rings = feature->rings,
                        .ring_count = (int)self->paths.rings->len,
                        .is_line = feature->is_line,
                        .corners = corners};
    if (shape.vertex_count != feature->vertex_count) {
        shape.vertices = copy_items(arena, self->paths.vertices);
        shape.rings = copy_items(arena, self->paths.rings);
        if (!project(self, feature, FALSE))
            return (NadirShape){0};
    }
    memcpy(corners, self->paths.vertices->data, feature->vertex_count * sizeof *corners);
    return shape;
}

static gboolean find_transformer(const char *from, const char *to, gboolean is_from_features,
                                 const NadirTransformer **transformer, GError **error)
{
    *transformer = NULL;
    if (nadir_crs_equal(from, to))
        return TRUE;
    const char *features_crs = is_from_features ? from : to;
    if (features_crs == NULL)
        return nadir_fail(
            error, NADIR_ERROR_SCENE,
            _("The features have no coordinate system. A shapefile needs its .prj file."));
    if (from == NULL || to == NULL)
        return nadir_fail(
            error, NADIR_ERROR_SCENE,
            _("The scene has no coordinate system, so the features cannot be placed on it."));
    *transformer = nadir_transformer_find(from, to);
    if (*transformer == NULL)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("There is no known way between the coordinate "
                            "systems of the features and the scene."));
    return TRUE;
}

static const char *crs_of(const NadirGrid *grid)
{
    return grid->has_transform ? nadir_grid_definition(grid) : NULL;
}

const char *nadir_features_crs_on(const NadirFeatures *features, const NadirGrid *grid)
{
    return features->takes_scene_crs ? crs_of(grid) : features->crs;
}

/* A grid that is too large, or that holds a pole, has none. */
static void find_surroundings(Placer *self, const char *degrees)
{
    const NadirGrid *grid = self->grid;
    const NadirTransformer *to_degrees = nadir_transformer_find(crs_of(grid), degrees);
    if (to_degrees == NULL)
        return;
    NadirPosition samples[9];
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            double map[2];
            nadir_grid_to_map(grid, column * grid->width / 2.0, row * grid->height / 2.0, map);
            samples[3 * row + column] = (NadirPosition){map[0], map[1]};
        }
    }
    nadir_transformer_apply(to_degrees, samples, G_N_ELEMENTS(samples));
    for (guint i = 0; i < G_N_ELEMENTS(samples); i++) {
        if (isnan(samples[i].x))
            return;
        samples[i].x = samples[0].x + remainder(samples[i].x - samples[0].x, 360);
    }
    NadirBox box = nadir_box_around(samples, G_N_ELEMENTS(samples));
    self->has_surroundings = box.high.x - box.low.x < max_footprint_degrees;
    self->surroundings = (NadirBox){.low = {box.low.x - trusted_margin_degrees,
                                            fmax(box.low.y - trusted_margin_degrees, -89.99)},
                                    .high = {box.high.x + trusted_margin_degrees,
                                             fmin(box.high.y + trusted_margin_degrees, 89.99)}};
}

static NadirLongitudeRange find_longitudes(const NadirGrid *grid)
{
    NadirLongitudeRange range = {.west = INFINITY, .east = -INFINITY};
    if (grid->projection != NULL)
        range.turn = grid->projection->full_turn;
    for (int row = 0; row <= 1; row++) {
        for (int column = 0; column <= 1; column++) {
            double map[2];
            nadir_grid_to_map(grid, column * grid->width, row * grid->height, map);
            range.west = fmin(range.west, map[0]);
            range.east = fmax(range.east, map[0]);
        }
    }
    return range;
}

/* The width in pixels of a turn of the earth, if the grid's rows go all the way round. Else 0. */
static double find_wrap_width(const NadirGrid *grid, double turn)
{
    if (turn == 0 || grid->transform[2] != 0 || grid->transform[4] != 0)
        return 0;
    double width = turn / fabs(grid->transform[1]);
    return grid->width > width - 0.5 ? width : 0;
}

static gboolean init_placer(Placer *self, const NadirFeatures *features, const NadirGrid *grid,
                            GError **error)
{
    *self = (Placer){.grid = grid, .longitudes = find_longitudes(grid)};
    if (features->items->len == 0)
        return TRUE;
    if (!find_transformer(nadir_features_crs_on(features, grid), crs_of(grid), TRUE,
                          &self->transformer, error))
        return FALSE;
    if (self->transformer == NULL)
        return TRUE;
    self->tolerance_metres = tolerance_pixels * nadir_ground_pixel_metres(grid, 1);
    if (nadir_transformer_takes_degrees(self->transformer) &&
        !nadir_transformer_gives_degrees(self->transformer))
        find_surroundings(self, features->crs);
    return TRUE;
}

static NadirShapes *place_all(const NadirFeatures *features, const NadirGrid *grid, GError **error)
{
    Placer placer;
    if (!init_placer(&placer, features, grid, error))
        return NULL;
    g_autoptr(GArray) vertices = g_array_new(FALSE, FALSE, sizeof(NadirPosition));
    g_autoptr(GArray) rings = g_array_new(FALSE, FALSE, sizeof(NadirRing));
    placer.paths = (NadirPaths){.vertices = vertices, .rings = rings};
    size_t count = features->items->len;
    size_t corner_count = 0;
    for (guint i = 0; i < count; i++)
        corner_count += nadir_features_at(features, i)->vertex_count;

    NadirArena *arena = nadir_arena_new();
    NadirShapes *shapes =
        nadir_arena_keep(arena, g_malloc(sizeof *shapes + count * sizeof(NadirShape)), g_free);
    *shapes = (NadirShapes){.arena = arena,
                            .width = grid->width,
                            .height = grid->height,
                            .wrap_width = find_wrap_width(grid, placer.longitudes.turn),
                            .grid_key = nadir_grid_key(grid),
                            .count = (int)count};
    guint64 crs_key =
        nadir_hash(shapes->grid_key, features->crs != NULL ? g_str_hash(features->crs) : 0);
    NadirPosition *corners = nadir_arena_alloc(arena, NadirPosition, corner_count);
    for (guint i = 0; i < count; i++) {
        NadirFeature *feature = nadir_features_at(features, i);
        NadirShape *shape = &shapes->at[i];
        *shape = place_feature(&placer, feature, arena, corners);
        corners += feature->vertex_count;
        shape->bounds = nadir_shape_find_bounds(shape, nadir_grid_bounds(grid));
        shape->key = nadir_hash(feature->key, crs_key);
        shapes->key = nadir_hash(shapes->key, shape->key);
        if (nadir_rect_is_empty(shapes->bounds))
            shapes->bounds = shape->bounds;
        else if (!nadir_rect_is_empty(shape->bounds))
            shapes->bounds = nadir_rect_union(shapes->bounds, shape->bounds);
    }
    return shapes;
}

void nadir_shapes_unref(NadirShapes *shapes)
{
    nadir_arena_unref(shapes->arena);
}

const NadirShapes *nadir_features_place(NadirFeatures *features, NadirArena *arena,
                                        const NadirGrid *grid, GError **error)
{
    nadir_arena_keep(arena, nadir_features_ref(features), (GDestroyNotify)nadir_features_unref);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&features->lock);
    guint64 key = nadir_grid_key(grid);
    NadirShapes *shapes = NULL;
    for (const GList *link = features->placements.head; link != NULL; link = link->next)
        if (((const NadirShapes *)link->data)->grid_key == key)
            shapes = link->data;
    if (shapes == NULL) {
        shapes = place_all(features, grid, error);
        if (shapes == NULL)
            return NULL;
        g_queue_push_head(&features->placements, shapes);
    }
    nadir_arena_depend_on(arena, shapes->arena);
    if (features->placements.length > MAX_PLACEMENTS)
        nadir_shapes_unref(g_queue_pop_tail(&features->placements));
    return shapes;
}

gboolean nadir_shapes_fail_outside(GError **error)
{
    return nadir_fail(error, NADIR_ERROR_SCENE,
                      _("The features lie outside the scene, or hold no pixel's centre: they do "
                        "not overlap it. Check their coordinate system."));
}

const NadirShapes *nadir_features_place_within(NadirFeatures *features, NadirArena *arena,
                                               const NadirGrid *grid, GError **error)
{
    const NadirShapes *shapes = nadir_features_place(features, arena, grid, error);
    if (shapes == NULL || !nadir_rect_is_empty(shapes->bounds))
        return shapes;
    nadir_shapes_fail_outside(error);
    return NULL;
}

NadirFeature *nadir_features_convert_from_pixels(const NadirFeatures *features,
                                                 const NadirGrid *grid,
                                                 const NadirFeature *in_pixels, GError **error)
{
    const NadirTransformer *transformer;
    if (!find_transformer(crs_of(grid), nadir_features_crs_on(features, grid), FALSE, &transformer,
                          error))
        return NULL;
    NadirFeature like = *in_pixels;
    g_autofree NadirPosition *on_map = g_new(NadirPosition, like.vertex_count);
    for (int i = 0; i < like.vertex_count; i++) {
        double map[2];
        nadir_grid_to_map(grid, like.vertices[i].x, like.vertices[i].y, map);
        on_map[i] = (NadirPosition){map[0], map[1]};
    }
    like.vertices = on_map;
    g_autoptr(NadirFeature) feature = nadir_feature_new(&like);
    if (transformer == NULL)
        return g_steal_pointer(&feature);

    g_autoptr(NadirFeature) dense = nadir_feature_densify(
        feature, transformer, tolerance_pixels * nadir_ground_pixel_metres(grid, 1));
    like = *dense;
    g_autofree NadirPosition *moved = g_memdup2(like.vertices, like.vertex_count * sizeof *moved);
    like.vertices = moved;
    nadir_transformer_apply(transformer, moved, like.vertex_count);
    for (int i = 0; i < like.vertex_count; i++) {
        if (isnan(moved[i].x)) {
            g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                        _("That place lies outside the features' coordinate system."));
            return NULL;
        }
    }
    return nadir_feature_new(&like);
}
