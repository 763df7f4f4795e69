/* What a live target search computes again, and what it shows in the window. */
#include "engine/backend.h"
#include "open.h"
#include "pipeline/plan.h"
#include "simulate/materials.h"

/* The cube is one tile, so on the CPU each round is one call. */
static const NadirCubeSimulation small_cube = {.scene = {.width = 50, .height = 40, .seed = 1},
                                               .band_count = 40,
                                               .material_count = 12,
                                               .noise = 0.002};
static atomic_int search_calls;

/* The linker's --wrap sends every kernel through here. */
// NOLINTBEGIN(bugprone-reserved-identifier)
__typeof__(nadir_backend_run) __real_nadir_backend_run, __wrap_nadir_backend_run;

gboolean __wrap_nadir_backend_run(NadirBackend *backend, const char *kernel, const NadirTask *task,
                                  GError **error)
{
    if (g_str_has_prefix(kernel, "search-"))
        search_calls++;
    return __real_nadir_backend_run(backend, kernel, task, error);
}
// NOLINTEND(bugprone-reserved-identifier)

static NadirEngine *start_engine(gboolean on_device)
{
    const char *reason;
    NadirEngine *engine = nadir_engine_new(&(NadirEngineOptions){.memory = 64 << 20});
    if (on_device)
        nadir_engine_use_device(engine, nadir_cuda_open(&reason));
    return engine;
}

static NadirInsight explain(NadirEngine *engine, NadirScene *scene, const char *method, int count)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = g_strdup_printf("targets --method %s --count %d", method, count);
    g_autoptr(GPtrArray) pipeline = nadir_pipeline_new_from_text(text, &error);
    g_autoptr(NadirArena) arena = nadir_arena_new();
    NadirPlan *plan = nadir_plan_new(arena, &scene, 1);
    g_assert_true(nadir_plan_add_steps(plan, pipeline, &error));

    g_auto(NadirRun) run = {.engine = engine, .is_live = TRUE};
    const NadirStage *stage = &g_array_index(plan->stages, NadirStage, 0);
    NadirInsight insight = {.arena = scene->arena};
    search_calls = 0;
    g_assert_true(stage->step->module->explain(stage, &run, &insight, &error));

    g_assert_cmpint(insight.mark_count, ==, count);
    for (int i = 0; i < count; i++) {
        g_assert_cmpuint(insight.marks[i].rgb, ==,
                         nadir_image_legend(plan->output)->classes[i].rgb);
        g_assert_cmpint(insight.marks[i].plot.curves->count, ==, small_cube.band_count);
    }
    return insight;
}

static void check_slider(gboolean on_device, const char *method)
{
    static const struct {
        int count, new_rounds;
    } moves[] = {{5, 5}, {6, 1}, {3, 0}, {14, 8}, {9, 0}};
    g_autoptr(NadirScene) scene = nadir_scene_new("envi");
    scene->image = nadir_materials_new(scene->arena, &small_cube, NULL)->cube;
    g_autoptr(NadirEngine) fresh = start_engine(FALSE);
    g_autoptr(NadirEngine) engine = start_engine(on_device);
    NadirInsight all = explain(fresh, scene, method, 14);

    for (guint move = 0; move < G_N_ELEMENTS(moves); move++) {
        NadirInsight some = explain(engine, scene, method, moves[move].count);
        int rounds = moves[move].new_rounds;
        g_assert_cmpint(search_calls, ==, on_device ? MIN(rounds, 1) : rounds);
        for (int i = 0; i < some.mark_count; i++) {
            g_assert_cmpfloat(some.marks[i].x, ==, all.marks[i].x);
            g_assert_cmpfloat(some.marks[i].y, ==, all.marks[i].y);
        }
    }
}

static void test_cpu(gconstpointer method)
{
    check_slider(FALSE, method);
}

static void test_device(gconstpointer method)
{
    check_slider(TRUE, method);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/search/gs-takes-only-new-rounds", "gs", test_cpu);
    g_test_add_data_func("/search/osp-takes-only-new-rounds", "osp", test_cpu);
    g_test_add_data_func("/search/gs-stays-on-the-device", "gs", test_device);
    g_test_add_data_func("/search/osp-stays-on-the-device", "osp", test_device);
    return g_test_run();
}
