/* What the window needs of the network: consent by host, cancelling, small downloads and previews.
 * The server runs in this process, on loopback. */
#include "engine/sweep.h"
#include "source/catalogue/hosts.h"
#include "source/catalogue/item-path.h"
#include "source/catalogue/search.h"
#include "source/remote/remote-file.h"
#include "source/remote/snapshot.h"
#include "source/remote/url.h"

#include "source/catalogue/picked-source.h"
#include <tiffio.h>

enum {
    SIDE = 4 * NADIR_TILE,
    OVERVIEW_VALUE = 7,
    FULL_VALUE = 9,
};

static struct {
    char *host;
    GHashTable *files; /* GBytes by path */
    int requests;
    int sent_bytes;
    GCancellable *to_cancel; /* instead of an answer */
} server;

static const char item_format[] =
    "{\"id\": \"LC08_L2SP\", \"properties\": {\"platform\": \"landsat-8\", \"eo:cloud_cover\": 12, "
    "\"datetime\": \"2023-06-01T23:30:00-02:00\"}, \"geometry\": {\"type\": \"MultiPolygon\", "
    "\"coordinates\": [[[[1, 2], [3, 2], [3, 4], [1, 2]]]]}, \"assets\": {\"red\": {\"href\": "
    "\"/red.tif\"}, \"blue\": {\"href\": \"/blue.tif\"}, \"thumbnail\": {\"href\": \"%s\"}}}";

static void answer(GOutputStream *output, const char *path, gint64 first, gint64 last)
{
    GBytes *content = g_hash_table_lookup(server.files, path);
    g_assert_nonnull(content);
    gint64 size = (gint64)g_bytes_get_size(content);
    const char *status = last >= 0 ? "206" : "200";
    last = last >= 0 ? MIN(last, size - 1) : size - 1;
    g_atomic_int_add(&server.sent_bytes, (int)(last + 1 - first));
    g_output_stream_printf(output, NULL, NULL, NULL,
                           "HTTP/1.1 %s OK\r\nETag: 1\r\nConnection: close\r\nContent-Range: bytes "
                           "%d-%d/%d\r\nContent-Length: %d\r\n\r\n",
                           status, (int)first, (int)last, (int)size, (int)(last + 1 - first));
    g_output_stream_write_all(output, (const char *)g_bytes_get_data(content, NULL) + first,
                              last + 1 - first, NULL, NULL, NULL);
}

static void serve_connection(GIOStream *connection)
{
    g_autoptr(GDataInputStream) input =
        g_data_input_stream_new(g_io_stream_get_input_stream(connection));
    g_autofree char *request = g_data_input_stream_read_line(input, NULL, NULL, NULL);
    gint64 first = 0;
    gint64 last = -1;
    for (;;) {
        g_autofree char *line = g_data_input_stream_read_line(input, NULL, NULL, NULL);
        if (line == NULL || g_str_equal(line, "\r"))
            break;
        if (g_str_has_prefix(line, "Range: bytes=")) {
            first = g_ascii_strtoll(strchr(line, '=') + 1, NULL, 10);
            last = g_ascii_strtoll(strchr(line, '-') + 1, NULL, 10);
        }
    }
    g_atomic_int_inc(&server.requests);
    g_auto(GStrv) words = g_strsplit(request, " ", -1);
    if (server.to_cancel != NULL)
        g_cancellable_cancel(server.to_cancel);
    else if (!g_str_equal(words[1], "/stalled.tif"))
        answer(g_io_stream_get_output_stream(connection), words[1], first, last);
    /* Until the client hangs up. */
    g_input_stream_skip(G_INPUT_STREAM(input), 1 << 20, NULL, NULL);
}

static gpointer serve(gpointer listener)
{
    for (;;) {
        g_autoptr(GSocketConnection) connection =
            g_socket_listener_accept(listener, NULL, NULL, NULL);
        serve_connection(G_IO_STREAM(connection));
    }
    return NULL;
}

static void start_server(void)
{
    GSocketListener *listener = g_socket_listener_new();
    g_autoptr(GSocketAddress) any_port = g_inet_socket_address_new_from_string("127.0.0.1", 0);
    g_autoptr(GSocketAddress) address = NULL;
    g_assert_true(g_socket_listener_add_address(listener, any_port, G_SOCKET_TYPE_STREAM,
                                                G_SOCKET_PROTOCOL_TCP, NULL, &address, NULL));
    server.host = g_strdup_printf("127.0.0.1:%d",
                                  g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(address)));
    server.files = g_hash_table_new(g_str_hash, g_str_equal);
    g_thread_unref(g_thread_new("server", serve, listener));
}

/* Gives its URL. */
static char *publish(const char *path, const void *bytes, size_t size)
{
    g_hash_table_insert(server.files, (gpointer)path, g_bytes_new(bytes, size));
    return g_strconcat("http://", server.host, path, NULL);
}

static void test_secrets(void)
{
    static const char *const pairs[][2] = {
        {"https://a/b.tif?st=1&se=2&sp=r&sig=3&v=4", "https://a/b.tif?v=4"},
        {"https://u:p@a/b@c?X-Amz-Credential=1&X-Amz-Signature=2#id", "https://a/b@c#id"},
        {"https://a/b?se=1&access_token=2&api_key=3", "https://a/b?se=1"},
        {"a file?token=1", "a file?token=1"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_autofree char *shown = nadir_url_without_secrets(pairs[i][0]);
        g_assert_cmpstr(shown, ==, pairs[i][1]);
    }
    g_autofree char *key = nadir_url_without_signature("https://a/get?token=which-file");
    g_assert_cmpstr(key, ==, "https://a/get?token=which-file");
}

static void test_downloads_need_consent_and_are_cached(void)
{
    g_autofree char *url = publish("/tile.png", "picture", strlen("picture"));
    g_autoptr(GError) error = NULL;
    nadir_network_withdraw_consent();
    nadir_network_allow_host("127.0.0.1");
    int requests = g_atomic_int_get(&server.requests);
    g_assert_null(nadir_download(url, 1, NULL, &error));
    g_assert_error(error, NADIR_NETWORK_ERROR, NADIR_NETWORK_ERROR_NO_CONSENT);
    g_auto(GStrv) refused = nadir_network_take_refused_hosts();
    g_assert_cmpstrv(refused, ((const char *const[]){server.host, NULL}));

    nadir_network_allow_host(server.host);
    for (int i = 0; i < 2; i++) {
        g_autoptr(GBytes) bytes = nadir_download(url, 1, NULL, NULL);
        g_assert_cmpmem(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), "picture", 7);
        nadir_network_withdraw_consent();
    }
    g_assert_cmpint(g_atomic_int_get(&server.requests), ==, requests + 1);
}

static NadirItemList *search(GCancellable *cancellable, GError **error)
{
    g_autofree char *item = g_strdup_printf(item_format, "https://pictures.invalid/a.png");
    g_autofree char *page = g_strdup_printf("{\"features\": [%s]}", item);
    g_autofree char *url = publish("/search", page, strlen(page));
    NadirSearch request = {.catalogue = url,
                           .collections = (const char *const[]){"any", NULL},
                           .area = {.west = 1, .south = 2, .east = 3, .north = 4}};
    return nadir_search_run(&request, cancellable, error);
}

static void test_search_and_hosts(void)
{
    nadir_network_withdraw_consent();
    g_autoptr(NadirItemList) list = search(NULL, NULL);
    const NadirItem *item = list->items->pdata[0];
    g_assert_cmpstr(item->date, ==, "2023-06-02");
    g_assert_cmpfloat(item->cloud_percent, ==, 12);
    g_assert_cmpint(item->footprint.rings[0].end, ==, 3);
    g_assert_cmpfloat(item->footprint.vertices[2].y, ==, 4);
    g_assert_cmpstr(item->thumbnail, ==, "https://pictures.invalid/a.png");
    g_assert_false(nadir_network_allows("pictures.invalid"));

    g_autoptr(GString) text = nadir_item_list_to_text(list, NULL);
    g_assert_true(g_file_set_contents("scenes.json", text->str, -1, NULL));
    g_assert_true(g_file_set_contents(
        "a.nadir",
        "{\"layers\": [{\"name\": \"https://name.invalid\", \"scenes\": [[\"scenes.json:LC08\"]], "
        "\"steps\": [{\"parameters\": {\"dem\": \"https://DEM.invalid/a.tif\"}}]}]}",
        -1, NULL));
    g_autoptr(GPtrArray) hosts = nadir_list_hosts("a.nadir");
    g_ptr_array_add(hosts, NULL);
    g_assert_cmpstrv(hosts->pdata, ((const char *const[]){server.host, "dem.invalid", NULL}));
}

static void test_cancelled_search(void)
{
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GError) error = NULL;
    server.to_cancel = g_object_ref(cancellable);
    g_assert_null(search(cancellable, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    server.to_cancel = NULL;
}

static gpointer fail_to_open(gpointer file)
{
    GError *error = NULL;
    g_assert_false(nadir_remote_file_open(file, &error));
    return error;
}

/* The stall would last an hour. */
static void test_stalled_read_can_be_ended(void)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autofree char *url = g_strconcat("http://", server.host, "/stalled.tif", NULL);
    NadirRemoteFile *file = nadir_remote_file_mount(arena, url, "stalled.tif");
    nadir_network_allow_host(server.host);
    int requests = g_atomic_int_get(&server.requests);
    GThread *first_reader = g_thread_new("reader", fail_to_open, file);
    while (g_atomic_int_get(&server.requests) == requests)
        g_usleep(1000);

    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_cancellable_cancel(cancellable);
    g_cancellable_push_current(cancellable);
    g_autoptr(GError) second_error = fail_to_open(file);
    g_cancellable_pop_current(cancellable);
    g_assert_error(second_error, G_IO_ERROR, G_IO_ERROR_CANCELLED);

    nadir_network_withdraw_consent();
    nadir_transfer_abandon_all();
    g_autoptr(GError) first_error = g_thread_join(first_reader);
    g_assert_error(first_error, NADIR_NETWORK_ERROR, NADIR_NETWORK_ERROR_NO_CONSENT);
}

static void write_level(TIFF *tiff, int side, guint8 value)
{
    TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, side < SIDE ? FILETYPE_REDUCEDIMAGE : 0);
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, side);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, side);
    TIFFSetField(tiff, TIFFTAG_TILEWIDTH, NADIR_TILE);
    TIFFSetField(tiff, TIFFTAG_TILELENGTH, NADIR_TILE);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    static guint8 tile[NADIR_TILE * NADIR_TILE];
    memset(tile, value, sizeof tile);
    for (guint32 i = 0; i < TIFFNumberOfTiles(tiff); i++)
        TIFFWriteEncodedTile(tiff, i, tile, sizeof tile);
    TIFFWriteDirectory(tiff);
}

static float read_stored(const NadirImage *image, int band)
{
    g_autoptr(NadirEngine) engine =
        nadir_engine_new(&(NadirEngineOptions){.thread_count = 1, .memory = (size_t)64 << 20});
    g_auto(NadirRun) run = {.engine = engine};
    NadirSignal stored = nadir_node_output(image->signals[band].node, 0);
    g_autofree float *values =
        nadir_read_values(&run, &stored, 1, nadir_grid_bounds(&image->grid), NULL);
    return values[0];
}

static void check_cropped(NadirArena *arena, const NadirImage *image)
{
    NadirImage *placed = nadir_image_copy(arena, image);
    placed->grid.projection = nadir_area_to_grid(arena, (NadirArea){0}).projection;
    nadir_grid_set_transform(&placed->grid, (double[]){10, 0.001, 0, 50, 0, -0.001});
    NadirGrid part = nadir_grid_crop(arena, &placed->grid, (NadirRect){101, 203, 600, 700});
    const NadirImage *cropped = nadir_image_place(arena, placed, &part, NULL);
    g_assert_cmpfloat(read_stored(nadir_image_preview(arena, cropped, 1), 0), ==, FULL_VALUE);
    g_assert_cmpfloat(read_stored(nadir_image_preview(arena, cropped, 2), 0), ==, OVERVIEW_VALUE);
}

/* Blue's header is read only on first use. */
static void test_previews_come_from_overviews(void)
{
    TIFF *tiff = TIFFOpen("band.tif", "w");
    write_level(tiff, SIDE, FULL_VALUE);
    write_level(tiff, SIDE / 4, OVERVIEW_VALUE);
    TIFFClose(tiff);
    g_autofree char *bytes = NULL;
    gsize size = 0;
    g_assert_true(g_file_get_contents("band.tif", &bytes, &size, NULL));
    g_free(publish("/red.tif", bytes, size));
    g_free(publish("/blue.tif", bytes, size));
    g_autofree char *item = g_strdup_printf(item_format, "");
    g_autofree char *url = publish("/item.json", item, strlen(item));

    nadir_network_allow_host(server.host);
    g_autoptr(NadirScene) scene = nadir_item_scene_open(url, TRUE, NULL);
    g_autoptr(NadirArena) arena = nadir_arena_new();
    for (int band = 0; band < 2; band++) {
        int sent_bytes = g_atomic_int_get(&server.sent_bytes);
        g_assert_cmpfloat(read_stored(nadir_scene_image(scene, arena, 2), band), ==,
                          OVERVIEW_VALUE);
        g_assert_cmpint(g_atomic_int_get(&server.sent_bytes) - sent_bytes, <, size / 4);
        g_assert_cmpfloat(read_stored(scene->image, band), ==, FULL_VALUE);
    }
    check_cropped(arena, scene->image);
    g_assert_cmpint(nadir_io_count_pending_bytes(), ==, 0);
    g_assert_cmpint(nadir_transfer_count_received(), >=, 2L * SIDE * SIDE);
}

int main(int argc, char **argv)
{
    g_autofree char *cache = g_canonicalize_filename("cache", NULL);
    g_setenv("XDG_CACHE_HOME", cache, TRUE);
    g_setenv("NADIR_MIRROR", "none", TRUE);
    g_setenv("NADIR_NETWORK_TIMEOUT", "3600", TRUE);
    g_test_init(&argc, &argv, NULL);
    start_server();
    g_test_add_func("/remote/secrets", test_secrets);
    g_test_add_func("/remote/downloads", test_downloads_need_consent_and_are_cached);
    g_test_add_func("/remote/search-and-hosts", test_search_and_hosts);
    g_test_add_func("/remote/cancelled-search", test_cancelled_search);
    g_test_add_func("/remote/stalled-read", test_stalled_read_can_be_ended);
    g_test_add_func("/remote/previews", test_previews_come_from_overviews);
    return g_test_run();
}
