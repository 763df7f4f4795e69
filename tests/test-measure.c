/* Statistics and masked images, against a test of every pixel's centre. */
#include "engine/sweep.h"
#include "methods/statistics/keep-where.h"
#include "methods/statistics/zones.h"
#include "open.h"

typedef struct {
    int width, height, band_count;
    NadirEncoding encoding;
    double base;
} Pattern;

typedef struct {
    const NadirPosition *vertices;
    int count;
} Region;

/* The host executor, unless the test is linked with the real back end. */
static const NadirDevice *device;

static double stored_value(const Pattern *pattern, int band, int x, int y)
{
    if ((x * 7 + y * 13 + band) % 11 == 0 &&
        (pattern->encoding.has_fill || nadir_sample_is_float(pattern->encoding.type)))
        return NAN;
    return pattern->base + (x * 31 + y * 17 + band * 5) % 97;
}

static gboolean read_block(const NadirNode *node, const NadirPlane *outputs, GError **error)
{
    const Pattern *pattern = node->settings;
    NadirRect area = outputs->area;
    for (int band = 0; band < pattern->band_count; band++) {
        for (int i = 0; i < area.width * area.height; i++) {
            int x = area.x + i % area.width;
            int y = area.y + i / area.width;
            double value = stored_value(pattern, band, x, y);
            if (isnan(value) && pattern->encoding.has_fill)
                value = (double)pattern->encoding.fill;
            nadir_samples_from_doubles(pattern->encoding.type, nadir_plane_at(&outputs[band], x, y),
                                       1, &value);
        }
    }
    return TRUE;
}

static NadirImage *new_image(NadirArena *arena, const Pattern *pattern)
{
    static const NadirOperation source = {.name = "pattern", .read = read_block};
    static const NadirProjection metres = {.metres_per_unit = 1};
    NadirImage like = {.grid = {.width = pattern->width,
                                .height = pattern->height,
                                .has_transform = TRUE,
                                .transform = {0, 30, 0, 0, 0, -30},
                                .projection = &metres}};
    NadirImage *image = nadir_image_new(arena, &like, pattern->band_count);
    const NadirNode *node = nadir_node_new(arena, &(NadirNode){.operation = &source,
                                                               NADIR_SETTINGS(*pattern),
                                                               .encoding = pattern->encoding,
                                                               .output_count = pattern->band_count,
                                                               .width = pattern->width,
                                                               .height = pattern->height,
                                                               .key = nadir_node_new_identity()});
    for (int i = 0; i < pattern->band_count; i++) {
        image->bands[i] = nadir_band_derived("band", NADIR_QUANTITY_UNKNOWN);
        image->signals[i] = nadir_node_output(node, i);
    }
    return image;
}

static NadirEngine *new_engine(int thread_count, gboolean on_device)
{
    NadirEngine *engine =
        nadir_engine_new(&(NadirEngineOptions){.thread_count = thread_count, .memory = 64 << 20});
    if (on_device && device != NULL)
        nadir_engine_use_device(engine, device);
    return engine;
}

static Region region_of_rect(NadirRect rect, NadirPosition corners[4])
{
    corners[0] = (NadirPosition){rect.x, rect.y};
    corners[1] = (NadirPosition){nadir_rect_right(rect), rect.y};
    corners[2] = (NadirPosition){nadir_rect_right(rect), nadir_rect_bottom(rect)};
    corners[3] = (NadirPosition){rect.x, nadir_rect_bottom(rect)};
    return (Region){corners, 4};
}

static const NadirShapes *place(NadirArena *arena, const NadirImage *image, Region region)
{
    g_autoptr(NadirFeatures) features = nadir_features_new(NULL, (const char *const[]){NULL});
    NadirFeature drawn = {.vertices = (NadirPosition *)region.vertices,
                          .vertex_count = region.count,
                          .rings = &(NadirRing){.end = region.count},
                          .ring_count = region.count > 0,
                          .values = (char *[]){NULL}};
    NadirFeature *feature =
        nadir_features_convert_from_pixels(features, &image->grid, &drawn, NULL);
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

static const NadirImage *mask_to_region(NadirArena *arena, const NadirImage *image, Region region)
{
    return nadir_image_keep_where(arena, image,
                                  nadir_shapes_signal(arena, place(arena, image, region), -1), 0);
}

/* By the winding number of the pixel's centre, which shares nothing with counting crossings. */
static gboolean holds(Region region, int x, int y)
{
    double angle = 0;
    for (int i = 0; i < region.count; i++) {
        NadirPosition a = region.vertices[i];
        NadirPosition b = region.vertices[(i + 1) % region.count];
        double ax = a.x - x - 0.5;
        double ay = a.y - y - 0.5;
        double bx = b.x - x - 0.5;
        double by = b.y - y - 0.5;
        angle += atan2(ax * by - ay * bx, ax * bx + ay * by);
    }
    return lround(angle / (2 * G_PI)) % 2 != 0;
}

static void check_band(const Pattern *pattern, const guint8 *inside, int band,
                       NadirBandStatistics found)
{
    double count = 0;
    double sum = 0;
    double squares = 0;
    double minimum = INFINITY;
    double maximum = -INFINITY;
    for (int i = 0; i < pattern->width * pattern->height; i++) {
        double value = stored_value(pattern, band, i % pattern->width, i / pattern->width);
        if (!inside[i] || isnan(value))
            continue;
        count++;
        sum += value - pattern->base;
        squares += pow(value - pattern->base, 2);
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
    g_assert_cmpfloat_with_epsilon(found.mean, pattern->base + sum / count, 1e-7);
    g_assert_cmpfloat_with_epsilon(found.deviation, sqrt(squares / count - pow(sum / count, 2)),
                                   1e-7);
}

static void check_mask(NadirRun *run, const Pattern *pattern, Region region, const guint8 *inside)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirImage *masked = mask_to_region(arena, new_image(arena, pattern), region);
    g_autofree float *values =
        nadir_read_values(run, masked->signals, 1, nadir_grid_bounds(&masked->grid), NULL);
    for (int i = 0; i < pattern->width * pattern->height; i++) {
        double expected =
            inside[i] ? stored_value(pattern, 0, i % pattern->width, i / pattern->width) : NAN;
        g_assert_true(isnan(expected) ? isnan(values[i]) : values[i] == expected);
    }
}

static void check_region(const Pattern *pattern, Region region)
{
    g_autofree guint8 *inside = g_malloc((size_t)pattern->width * pattern->height);
    guint64 pixels = 0;
    for (int i = 0; i < pattern->width * pattern->height; i++) {
        inside[i] = holds(region, i % pattern->width, i / pattern->width);
        pixels += inside[i];
    }

    for (int on_device = 0; on_device < 2; on_device++) {
        g_autoptr(NadirArena) arena = nadir_arena_new();
        g_autoptr(NadirEngine) engine = new_engine(3, on_device);
        g_auto(NadirRun) run = {.engine = engine};
        const NadirZone *found = measure(&run, arena, new_image(arena, pattern), region);
        g_assert_cmpfloat(found->total.pixels, ==, (double)pixels);
        g_assert_cmpfloat_with_epsilon(found->total.km2, (double)pixels * 0.0009, 1e-9);
        for (int band = 0; band < pattern->band_count; band++)
            check_band(pattern, inside, band, nadir_zone_bands(found)[band]);
        check_mask(&run, pattern, region, inside);
        g_assert_null(nadir_engine_device_failure(engine));
    }
}

/* Concave, self-crossing and partly outside. The floats lie far from 0, where plain sums of squares
 * would cancel. */
static void test_polygons(void)
{
    static const Pattern patterns[] = {
        {301, 263, 2, {NADIR_UINT8, 1, 0}, 1}, {270, 41, 1, {NADIR_INT16, 1, -9999}, -50},
        {83, 290, 2, {NADIR_FLOAT32}, 1e7},    {33, 21, 1, {NADIR_FLOAT64}, 0.5},
        {45, 31, 1, {NADIR_UINT16}, 1000},     {71, 9, 230, {NADIR_UINT16, 1, 0}, 1}};
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (guint i = 0; i < G_N_ELEMENTS(patterns); i++) {
        NadirPosition vertices[9];
        for (guint j = 0; j < G_N_ELEMENTS(vertices); j++)
            vertices[j] =
                (NadirPosition){g_rand_double_range(random, -0.2, 1.2) * patterns[i].width,
                                g_rand_double_range(random, -0.2, 1.2) * patterns[i].height};
        check_region(&patterns[i], (Region){vertices, G_N_ELEMENTS(vertices)});
    }
}

static void test_rectangles(void)
{
    static const Pattern pattern = {
        .width = 60, .height = 40, .band_count = 2, .encoding = {.type = NADIR_FLOAT32}};
    static const NadirRect rects[] = {{3, 5, 20, 7}, {-9, -9, 99, 99}, {59, 39, 1, 1},
                                      {0, 0, 1, 1},  {70, 0, 5, 5},    {4, 4, 0, 0}};
    for (guint i = 0; i < G_N_ELEMENTS(rects); i++) {
        NadirPosition corners[4];
        check_region(&pattern, region_of_rect(rects[i], corners));
    }
    check_region(&pattern, (Region){0});
}

/* The shared edge runs through pixel centres. */
static void test_neighbours_share_no_pixel(void)
{
    static const Pattern pattern = {
        .width = 20, .height = 20, .band_count = 1, .encoding = {.type = NADIR_UINT8}};
    static const NadirPosition halves[2][3] = {{{0, 0}, {20, 20}, {0, 20}},
                                               {{0, 0}, {20, 0}, {20, 20}}};
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autoptr(NadirEngine) engine = new_engine(1, FALSE);
    g_auto(NadirRun) run = {.engine = engine};
    guint64 pixels = 0;
    for (int i = 0; i < 2; i++) {
        pixels += (guint64)measure(&run, arena, new_image(arena, &pattern), (Region){halves[i], 3})
                      ->total.pixels;
    }
    g_assert_cmpuint(pixels, ==, 400);
}

static void test_class_maps_stay_bytes(void)
{
    static const Pattern pattern = {
        .width = 20, .height = 20, .band_count = 1, .encoding = {.type = NADIR_UINT8}};
    static const NadirClass one = {.code = 1, .name = "one"};
    static const NadirLegend legend = {&one, 1};
    g_autoptr(NadirArena) arena = nadir_arena_new();
    NadirImage *image = new_image(arena, &pattern);
    image->bands[0].legend = &legend;
    NadirPosition corners[4];
    const NadirImage *masked =
        mask_to_region(arena, image, region_of_rect((NadirRect){2, 2, 5, 5}, corners));
    g_assert_true(nadir_image_legend(masked) == &legend);
    g_assert_cmpint(masked->signals[0].node->encoding.type, ==, NADIR_UINT8);
    g_assert_cmpint(masked->signals[0].node->encoding.fill, ==, NADIR_NO_CLASS);
    g_assert_cmpfloat(masked->bands[0].nodata, ==, NADIR_NO_CLASS);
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
