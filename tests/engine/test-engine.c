/* What the engine promises to modules. Each test runs on the CPU, on a device that holds the whole
 * scene, and on one that needs strips. */
#include "rig.h"

#include "base/error.h"
#include "engine/cache.h"
#include "engine/sweep.h"

enum {
    WIDTH = 530,
    HEIGHT = 301,
    BLOCKS = 6,
    THREADS = 4,
    AMPLE_MEMORY = 64 << 20,
    SMALL_MEMORY = 1 << 20,
};

static Rig start(gconstpointer device_memory)
{
    return rig_start(THREADS, AMPLE_MEMORY, GPOINTER_TO_SIZE(device_memory));
}

static void test_halo(gconstpointer device_memory)
{
    g_auto(Rig) rig = start(device_memory);
    NadirSignal wide = rig_source(&rig, 1, WIDTH, HEIGHT);
    NadirSignal tiny = rig_source(&rig, 2, 3, 2);
    rig_check_cross(&rig, rig_cross(&rig, wide, 1), 1, 1);
    rig_check_cross(&rig, rig_cross(&rig, wide, NADIR_TILE + 9), 1, NADIR_TILE + 9);
    rig_check_cross(&rig, rig_cross(&rig, tiny, 11), 2, 11);
    g_assert_cmpint(rig_state.reads, ==, BLOCKS + 1);
    g_assert_null(nadir_engine_device_failure(rig.engine));
    g_assert_true((rig_state.device_kernels > 0) == (device_memory != NULL));
}

static void test_several_outputs(gconstpointer device_memory)
{
    g_auto(Rig) rig = start(device_memory);
    const NadirNode *split = rig_split(&rig, rig_source(&rig, 1, WIDTH, HEIGHT));
    g_autofree float *raised = rig_read(&rig, nadir_node_output(split, 0));
    int splits = rig_state.splits;
    g_autofree float *negated = rig_read(&rig, nadir_node_output(split, 1));

    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        g_assert_cmpfloat(raised[i], ==, rig_value(1, i % WIDTH, i / WIDTH) + 1);
        g_assert_cmpfloat(negated[i], ==, -rig_value(1, i % WIDTH, i / WIDTH));
    }
    if (GPOINTER_TO_SIZE(device_memory) != SMALL_MEMORY)
        g_assert_cmpint(rig_state.splits, ==, splits);
}

static float find_total(Rig *rig)
{
    g_autofree float *values = rig_read(rig, rig_add_total(rig, rig_source(rig, 0, WIDTH, HEIGHT)));
    return values[0] - rig_value(0, 0, 0);
}

static void test_analysis(gconstpointer device_memory)
{
    Rig plain = rig_start(1, SMALL_MEMORY, 0);
    float expected = find_total(&plain);
    rig_clear(&plain);
    double exact = 0;
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        exact += sqrtf(rig_value(0, i % WIDTH, i / WIDTH));
    g_assert_cmpfloat_with_epsilon(expected / exact, 1, 1e-5);

    g_auto(Rig) rig = start(device_memory);
    g_assert_cmpfloat(find_total(&rig), ==, expected);
    nadir_run_clear(&rig.run);
    g_assert_cmpfloat(find_total(&rig), ==, expected);
    g_assert_cmpint(rig_state.sums, ==, 1);
}

static void test_many_bands(gconstpointer device_memory)
{
    enum {
        BANDS = 224,
        SIDE = 19
    };
    g_auto(Rig) rig = start(device_memory);
    NadirSignal bands[BANDS];
    for (int band = 0; band < BANDS; band++)
        bands[band] = nadir_node_output(rig_split(&rig, rig_source(&rig, band, SIDE, SIDE)), 1);
    g_free(rig_read(&rig, bands[100]));
    g_assert_cmpint(rig_state.reads, ==, 1);

    g_autofree float *values =
        nadir_read_values(&rig.run, bands, BANDS, (NadirRect){5, 7, 1, 1}, NULL);
    for (int band = 0; band < BANDS; band++)
        g_assert_cmpfloat(values[band], ==, -rig_value(band, 5, 7));
}

static GCancellable *cancellable;

static void cancel(const NadirNode *source)
{
    g_cancellable_cancel(cancellable);
}

static void expect_failure(Rig *rig, NadirSignal signal, GQuark domain, int code)
{
    g_autoptr(GError) error = NULL;
    g_autofree float *values =
        nadir_read_values(&rig->run, &signal, 1, nadir_node_bounds(signal.node), &error);
    g_assert_null(values);
    g_assert_error(error, domain, code);
    g_assert_null(nadir_engine_device_failure(rig->engine));
}

/* The run stops early, and leaves nothing half done in the cache. */
static void test_cancellation(gconstpointer device_memory)
{
    g_auto(Rig) rig = start(device_memory);
    NadirSignal cross = rig_cross(&rig, rig_source(&rig, 1, 20 * NADIR_TILE, 9), 2);
    rig.run.is_live = TRUE;
    cancellable = g_cancellable_new();
    rig.run.cancellable = cancellable;
    rig_state.on_read = cancel;
    expect_failure(&rig, rig_add_total(&rig, cross), G_IO_ERROR, G_IO_ERROR_CANCELLED);
    g_assert_cmpint(rig_state.reads, <=, THREADS);

    g_clear_object(&rig.run.cancellable);
    rig_state.on_read = NULL;
    rig_check_cross(&rig, cross, 1, 2);
}

static struct {
    Rig rig;
    NadirSignal signal;
    gboolean has_returned;
} second_run;

static gpointer run_second(gpointer unused)
{
    expect_failure(&second_run.rig, second_run.signal, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    second_run.has_returned = TRUE;
    return NULL;
}

/* In the middle of the first run's analysis, which cannot end before the second has returned. */
static void cancel_second_run(const NadirNode *node)
{
    GThread *thread = g_thread_new(NULL, run_second, NULL);
    g_usleep(G_USEC_PER_SEC / 50);
    g_cancellable_cancel(second_run.rig.run.cancellable);
    g_thread_join(thread);
}

static void test_a_cancelled_run_does_not_wait_for_another(void)
{
    g_auto(Rig) rig = rig_start(1, AMPLE_MEMORY, 0);
    g_autoptr(GCancellable) own = g_cancellable_new();
    second_run.rig = (Rig){.arena = rig.arena,
                           .engine = rig.engine,
                           .run = {.engine = rig.engine, .cancellable = own}};
    second_run.signal = rig_add_total(&rig, rig_source(&rig, 1, 9, 9));
    rig_state.on_read = cancel_second_run;
    g_free(rig_read(&rig, second_run.signal));
    g_assert_true(second_run.has_returned);
    g_assert_cmpint(rig_state.sums, ==, 1);
    nadir_run_clear(&second_run.rig.run);
}

static gboolean is_last_block(NadirRect block)
{
    return nadir_rect_right(block) == WIDTH && nadir_rect_bottom(block) == HEIGHT;
}

static void test_unreadable_block(gconstpointer device_memory)
{
    g_auto(Rig) rig = start(device_memory);
    NadirSignal cross = rig_cross(&rig, rig_source(&rig, 1, WIDTH, HEIGHT), 2);
    rig_state.is_unreadable = is_last_block;
    expect_failure(&rig, cross, NADIR_ERROR, NADIR_ERROR_FILE);
    expect_failure(&rig, cross, NADIR_ERROR, NADIR_ERROR_FILE);
    rig_state.is_unreadable = NULL;
    rig_check_cross(&rig, cross, 1, 2);
}

typedef struct {
    Rig *shared;
    NadirSignal cross, with_total;
} SharedWork;

static gpointer run_beside_others(gpointer data)
{
    const SharedWork *work = data;
    Rig own = {.run = {.engine = work->shared->engine, .is_live = TRUE}};
    g_free(rig_read(&own, work->with_total));
    rig_check_cross(&own, work->cross, 1, 3);
    nadir_run_clear(&own.run);
    return NULL;
}

/* As when the window draws, measures and exports at once, with a cache that keeps evicting. */
static void test_concurrent_runs(gconstpointer device_memory)
{
    g_auto(Rig) rig = rig_start(THREADS, SMALL_MEMORY, GPOINTER_TO_SIZE(device_memory));
    NadirSignal cross = rig_cross(&rig, rig_source(&rig, 1, WIDTH, HEIGHT), 3);
    SharedWork work = {.shared = &rig, .cross = cross, .with_total = rig_add_total(&rig, cross)};
    pthread_t threads[3];
    for (guint i = 0; i < G_N_ELEMENTS(threads); i++)
        pthread_create(&threads[i], NULL, run_beside_others, &work);
    for (guint i = 0; i < G_N_ELEMENTS(threads); i++)
        pthread_join(threads[i], NULL);
    g_assert_cmpint(rig_state.sums, ==, 1);
}

static void test_cache_budget(void)
{
    g_auto(Rig) rig = rig_start(THREADS, SMALL_MEMORY, 0);
    rig.run.is_live = TRUE;
    for (int seed = 0; seed < 3; seed++) {
        rig_check_cross(&rig, rig_cross(&rig, rig_source(&rig, seed, WIDTH, HEIGHT), 5), seed, 5);
        g_assert_cmpuint(nadir_engine_cached_bytes(rig.engine), <=, SMALL_MEMORY);
        g_assert_cmpuint(nadir_engine_cached_bytes(rig.engine), >, 0);
    }
}

static void test_a_change_reruns_only_later_steps(void)
{
    g_auto(Rig) rig = rig_start(THREADS, AMPLE_MEMORY, AMPLE_MEMORY);
    rig.run.is_live = TRUE;
    for (int radius = 1; radius <= 3; radius++) {
        NadirSignal first = rig_cross(&rig, rig_source(&rig, 1, WIDTH, HEIGHT), 7);
        g_free(rig_read(&rig, rig_cross(&rig, first, radius)));
        g_assert_cmpint(rig_state.device_kernels, ==, 1 + radius);
    }
    g_assert_cmpint(rig_state.reads, ==, BLOCKS);
}

static void test_an_unchanged_fit_is_free(void)
{
    g_auto(Rig) rig = rig_start(THREADS, AMPLE_MEMORY, 0);
    rig.run.is_live = TRUE;
    for (int setting = 1; setting <= 3; setting++) {
        NadirSignal fitted = rig_add_total_as(&rig, rig_source(&rig, 1, WIDTH, HEIGHT), setting);
        g_free(rig_read(&rig, nadir_node_output(rig_split(&rig, fitted), 0)));
        g_assert_cmpint(rig_state.sums, ==, setting);
        g_assert_cmpint(rig_state.splits, ==, BLOCKS);
    }
}

static void test_an_analysis_keeps_what_the_picture_reads(void)
{
    g_auto(Rig) rig = rig_start(THREADS, AMPLE_MEMORY, 0);
    NadirSignal cross = rig_cross(&rig, rig_source(&rig, 1, WIDTH, HEIGHT), 2);
    NadirSignal picture = rig_add_total(&rig, cross);
    rig.run.is_live = TRUE;
    rig.run.shown = &picture;
    rig.run.shown_count = 1;
    g_free(rig_read(&rig, picture));
    g_assert_cmpint(rig_state.crossed_pixels, ==, (long)WIDTH * HEIGHT);
}

static void add_entry(NadirCache *cache, guint64 key, double cost_per_byte)
{
    g_autoptr(GBytes) value = g_bytes_new(&key, sizeof key);
    g_assert_true(nadir_cache_try_claim(cache, key));
    nadir_cache_complete(cache, key, value,
                         (NadirCacheEntryInfo){.bytes = 1, .cost_per_byte = cost_per_byte});
}

static void test_an_expired_entry_goes_first_unless_it_is_used(void)
{
    enum {
        CHEAP = 1,
        EXPIRED,
        USED_AGAIN,
        NEW
    };
    NadirCache *cache = nadir_cache_new(3);
    add_entry(cache, CHEAP, 1);
    add_entry(cache, EXPIRED, 100);
    add_entry(cache, USED_AGAIN, 100);
    nadir_cache_expire(cache, EXPIRED);
    nadir_cache_expire(cache, USED_AGAIN);
    g_bytes_unref(nadir_cache_peek(cache, USED_AGAIN));

    add_entry(cache, NEW, 1);
    g_assert_false(nadir_cache_contains(cache, EXPIRED));
    add_entry(cache, NEW + 1, 1);
    g_assert_false(nadir_cache_contains(cache, CHEAP));
    g_assert_true(nadir_cache_contains(cache, USED_AGAIN));
    nadir_cache_free(cache);
}

static void decode_slowly(const NadirNode *source)
{
    g_usleep(5 * G_TIME_SPAN_MILLISECOND);
}

static size_t measure_cache_after_reading(Rig *rig, NadirSignal signal)
{
    g_free(rig_read(rig, signal));
    return nadir_engine_cached_bytes(rig->engine);
}

static void test_a_retired_node_starts_afresh(void)
{
    g_auto(Rig) rig = rig_start(THREADS, AMPLE_MEMORY, 0);
    rig.run.is_live = TRUE;
    NadirSignal source = rig_source(&rig, 1, WIDTH, HEIGHT);
    NadirSignal cross = rig_cross(&rig, source, 2);
    const size_t source_bytes = measure_cache_after_reading(&rig, cross);
    nadir_engine_retire_others(rig.engine, &source, 1);
    g_assert_cmpuint(measure_cache_after_reading(&rig, cross), ==, source_bytes);
}

/* The analysis and the output each read a source that is several times the cache. */
static void test_a_slow_source_is_decoded_once(void)
{
    const size_t bytes = sizeof(float) * WIDTH * HEIGHT;
    float *values[2];
    for (int is_low_on_memory = 0; is_low_on_memory < 2; is_low_on_memory++) {
        g_auto(Rig) rig = rig_start(THREADS, is_low_on_memory ? bytes / 4 : AMPLE_MEMORY, 0);
        rig_state.on_read = decode_slowly;
        NadirSignal source = rig_source(&rig, 1, WIDTH, HEIGHT);
        values[is_low_on_memory] = rig_read(&rig, rig_add_total(&rig, source));
        g_assert_cmpint(rig_state.reads, ==, BLOCKS);
    }
    g_assert_cmpmem(values[0], bytes, values[1], bytes);
    g_free(values[0]);
    g_free(values[1]);
}

/* With so little memory the filters' results go to disk. Recomputed under each halo, they
 * would cost 7 times as much. */
static void test_a_chain_of_filters_costs_its_length(void)
{
    const int filter_count = 12;
    const int side = 4 * NADIR_TILE;
    float *values[2];
    for (int is_low_on_memory = 0; is_low_on_memory < 2; is_low_on_memory++) {
        g_auto(Rig) rig = rig_start(THREADS, is_low_on_memory ? SMALL_MEMORY : AMPLE_MEMORY, 0);
        NadirSignal chain = rig_source(&rig, 1, side, side);
        for (int i = 0; i < filter_count; i++)
            chain = rig_cross(&rig, chain, 40);
        values[is_low_on_memory] = rig_read(&rig, chain);
        g_assert_cmpint(rig_state.crossed_pixels, <=, 2L * filter_count * side * side);
    }
    g_assert_cmpmem(values[0], sizeof(float) * side * side, values[1], sizeof(float) * side * side);
    g_free(values[0]);
    g_free(values[1]);
}

static void test_a_failed_allocation_retries_in_smaller_strips(void)
{
    g_auto(Rig) rig = rig_start(THREADS, AMPLE_MEMORY, AMPLE_MEMORY);
    rig_state.largest_allocation = sizeof(float) * WIDTH * 2 * HEIGHT;
    rig_check_cross(&rig, rig_cross(&rig, rig_source(&rig, 1, WIDTH, 6 * HEIGHT), 2), 1, 2);
    g_assert_cmpstr(nadir_engine_backend_name(rig.engine), ==, "cuda");
    g_assert_cmpint(rig_state.device_kernels, >, 2);
}

static void check_fall_back(Rig *rig, const char *cause)
{
    rig_check_cross(rig, rig_cross(rig, rig_source(rig, 1, WIDTH, HEIGHT), 2), 1, 2);
    g_assert_cmpstr(nadir_engine_backend_name(rig->engine), ==, "cpu");
    g_assert_nonnull(strstr(nadir_engine_device_failure(rig->engine), cause));
}

static void test_device_out_of_memory(void)
{
    g_auto(Rig) rig = rig_start(THREADS, AMPLE_MEMORY, AMPLE_MEMORY);
    rig_state.largest_allocation = 1000;
    check_fall_back(&rig, "Out of memory");
}

static void test_device_fails_midway(void)
{
    g_auto(Rig) rig = rig_start(THREADS, AMPLE_MEMORY, SMALL_MEMORY);
    rig_state.kernels_until_failure = 2;
    check_fall_back(&rig, "the card fell out");
}

static void add_for_each_device(const char *name, GTestDataFunc test)
{
    static const struct {
        const char *name;
        size_t memory;
    } devices[] = {{"cpu", 0}, {"device", AMPLE_MEMORY}, {"strips", SMALL_MEMORY}};
    for (guint i = 0; i < G_N_ELEMENTS(devices); i++) {
        g_autofree char *path = g_strdup_printf("/engine/%s/%s", name, devices[i].name);
        g_test_add_data_func(path, GSIZE_TO_POINTER(devices[i].memory), test);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_for_each_device("halo", test_halo);
    add_for_each_device("several-outputs", test_several_outputs);
    add_for_each_device("analysis", test_analysis);
    add_for_each_device("many-bands", test_many_bands);
    add_for_each_device("cancellation", test_cancellation);
    add_for_each_device("unreadable-block", test_unreadable_block);
    add_for_each_device("concurrent-runs", test_concurrent_runs);
    g_test_add_func("/engine/cancelled-wait", test_a_cancelled_run_does_not_wait_for_another);
    g_test_add_func("/engine/cache-budget", test_cache_budget);
    g_test_add_func("/engine/later-steps", test_a_change_reruns_only_later_steps);
    g_test_add_func("/engine/unchanged-fit", test_an_unchanged_fit_is_free);
    g_test_add_func("/engine/kept-for-picture", test_an_analysis_keeps_what_the_picture_reads);
    g_test_add_func("/engine/expired-entry", test_an_expired_entry_goes_first_unless_it_is_used);
    g_test_add_func("/engine/retired-node", test_a_retired_node_starts_afresh);
    g_test_add_func("/engine/decoded-once", test_a_slow_source_is_decoded_once);
    g_test_add_func("/engine/chain-of-filters", test_a_chain_of_filters_costs_its_length);
    g_test_add_func("/engine/smaller-strips", test_a_failed_allocation_retries_in_smaller_strips);
    g_test_add_func("/engine/device-out-of-memory", test_device_out_of_memory);
    g_test_add_func("/engine/device-fails-midway", test_device_fails_midway);
    return g_test_run();
}
