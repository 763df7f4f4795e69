/* Statistics and limited images, against a test of every pixel's centre. */
#include "engine/sweep.h"
#include "methods/statistics/limit.h"
#include "methods/statistics/zones.h"
#include "open.h"

typedef struct {
    int width, height, band_count;
    NadirEncoding encoding;
    double base;
} Kind;

typedef struct {
    const NadirPosition *vertices;
    int count;
} Region;

/* The host executor, unless the test is linked with the real back end. */
static const NadirDevice *device;

static double stored_value(const Kind *kind, int band, int x, int y)
{
    if ((x * 7 + y * 13 + band) % 11 == 0 &&
        (kind->encoding.has_fill || nadir_sample_is_float(kind->encoding.type)))
        return NAN;
    return kind->base + (x * 31 + y * 17 + band * 5) % 97;
}

static gboolean read_block(const NadirNode *node, const NadirPlane *outputs, GError **error)
{
    const Kind *kind = node->settings;
    NadirRect area = outputs->area;
    for (int band = 0; band < kind->band_count; band++) {
        for (int i = 0; i < area.width * area.height; i++) {
            int x = area.x + i % area.width, y = area.y + i / area.width;
            double value = stored_value(kind, band, x, y);
            if (isnan(value) && kind->encoding.has_fill)
                value = (double)kind->encoding.fill;
            nadir_samples_from_doubles(kind->encoding.type, nadir_plane_at(&outputs[band], x, y), 1,
                                       &value);
        }
    }
    return TRUE;
}

static NadirImage *new_image(NadirArena *arena, const Kind *kind)
{
    static const NadirOperation source = {.name = "pattern", .read = read_block};
    static const NadirProjection metres = {.metres_per_unit = 1};
    NadirImage like = {.grid = {kind->width, kind->height, TRUE, {0, 30, 0, 0, 0, -30}, &metres}};
    NadirImage *image = nadir_image_new(arena, &like, kind->band_count);
    const NadirNode *node = nadir_node_new(arena, &(NadirNode){.operation = &source,
                                                               NADIR_SETTINGS(*kind),
                                                               .encoding = kind->encoding,
                                                               .output_count = kind->band_count,
                                                               .width = kind->width,
                                                               .height = kind->height,
                                                               .key = nadir_node_new_identity()});
    for (int i = 0; i < kind->band_count; i++) {
        image->bands[i] = nadir_band_derived("band", NADIR_QUANTITY_UNKNOWN);
        image->signals[i] = nadir_node_output(node, i);
    }
    return image;
}

static NadirEngine *new_engine(int thread_count, gboolean on_device)
{
    NadirEngine *engine = nadir_engine_new(&(NadirEngineOptions){thread_count, 64 << 20});
    if (on_device && device != NULL)
        nadir_engine_use_device(engine, device);
    return engine;
}

static Region region_of_rect(NadirRect rect, NadirPosition corners[4])
{
    for (int i = 0; i < 4; i++)
        corners[i] = (NadirPosition){rect.x + (i == 1 || i == 2 ? rect.width : 0),
                                     rect.y + (i >= 2 ? rect.height : 0)};
    return (Region){corners, 4};
}

static const NadirShapes *place(NadirArena *arena, const NadirImage *image, Region region)
{
    g_autoptr(NadirFeatures) features = nadir_features_new(NULL, (const char *const[]){NULL});
    NadirFeature drawn = {.vertices = (NadirPosition *)region.vertices,
                          .vertex_count = region.count,
                          .rings = &(NadirRing){region.count},
                          .ring_count = region.count > 0,
                          .values = (char *[]){NULL}};
    NadirFeature *feature = nadir_features_take_from_pixels(features, &image->grid, &drawn, NULL);
    g_assert_nonnull(feature);
    g_ptr_array_add(features->items, feature);
    return nadir_features_place(features, arena, &image->grid, NULL);
}

static const NadirZone *measure(NadirRun *run, NadirArena *arena, const NadirImage *image,
                                Region region)
{
    return nadir_zones_at(nadir_zones_measure(run, image, place(arena, image, region), -1, NULL),
                          0);
}

static const NadirImage *limit(NadirArena *arena, const NadirImage *image, Region region)
{
    return nadir_image_keep_where(arena, image,
                                  nadir_shapes_signal(arena, place(arena, image, region), -1), 0);
}

/* By the turns of the angle at the pixel's centre, which shares nothing with counting crossings. */
static gboolean holds(Region region, int x, int y)
{
    double angle = 0;
    for (int i = 0; i < region.count; i++) {
        NadirPosition a = region.vertices[i], b = region.vertices[(i + 1) % region.count];
        double ax = a.x - x - 0.5, ay = a.y - y - 0.5, bx = b.x - x - 0.5, by = b.y - y - 0.5;
        angle += atan2(ax * by - ay * bx, ax * bx + ay * by);
    }
    return lround(angle / (2 * G_PI)) % 2 != 0;
}

static void check_band(const Kind *kind, const guint8 *inside, int band, NadirBandStatistics found)
{
    double count = 0, sum = 0, squares = 0, minimum = INFINITY, maximum = -INFINITY;
    for (int i = 0; i < kind->width * kind->height; i++) {
        double value = stored_value(kind, band, i % kind->width, i / kind->width);
        if (!inside[i] || isnan(value))
            continue;
        count++;
        sum += value - kind->base;
        squares += pow(value - kind->base, 2);
        minimum = MIN(minimum, value);
        maximum = MAX(maximum, value);
    }
    g_assert_cmpfloat(found.count, ==, count);
    if (count == 0) {
        g_assert_true(isnan(found.minimum) && isnan(found.mean) && isnan(found.deviation));
        return;
    }
    g_assert_cmpfloat(found.minimum, ==, minimum);
    g_assert_cmpfloat(found.maximum, ==, maximum);
    g_assert_cmpfloat_with_epsilon(found.mean, kind->base + sum / count, 1e-7);
    g_assert_cmpfloat_with_epsilon(found.deviation, sqrt(squares / count - pow(sum / count, 2)),
                                   1e-7);
}

static void check_limit(NadirRun *run, const Kind *kind, Region region, const guint8 *inside)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirImage *limited = limit(arena, new_image(arena, kind), region);
    g_autofree float *values =
        nadir_read_values(run, limited->signals, 1, nadir_grid_bounds(&limited->grid), NULL);
    for (int i = 0; i < kind->width * kind->height; i++) {
        double expected = inside[i] ? stored_value(kind, 0, i % kind->width, i / kind->width) : NAN;
        g_assert_true(isnan(expected) ? isnan(values[i]) : values[i] == expected);
    }
}

static void check_region(const Kind *kind, Region region)
{
    g_autofree guint8 *inside = g_malloc((size_t)kind->width * kind->height);
    guint64 pixels = 0;
    for (int i = 0; i < kind->width * kind->height; i++)
        pixels += inside[i] = holds(region, i % kind->width, i / kind->width);

    for (int on_device = 0; on_device < 2; on_device++) {
        g_autoptr(NadirArena) arena = nadir_arena_new();
        g_autoptr(NadirEngine) engine = new_engine(3, on_device);
        g_auto(NadirRun) run = {.engine = engine};
        const NadirZone *found = measure(&run, arena, new_image(arena, kind), region);
        g_assert_cmpfloat(found->total.pixels, ==, (double)pixels);
        g_assert_cmpfloat_with_epsilon(found->total.km2, (double)pixels * 0.0009, 1e-9);
        for (int band = 0; band < kind->band_count; band++)
            check_band(kind, inside, band, nadir_zone_bands(found)[band]);
        check_limit(&run, kind, region, inside);
        g_assert_null(nadir_engine_device_failure(engine));
    }
}

/* Concave, self-crossing and partly outside. The floats lie far from 0, where plain sums of squares
 * would cancel. */
static void test_polygons(void)
{
    static const Kind kinds[] = {
        {301, 263, 2, {NADIR_UINT8, 1, 0}, 1}, {270, 41, 1, {NADIR_INT16, 1, -9999}, -50},
        {83, 290, 2, {NADIR_FLOAT32}, 1e7},    {33, 21, 1, {NADIR_FLOAT64}, 0.5},
        {45, 31, 1, {NADIR_UINT16}, 1000},     {71, 9, 230, {NADIR_UINT16, 1, 0}, 1}};
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (guint i = 0; i < G_N_ELEMENTS(kinds); i++) {
        NadirPosition vertices[9];
        for (guint j = 0; j < G_N_ELEMENTS(vertices); j++)
            vertices[j] = (NadirPosition){g_rand_double_range(random, -0.2, 1.2) * kinds[i].width,
                                          g_rand_double_range(random, -0.2, 1.2) * kinds[i].height};
        check_region(&kinds[i], (Region){vertices, G_N_ELEMENTS(vertices)});
    }
}

static void test_rectangles(void)
{
    static const Kind kind = {60, 40, 2, {NADIR_FLOAT32}, 0};
    static const NadirRect rects[] = {{3, 5, 20, 7}, {-9, -9, 99, 99}, {59, 39, 1, 1},
                                      {0, 0, 1, 1},  {70, 0, 5, 5},    {4, 4, 0, 0}};
    for (guint i = 0; i < G_N_ELEMENTS(rects); i++) {
        NadirPosition corners[4];
        check_region(&kind, region_of_rect(rects[i], corners));
    }
    check_region(&kind, (Region){0});
}

/* The shared edge runs through pixel centres. */
static void test_neighbours_share_no_pixel(void)
{
    static const Kind kind = {20, 20, 1, {NADIR_UINT8}, 0};
    static const NadirPosition halves[2][3] = {{{0, 0}, {20, 20}, {0, 20}},
                                               {{0, 0}, {20, 0}, {20, 20}}};
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autoptr(NadirEngine) engine = new_engine(1, FALSE);
    g_auto(NadirRun) run = {.engine = engine};
    guint64 pixels = 0;
    for (int i = 0; i < 2; i++) {
        pixels += (guint64)measure(&run, arena, new_image(arena, &kind), (Region){halves[i], 3})
                      ->total.pixels;
    }
    g_assert_cmpuint(pixels, ==, 400);
}

static void test_class_maps_stay_bytes(void)
{
    static const Kind kind = {20, 20, 1, {NADIR_UINT8}, 0};
    static const NadirClass one = {1, "one"};
    static const NadirLegend legend = {&one, 1};
    g_autoptr(NadirArena) arena = nadir_arena_new();
    NadirImage *image = new_image(arena, &kind);
    image->bands[0].legend = &legend;
    NadirPosition corners[4];
    const NadirImage *limited =
        limit(arena, image, region_of_rect((NadirRect){2, 2, 5, 5}, corners));
    g_assert_true(nadir_image_legend(limited) == &legend);
    g_assert_cmpint(limited->signals[0].node->encoding.type, ==, NADIR_UINT8);
    g_assert_cmpint(limited->signals[0].node->encoding.fill, ==, NADIR_NO_CLASS);
    g_assert_cmpfloat(limited->bands[0].nodata, ==, NADIR_NO_CLASS);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    const char *reason;
    device = nadir_cuda_open(&reason);
    g_test_add_func("/measure/polygons", test_polygons);
    g_test_add_func("/measure/rectangles", test_rectangles);
    g_test_add_func("/measure/neighbours-share-no-pixel", test_neighbours_share_no_pixel);
    g_test_add_func("/measure/class-maps-stay-bytes", test_class_maps_stay_bytes);
    return g_test_run();
}
