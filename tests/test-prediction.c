/* How many pixels a model is applied to, when a slider moves and for a sample. */
#include "engine/backend.h"
#include "engine/sweep.h"
#include "methods/learning/model.h"
#include "methods/learning/prediction.h"
#include "raster/operations/pyramid.h"

enum {
    WIDTH = 600,
    HEIGHT = 300,
};

static atomic_int classified_pixels;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
gboolean __real_nadir_backend_run(NadirBackend *backend, const char *kernel, const NadirTask *task,
                                  GError **error);
gboolean __wrap_nadir_backend_run(NadirBackend *backend, const char *kernel, const NadirTask *task,
                                  GError **error);

gboolean __wrap_nadir_backend_run(NadirBackend *backend, const char *kernel, const NadirTask *task,
                                  GError **error)
{
    if (g_str_equal(kernel, "model-nearest"))
        classified_pixels += task->area.width * task->area.height;
    return __real_nadir_backend_run(backend, kernel, task, error);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static gboolean read_speckle(const NadirNode *node, const NadirPlane *output, GError **error)
{
    for (int y = output->area.y; y < nadir_rect_bottom(output->area); y++)
        for (int x = output->area.x; x < nadir_rect_right(output->area); x++)
            *(float *)nadir_plane_at(output, x, y) = (float)((x * x + 7 * x * y + y) % 11) / 10;
    return TRUE;
}

/* Two classes, around 0 and around 1. */
static GBytes *make_model(const NadirNode *node, NadirRun *run, GError **error)
{
    NadirClassifier *model = nadir_model_new(&(NadirClassifier){
        .kind = NADIR_MODEL_DISTANCE, .band_count = 1, .class_count = 2, .labels = {0, 1}});
    memcpy((float *)nadir_model_terms(model, 0), (float[]){0, 2, 1, 2}, 4 * sizeof(float));
    return g_bytes_new_take(model, nadir_model_size(model));
}

static const NadirImage *plan_map(NadirArena *arena, NadirClassOutput output, double smoothing)
{
    static const NadirOperation reading = {.name = "speckle", .read = read_speckle};
    static const NadirOperation training = {.name = "two-classes", .analyse = make_model};
    static const NadirClass classes[] = {{.code = 1}, {.code = 2}};
    static const NadirLegend legend = {.classes = classes, .count = 2};
    const NadirSignal band = {.node = nadir_node_new(arena, &(NadirNode){.operation = &reading,
                                                                         .encoding = NADIR_VALUES,
                                                                         .width = WIDTH,
                                                                         .height = HEIGHT})};
    const NadirPrediction prediction = {
        .model =
            nadir_node_new(arena, &(NadirNode){.operation = &training, .width = 1, .height = 1}),
        .kind = NADIR_MODEL_DISTANCE,
        .bands = &band,
        .band_count = 1,
        .legend = &legend,
        .output = output,
        .smoothing = smoothing,
        .margin = 0.5};
    return nadir_image_new_single(arena, &(NadirImage){.grid = {.width = WIDTH, .height = HEIGHT}},
                                  nadir_band_derived("classes", NADIR_QUANTITY_CLASSES),
                                  nadir_prediction_signal(arena, &prediction));
}

/* As the window computes it. */
static GBytes *compute(NadirEngine *engine, NadirSignal signal)
{
    g_auto(NadirRun) run = {.engine = engine, .is_live = TRUE};
    const NadirRect area = nadir_node_bounds(signal.node);
    nadir_engine_retire_others(engine, &signal, 1);
    float *values = nadir_read_values(&run, &signal, 1, area, NULL);
    g_assert_nonnull(values);
    return g_bytes_new_take(values, sizeof(float) * area.width * area.height);
}

static NadirEngine *new_engine(void)
{
    classified_pixels = 0;
    return nadir_engine_new(&(NadirEngineOptions){.thread_count = 2, .memory = 64 << 20});
}

static void test_smoothing_classifies_once(void)
{
    g_autoptr(NadirEngine) engine = new_engine();
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autoptr(GBytes) slight = compute(engine, *plan_map(arena, NADIR_SHOW_CLASSES, 0.5)->signals);
    g_autoptr(GBytes) strong = compute(engine, *plan_map(arena, NADIR_SHOW_CLASSES, 3)->signals);
    g_autoptr(GBytes) flagged = compute(engine, *plan_map(arena, NADIR_SHOW_FLAGGED, 0)->signals);
    g_assert_false(g_bytes_equal(slight, strong));
    g_assert_false(g_bytes_equal(slight, flagged));
    g_assert_cmpint(classified_pixels, ==, (gint64)WIDTH * HEIGHT);
}

static void test_sample_has_pixels_of_the_map(gconstpointer output)
{
    g_autoptr(NadirEngine) engine = new_engine();
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirImage *map = plan_map(arena, GPOINTER_TO_INT(output), 0);
    const NadirImage *sample = nadir_prediction_sample(arena, map, 2);
    g_autoptr(GBytes) sampled = compute(engine, *sample->signals);
    g_assert_cmpint(classified_pixels, ==, WIDTH * HEIGHT / 16);
    g_autoptr(GBytes) picked =
        compute(engine, nadir_signal_pick_onto(arena, *map->signals, &sample->grid));
    g_assert_true(g_bytes_equal(sampled, picked));
    g_assert_null(nadir_prediction_sample(arena, plan_map(arena, GPOINTER_TO_INT(output), 1), 2));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/prediction/smoothing-classifies-once", test_smoothing_classifies_once);
    g_test_add_data_func("/prediction/sample/classes", GINT_TO_POINTER(NADIR_SHOW_CLASSES),
                         test_sample_has_pixels_of_the_map);
    g_test_add_data_func("/prediction/sample/flagged", GINT_TO_POINTER(NADIR_SHOW_FLAGGED),
                         test_sample_has_pixels_of_the_map);
    return g_test_run();
}
