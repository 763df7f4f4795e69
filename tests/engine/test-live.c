/* display/live.h: the latest request wins. A gate in the source holds a request in mid-air, so that
 * nothing here depends on how fast the machine is. */
#include "rig.h"

#include "base/error.h"
#include "display/live.h"
#include "engine/sweep.h"

#include <semaphore.h>

enum {
    TILES = 12,
    REQUESTS = 40,
    MEMORY = 64 << 20,
    GATED_SEED = 0,
};

static sem_t woken, at_gate, gate;

static void wake(gpointer unused)
{
    sem_post(&woken);
}

static void wait_at_gate(const NadirNode *source)
{
    if (*(const int *)source->settings != GATED_SEED)
        return;
    sem_post(&at_gate);
    sem_wait(&gate);
    sem_post(&gate);
}

static NadirLive *start_live(Rig *rig)
{
    sem_init(&woken, 0, 0);
    sem_init(&at_gate, 0, 0);
    sem_init(&gate, 0, 0);
    return nadir_live_new(rig->engine, wake, NULL);
}

/* The tiles of a source, labelled with its seed. Each request has an arena of its own. */
static void request(NadirLive *live, int seed, NadirPass pass)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    NadirSignal signal = rig_source(&(Rig){.arena = arena}, seed, TILES * NADIR_TILE, 4);
    NadirImage like = {.grid = {.width = signal.node->width, .height = signal.node->height}};
    pass.image = nadir_image_new_single(arena, &like, (NadirBand){0}, signal);
    pass.tiles = nadir_tiles_new(nadir_node_bounds(signal.node), NADIR_TILE, &pass.tile_count);
    pass.label = nadir_arena_copy(arena, &seed, sizeof seed);
    GArray *passes = g_array_new(FALSE, FALSE, sizeof pass);
    g_array_append_val(passes, pass);
    nadir_live_request(live, arena, passes);
}

typedef struct {
    int tiles[REQUESTS + 1]; /* by seed */
    int on_device, last_seed, errors;
} Received;

static gboolean take_news(NadirLive *live, Received *received)
{
    g_auto(NadirLiveUpdate) news = nadir_live_take_update(live);
    for (guint i = 0; i < news.tiles->len; i++) {
        const NadirTile *tile = news.tiles->pdata[i];
        int seed = *(const int *)tile->label;
        NadirRect area = tile->channels->area;
        g_assert_cmpfloat(*(float *)tile->channels->data, ==, rig_value(seed, area.x, area.y));
        g_assert_cmpint(seed, >=, received->last_seed);
        received->last_seed = seed;
        received->tiles[seed]++;
        received->on_device += tile->device != NULL;
    }
    received->errors += news.error != NULL;
    return news.is_busy;
}

static void take_until_idle(NadirLive *live, Received *received)
{
    while (take_news(live, received))
        sem_wait(&woken);
}

static void test_latest_wins(void)
{
    g_auto(Rig) rig = rig_start(2, MEMORY, 0);
    NadirLive *live = start_live(&rig);
    rig_state.on_read = wait_at_gate;
    request(live, GATED_SEED, (NadirPass){.follows_preview = TRUE});
    sem_wait(&at_gate);
    for (int seed = 1; seed <= 3; seed++)
        request(live, seed, (NadirPass){0});
    sem_post(&gate);

    Received received = {0};
    take_until_idle(live, &received);
    g_assert_cmpint(received.tiles[GATED_SEED], <=, 2);
    g_assert_cmpint(received.tiles[1] + received.tiles[2], ==, 0);
    g_assert_cmpint(received.tiles[3], ==, TILES);
    g_assert_cmpint(received.errors, ==, 0);
    nadir_live_free(live);
}

static void test_drag(gconstpointer device_memory)
{
    g_auto(Rig) rig = rig_start(3, MEMORY, GPOINTER_TO_SIZE(device_memory));
    NadirLive *live = start_live(&rig);
    Received received = {0};
    for (int seed = 1; seed <= REQUESTS; seed++) {
        request(live, seed, (NadirPass){.stay_on_device = TRUE});
        if (take_news(live, &received))
            sem_wait(&woken);
    }
    take_until_idle(live, &received);
    g_assert_cmpint(received.tiles[REQUESTS], ==, TILES);
    g_assert_true((received.on_device > 0) == (device_memory != NULL));
    nadir_live_free(live);
}

static gboolean always(NadirRect block)
{
    return TRUE;
}

static void test_failure(void)
{
    g_auto(Rig) rig = rig_start(2, MEMORY, 0);
    NadirLive *live = start_live(&rig);
    Received received = {0};
    rig_state.is_unreadable = always;
    request(live, 1, (NadirPass){0});
    take_until_idle(live, &received);
    rig_state.is_unreadable = NULL;
    request(live, 2, (NadirPass){0});
    take_until_idle(live, &received);

    g_assert_cmpint(received.errors, ==, 1);
    g_assert_cmpint(received.tiles[1], ==, 0);
    g_assert_cmpint(received.tiles[2], ==, TILES);
    nadir_live_free(live);
}

/* rig_clear finds any device memory that is left, and LeakSanitizer the rest. */
static void test_closing_while_busy(void)
{
    g_auto(Rig) rig = rig_start(2, MEMORY, MEMORY);
    NadirLive *live = start_live(&rig);
    rig_state.on_read = wait_at_gate;
    request(live, GATED_SEED, (NadirPass){.stay_on_device = TRUE});
    sem_wait(&at_gate);
    request(live, 1, (NadirPass){0});
    sem_post(&gate);
    nadir_live_free(live);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/live/latest-wins", test_latest_wins);
    g_test_add_data_func("/live/drag/cpu", NULL, test_drag);
    g_test_add_data_func("/live/drag/device", GSIZE_TO_POINTER(MEMORY), test_drag);
    g_test_add_func("/live/failure", test_failure);
    g_test_add_func("/live/closing-while-busy", test_closing_while_busy);
    return g_test_run();
}
