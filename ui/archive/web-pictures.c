#include "ui/archive/web-pictures.h"

#include "source/remote/snapshot.h"

enum {
    MAX_RUNNING = 6,
    MAX_KEPT = 512,
    MAX_FILE_MIB = 16,
    MAX_DECODED_SIDE = 8192,
};

typedef struct {
    cairo_surface_t *surface;
    GError *error;
    gint64 used_at;
} Picture;

typedef struct {
    char *url;
    int max_side;
} Download;

struct _NadirWebPictures {
    GObject parent;
    int max_side;
    GHashTable *pictures; /* a URL → its Picture, from when its download begins */
    GQueue queue;         /* of URLs */
    int running_count;
    GCancellable *cancellable;
};

G_DEFINE_FINAL_TYPE(NadirWebPictures, nadir_web_pictures, G_TYPE_OBJECT)

static void free_picture(gpointer data)
{
    Picture *picture = data;
    cairo_surface_destroy(picture->surface);
    g_clear_error(&picture->error);
    g_free(picture);
}

static void free_download(gpointer download)
{
    g_free(((Download *)download)->url);
    g_free(download);
}

static void finalize(GObject *object)
{
    NadirWebPictures *self = NADIR_WEB_PICTURES(object);
    g_cancellable_cancel(self->cancellable);
    g_object_unref(self->cancellable);
    nadir_web_pictures_clear_queue(self);
    g_hash_table_unref(self->pictures);
    G_OBJECT_CLASS(nadir_web_pictures_parent_class)->finalize(object);
}

static void nadir_web_pictures_class_init(NadirWebPicturesClass *class)
{
    nadir_model_class_init(class, finalize);
}

static void nadir_web_pictures_init(NadirWebPictures *self)
{
    self->pictures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_picture);
    self->cancellable = g_cancellable_new();
}

NadirWebPictures *nadir_web_pictures_new(int max_side)
{
    NadirWebPictures *self = g_object_new(nadir_web_pictures_get_type(), NULL);
    self->max_side = max_side;
    return self;
}

/* A size of zero makes the loader give up. */
static void limit_size(GdkPixbufLoader *loader, int width, int height, const Download *download)
{
    const int side = MAX(width, height);
    if (side > MAX_DECODED_SIDE)
        gdk_pixbuf_loader_set_size(loader, 0, 0);
    else if (side > download->max_side)
        gdk_pixbuf_loader_set_size(loader, MAX(width * download->max_side / side, 1),
                                   MAX(height * download->max_side / side, 1));
}

static cairo_surface_t *decode(GBytes *bytes, Download *download, GError **error)
{
    g_autoptr(GdkPixbufLoader) loader = gdk_pixbuf_loader_new();
    g_signal_connect(loader, "size-prepared", G_CALLBACK(limit_size), download);
    gboolean is_written =
        g_bytes_get_size(bytes) > 0 && gdk_pixbuf_loader_write_bytes(loader, bytes, NULL);
    gboolean is_closed = gdk_pixbuf_loader_close(loader, NULL);
    GdkPixbuf *pixbuf = gdk_pixbuf_loader_get_pixbuf(loader);
    if (!is_written || !is_closed || pixbuf == NULL) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_FILE,
                    _("The server’s answer is not a picture that can be shown."));
        return NULL;
    }
    cairo_surface_t *surface = cairo_image_surface_create(
        CAIRO_FORMAT_ARGB32, gdk_pixbuf_get_width(pixbuf), gdk_pixbuf_get_height(pixbuf));
    cairo_t *cairo = cairo_create(surface);
    gdk_cairo_set_source_pixbuf(cairo, pixbuf, 0, 0);
    cairo_paint(cairo);
    cairo_destroy(cairo);
    return surface;
}

static gpointer download_on_thread(gpointer data)
{
    g_autoptr(GTask) task = data;
    Download *download = g_task_get_task_data(task);
    GError *error = NULL;
    g_autoptr(GBytes) bytes =
        nadir_download(download->url, MAX_FILE_MIB, g_task_get_cancellable(task), &error);
    cairo_surface_t *surface = bytes != NULL ? decode(bytes, download, &error) : NULL;
    if (surface != NULL)
        g_task_return_pointer(task, surface, (GDestroyNotify)cairo_surface_destroy);
    else
        g_task_return_error(task, error);
    return NULL;
}

static void drop_least_recently_used(NadirWebPictures *self)
{
    const char *oldest_url = NULL;
    gint64 oldest_time = G_MAXINT64;
    GHashTableIter entries;
    gpointer url;
    gpointer value;
    g_hash_table_iter_init(&entries, self->pictures);
    while (g_hash_table_iter_next(&entries, &url, &value)) {
        const Picture *picture = value;
        gboolean has_ended = picture->surface != NULL || picture->error != NULL;
        if (has_ended && picture->used_at < oldest_time) {
            oldest_url = url;
            oldest_time = picture->used_at;
        }
    }
    if (oldest_url != NULL)
        g_hash_table_remove(self->pictures, oldest_url);
}

static void start_downloads(NadirWebPictures *self);

/* Once the task is cancelled, the pictures are gone. */
static void take_download(GObject *source, GAsyncResult *result, gpointer data)
{
    GTask *task = G_TASK(result);
    g_application_release(g_application_get_default());
    if (g_cancellable_is_cancelled(g_task_get_cancellable(task)))
        return;
    NadirWebPictures *self = data;
    if (g_hash_table_size(self->pictures) > MAX_KEPT)
        drop_least_recently_used(self);
    const Download *download = g_task_get_task_data(task);
    Picture *picture = g_hash_table_lookup(self->pictures, download->url);
    picture->surface = g_task_propagate_pointer(task, &picture->error);
    picture->used_at = g_get_monotonic_time();
    self->running_count--;
    start_downloads(self);
    nadir_model_changed(self);
}

/* Each has a thread of its own, since a slow server would fill the pool that other work needs. */
static void start_downloads(NadirWebPictures *self)
{
    while (self->running_count < MAX_RUNNING && self->queue.length > 0) {
        Download *download = g_new(Download, 1);
        *download = (Download){.url = g_queue_pop_head(&self->queue), .max_side = self->max_side};
        g_hash_table_insert(self->pictures, g_strdup(download->url), g_new0(Picture, 1));
        GTask *task = g_task_new(NULL, self->cancellable, take_download, self);
        g_task_set_task_data(task, download, free_download);
        self->running_count++;
        g_application_hold(g_application_get_default());
        g_thread_unref(g_thread_new("picture", download_on_thread, task));
    }
}

void nadir_web_pictures_request(NadirWebPictures *pictures, const char *url)
{
    if (g_hash_table_contains(pictures->pictures, url) ||
        g_queue_find_custom(&pictures->queue, url, (GCompareFunc)g_strcmp0) != NULL)
        return;
    g_queue_push_tail(&pictures->queue, g_strdup(url));
    start_downloads(pictures);
}

void nadir_web_pictures_clear_queue(NadirWebPictures *pictures)
{
    g_queue_clear_full(&pictures->queue, g_free);
}

cairo_surface_t *nadir_web_pictures_find(NadirWebPictures *pictures, const char *url)
{
    Picture *picture = g_hash_table_lookup(pictures->pictures, url);
    if (picture == NULL)
        return NULL;
    picture->used_at = g_get_monotonic_time();
    return picture->surface;
}

const GError *nadir_web_pictures_error(NadirWebPictures *pictures, const char *url)
{
    const Picture *picture = g_hash_table_lookup(pictures->pictures, url);
    return picture != NULL ? picture->error : NULL;
}
