/* Reading through a kind of location that stands for a server. Its requests wait at a gate in place
 * of a network's latency, so the tests count requests and their overlap, and measure no time. */
#include "base/error.h"
#include "engine/sweep.h"
#include "source/location-kind.h"
#include "source/products/scene-open.h"

#include <errno.h>
#include <tiffio.h>

enum {
    MIB = 1 << 20,
    TILE_BYTES = NADIR_TILE * NADIR_TILE,
    TILES_ACROSS = 2,
    TILES_DOWN = 48,
    RAW_WIDTH = 4096,
    RAW_HEIGHT = 96 * NADIR_TILE,
};

static struct {
    GMutex lock;
    GCond changed;
    GHashTable *files; /* GBytes by name */
    gint64 version;
    gboolean is_gate_closed;
    int requests, in_flight, peak_in_flight;
    gint64 requested_bytes;
    GThread *compute_thread;
    int compute_thread_requests;
} server;

static NadirLocationInfo query(void *volume, const char *name)
{
    GBytes *content = g_hash_table_lookup(server.files, name);
    if (*name == '\0')
        return (NadirLocationInfo){.type = NADIR_LOCATION_FOLDER};
    if (content == NULL)
        return (NadirLocationInfo){.type = NADIR_LOCATION_MISSING, .error_number = ENOENT};
    return (NadirLocationInfo){.type = NADIR_LOCATION_FILE,
                               .size = (gint64)g_bytes_get_size(content),
                               .version = server.version};
}

static gboolean list(void *volume, const char *name, guint limit, GPtrArray *names, GError **error)
{
    g_autoptr(GList) keys = g_hash_table_get_keys(server.files);
    for (GList *key = keys; key != NULL && *name == '\0'; key = key->next)
        g_ptr_array_add(names, g_strdup(key->data));
    return TRUE;
}

static void *open_file(void *volume, const char *name, NadirLocation *file, GError **error)
{
    NadirLocationInfo info = query(volume, name);
    if (info.type != NADIR_LOCATION_FILE) {
        nadir_set_file_error(error, file->address, "Not found.");
        return NULL;
    }
    file->size = info.size;
    file->version = info.version;
    return file;
}

static gboolean read_range(void *handle, NadirByteRange range, void *bytes, GError **error)
{
    const NadirLocation *file = handle;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server.lock);
    server.requests++;
    server.requested_bytes += (gint64)range.size;
    server.compute_thread_requests += g_thread_self() == server.compute_thread;
    server.in_flight++;
    server.peak_in_flight = MAX(server.peak_in_flight, server.in_flight);
    g_cond_broadcast(&server.changed);
    while (server.is_gate_closed && nadir_check_not_cancelled(NULL))
        g_cond_wait_until(&server.changed, &server.lock, g_get_monotonic_time() + 1000);
    server.in_flight--;

    if (!nadir_check_not_cancelled(error))
        return FALSE;
    if (file->version != server.version)
        return nadir_location_fail_changed(file, error);
    GBytes *content = g_hash_table_lookup(server.files, strrchr(file->address, '/') + 1);
    memcpy(bytes, (const char *)g_bytes_get_data(content, NULL) + range.offset, range.size);
    return TRUE;
}

static gboolean is_cached(void *handle, NadirByteRange range)
{
    return FALSE;
}

static const NadirLocationKind server_kind = {.query = query,
                                              .list = list,
                                              .open = open_file,
                                              .read = read_range,
                                              .is_cached = is_cached,
                                              .is_remote = TRUE};

static void set_gate_closed(gboolean is_closed)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server.lock);
    server.is_gate_closed = is_closed;
}

static void wait_for_requests_in_flight(int count)
{
    gint64 deadline = g_get_monotonic_time() + 120 * G_TIME_SPAN_SECOND;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server.lock);
    while (server.in_flight < count) {
        gboolean is_in_time = g_cond_wait_until(&server.changed, &server.lock, deadline);
        g_assert_true(is_in_time);
    }
}

static void serve_text(const char *name, const char *text)
{
    g_hash_table_insert(server.files, (gpointer)name, g_bytes_new(text, strlen(text)));
}

/* Each pixel has the number of its tile. */
static void serve_tiff(void)
{
    g_autofree char *path = NULL;
    TIFF *tiff = TIFFFdOpen(g_file_open_tmp(NULL, &path, NULL), "a.tif", "w");
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, TILES_ACROSS * NADIR_TILE);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, TILES_DOWN * NADIR_TILE);
    TIFFSetField(tiff, TIFFTAG_TILEWIDTH, NADIR_TILE);
    TIFFSetField(tiff, TIFFTAG_TILELENGTH, NADIR_TILE);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    static guint8 pixels[TILE_BYTES];
    for (int i = 0; i < TILES_ACROSS * TILES_DOWN; i++)
        TIFFWriteEncodedTile(tiff, i, memset(pixels, i, sizeof pixels), sizeof pixels);
    TIFFClose(tiff);

    char *bytes;
    gsize size;
    gboolean is_read = g_file_get_contents(path, &bytes, &size, NULL);
    g_assert_true(is_read);
    unlink(path);
    g_hash_table_insert(server.files, "a.tif", g_bytes_new_take(bytes, size));
}

static void serve_vrt(void)
{
    serve_text("a.vrt", "<VRTDataset rasterXSize='512' rasterYSize='12288'>"
                        "<VRTRasterBand dataType='Byte' band='1'><SimpleSource>"
                        "<SourceFilename relativeToVRT='1'>a.tif</SourceFilename>"
                        "</SimpleSource></VRTRasterBand></VRTDataset>");
}

typedef struct {
    NadirArena *arena;
    const char *folder;
    NadirRun run;
    NadirScene *scene;
    NadirRect area;
    GError *error; /* of the last sweep */
} Fixture;

static void set_up(Fixture *fixture, gconstpointer unused)
{
    server.files =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_bytes_unref);
    serve_tiff();
    fixture->arena = nadir_arena_new();
    fixture->folder = nadir_location_mount(fixture->arena, "server", &server_kind, NULL, NULL);
    fixture->run.engine =
        nadir_engine_new(&(NadirEngineOptions){.thread_count = 1, .memory = (size_t)16 * MIB});
    fixture->run.cancellable = g_cancellable_new();
}

static void tear_down(Fixture *fixture, gconstpointer unused)
{
    g_clear_error(&fixture->error);
    nadir_run_clear(&fixture->run);
    g_object_unref(fixture->run.cancellable);
    nadir_engine_unref(fixture->run.engine);
    nadir_scene_unref(fixture->scene);
    nadir_arena_unref(fixture->arena);
    g_hash_table_unref(server.files);
}

static void reset_counts(void)
{
    server.requests = 0;
    server.peak_in_flight = 0;
    server.requested_bytes = 0;
    server.compute_thread_requests = 0;
}

/* Gives the number of requests that opening took. */
static int open_scene(Fixture *fixture, const char *name)
{
    g_autofree char *address = g_build_filename(fixture->folder, name, NULL);
    reset_counts();
    fixture->scene = nadir_scene_open((const char *const[]){address, NULL}, &fixture->error);
    g_assert_no_error(fixture->error);
    fixture->area = nadir_node_bounds(fixture->scene->image->signals->node);
    int requests = server.requests;
    reset_counts();
    return requests;
}

static void sweep_with(Fixture *fixture,
                       gboolean (*take_tile)(int, const NadirPlane *, gpointer, GError **))
{
    NadirSweep sweep = {
        .signals = fixture->scene->image->signals, .signal_count = 1, .take_tile = take_tile};
    g_autofree NadirRect *tiles = nadir_tiles_new(fixture->area, NADIR_TILE, &sweep.tile_count);
    sweep.tiles = tiles;
    server.compute_thread = g_thread_self();
    g_clear_error(&fixture->error);
    nadir_sweep(&fixture->run, &sweep, &fixture->error);
}

static gboolean check_tile(int index, const NadirPlane *plane, gpointer data, GError **error)
{
    NadirRect area = plane->area;
    int number = area.y / NADIR_TILE * TILES_ACROSS + area.x / NADIR_TILE;
    for (int y = area.y; y < nadir_rect_bottom(area); y++)
        g_assert_cmpint(*(const guint8 *)nadir_plane_at(plane, area.x + y % NADIR_TILE, y), ==,
                        number);
    return TRUE;
}

static gpointer sweep_tiff(gpointer fixture)
{
    sweep_with(fixture, check_tile);
    return NULL;
}

/* The tiles of one column lie apart in the file, so each is a request. */
static GThread *start_sweep_of_one_column(Fixture *fixture)
{
    fixture->area.width = NADIR_TILE;
    set_gate_closed(TRUE);
    return g_thread_new("sweep", sweep_tiff, fixture);
}

static void test_requests_overlap(Fixture *fixture, gconstpointer unused)
{
    open_scene(fixture, "a.tif");
    GThread *thread = start_sweep_of_one_column(fixture);
    wait_for_requests_in_flight(NADIR_MAX_IO_REQUESTS);
    set_gate_closed(FALSE);
    g_thread_join(thread);

    g_assert_no_error(fixture->error);
    g_assert_cmpint(server.peak_in_flight, ==, NADIR_MAX_IO_REQUESTS);
    g_assert_cmpint(server.requests, ==, TILES_DOWN);
    g_assert_cmpint(server.compute_thread_requests, ==, 0);
}

static void test_ranges_are_merged_and_fetched_once(Fixture *fixture, gconstpointer unused)
{
    int requests_to_open = open_scene(fixture, "a.tif");
    g_test_message("Opening took %d requests", requests_to_open);
    g_assert_cmpint(requests_to_open, <=, 4);
    for (int pass = 0; pass < 2; pass++) {
        sweep_tiff(fixture);
        g_assert_no_error(fixture->error);
        g_assert_cmpint(server.requested_bytes, ==, (gint64)TILES_ACROSS * TILES_DOWN * TILE_BYTES);
        g_assert_cmpint(server.requests, ==, server.requested_bytes / MIB);
    }
}

/* A block of the raw file is 1 MiB, and the pass may be 32 MiB ahead of the one that it has read.
 * The bytes to come include those that are too far ahead to be planned. */
static gboolean check_lead(int index, const NadirPlane *plane, gpointer data, GError **error)
{
    gint64 read_bytes = (gint64)nadir_rect_bottom(plane->area) * RAW_WIDTH;
    gint64 pending_bytes = nadir_io_count_pending_bytes();
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server.lock);
    g_assert_cmpint(pending_bytes, >=, (gint64)RAW_WIDTH * RAW_HEIGHT - server.requested_bytes);
    g_assert_cmpint(pending_bytes, <=, (gint64)RAW_WIDTH * RAW_HEIGHT - read_bytes);
    g_assert_cmpint(server.requested_bytes, <=, read_bytes + (gint64)32 * MIB);
    return TRUE;
}

static void test_bytes_ahead_are_bounded(Fixture *fixture, gconstpointer unused)
{
    const gsize size = (gsize)RAW_WIDTH * RAW_HEIGHT;
    g_autofree char *header = g_strdup_printf(
        "ENVI\nsamples = %d\nlines = %d\nbands = 1\ndata type = 1\n", RAW_WIDTH, RAW_HEIGHT);
    serve_text("b.hdr", header);
    g_hash_table_insert(server.files, "b.img", g_bytes_new_take(g_malloc0(size), size));
    open_scene(fixture, "b.hdr");
    sweep_with(fixture, check_lead);

    g_assert_no_error(fixture->error);
    g_assert_cmpint(server.requests, ==, size / MIB);
    g_assert_cmpint(server.compute_thread_requests, ==, 0);
}

/* The gate stays closed, so only the cancellation can end the sweep. */
static void cancel_and_sweep_again(Fixture *fixture, int requests_in_flight)
{
    GThread *thread = start_sweep_of_one_column(fixture);
    wait_for_requests_in_flight(requests_in_flight);
    g_cancellable_cancel(fixture->run.cancellable);
    g_thread_join(thread);
    g_assert_error(fixture->error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    g_assert_cmpint(server.in_flight, ==, 0);
    g_assert_cmpint(server.requests, ==, requests_in_flight);

    set_gate_closed(FALSE);
    g_cancellable_reset(fixture->run.cancellable);
    sweep_tiff(fixture);
    g_assert_no_error(fixture->error);
}

static void test_cancelling_ends_all_requests(Fixture *fixture, gconstpointer unused)
{
    open_scene(fixture, "a.tif");
    cancel_and_sweep_again(fixture, NADIR_MAX_IO_REQUESTS);
}

static void test_cancelling_ends_a_read_by_gdal(Fixture *fixture, gconstpointer unused)
{
    serve_vrt();
    open_scene(fixture, "a.vrt");
    cancel_and_sweep_again(fixture, 1);
}

static void test_a_changed_file_is_an_error(Fixture *fixture, gconstpointer unused)
{
    open_scene(fixture, "a.tif");
    GThread *thread = start_sweep_of_one_column(fixture);
    wait_for_requests_in_flight(NADIR_MAX_IO_REQUESTS);
    g_mutex_lock(&server.lock);
    server.version++;
    g_mutex_unlock(&server.lock);
    set_gate_closed(FALSE);
    g_thread_join(thread);

    g_assert_error(fixture->error, NADIR_ERROR, NADIR_ERROR_FILE);
    g_assert_true(g_str_has_prefix(fixture->error->message, "a.tif: It has changed"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
#define ADD(name, test) g_test_add("/location/" name, Fixture, NULL, set_up, test, tear_down)
    ADD("overlap", test_requests_overlap);
    ADD("merged", test_ranges_are_merged_and_fetched_once);
    ADD("bounded", test_bytes_ahead_are_bounded);
    ADD("cancelled", test_cancelling_ends_all_requests);
    ADD("cancelled-in-gdal", test_cancelling_ends_a_read_by_gdal);
    ADD("changed", test_a_changed_file_is_an_error);
    return g_test_run();
}
