#include "source/remote/remote-file.h"

#include "base/temporary-file.h"
#include "source/location-kind.h"
#include "source/remote/concurrent.h"
#include "source/remote/range-cache.h"
#include "source/remote/snapshot.h"
#include "source/remote/tokens.h"
#include "source/remote/url.h"

#include <errno.h>

enum {
    HEAD_BYTES = 16 << 10, /* hold all directories of a Landsat or Sentinel-2 COG */
    PIECE_BYTES = 1 << 20, /* in which a whole file goes into the cache */
    MAX_WHOLE_FILE_BYTES = 1 << 30,
    MAX_NAME_BYTES = 400,
};

struct NadirRemoteFile {
    char *url;
    char *subject;
    const char *address;

    GMutex opening_lock;
    NadirSnapshot *head; /* set once, under that lock */

    GMutex lock; /* of the rest */
    NadirRecentFailure recent_failure;
    GError *first_read_error;
    /* All of it, if the server sends only that and the cache cannot hold it; otherwise -1. */
    int whole_file;
};

/* The part of a file that an answer holds. */
typedef struct {
    NadirByteRange range;
    gint64 file_size;
} Content;

static gboolean check_recent_failure(NadirRemoteFile *file, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
    return nadir_recent_failure_check(&file->recent_failure, error);
}

static void keep_failure(NadirRemoteFile *file, const GError *failure)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
    nadir_recent_failure_keep(&file->recent_failure, failure);
}

static NadirHttpRequest request_for(const NadirRemoteFile *file, NadirByteRange range)
{
    return (NadirHttpRequest){.url = file->url,
                              .subject = file->subject,
                              .range = range,
                              .max_bytes = MAX_WHOLE_FILE_BYTES};
}

/* From "bytes FIRST-LAST/SIZE". */
static gboolean parse_content_range(const char *text, Content *content)
{
    if (text == NULL || !g_str_has_prefix(text, "bytes "))
        return FALSE;
    g_auto(GStrv) parts = g_strsplit_set(text + strlen("bytes "), "-/", -1);
    gint64 numbers[3] = {0};
    if (g_strv_length(parts) != G_N_ELEMENTS(numbers))
        return FALSE;
    for (guint i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (!g_ascii_string_to_signed(parts[i], 10, 0, G_MAXINT64 / 2, &numbers[i], NULL))
            return FALSE;
    *content = (Content){.range = {.offset = numbers[0], .size = numbers[1] - numbers[0] + 1},
                         .file_size = numbers[2]};
    return numbers[0] <= numbers[1] && numbers[1] < numbers[2];
}

/* An answer may hold less than was asked for, or the whole file. */
static gboolean find_content(const NadirHttpRequest *request, const NadirHttpResponse *response,
                             Content *content, GError **error)
{
    const char *encoding = nadir_http_response_header(response, "content-encoding");
    *content = (Content){.range.size = response->size, .file_size = response->size};
    gboolean is_right = response->status == 200;
    if (response->status == 206)
        is_right =
            parse_content_range(nadir_http_response_header(response, "content-range"), content) &&
            content->range.offset == request->range.offset &&
            (gint64)content->range.size == response->size;
    if (is_right && (encoding == NULL || g_ascii_strcasecmp(encoding, "identity") == 0))
        return TRUE;
    g_autofree char *host = nadir_url_host(response->url);
    return nadir_network_fail(error, NADIR_NETWORK_ERROR_FAILED, request->subject,
                              _("%s sends other bytes than were asked for."), host);
}

/* `range` begins where the answer's part does, or lies within its whole file. */
static gboolean copy_content(const NadirHttpResponse *response, NadirByteRange range, void *bytes,
                             GError **error)
{
    if (response->whole_file >= 0)
        return nadir_temporary_read(response->whole_file, range.offset, bytes, range.size, error);
    memcpy(bytes, response->body->str, range.size);
    return TRUE;
}

static void keep_whole_file(NadirRemoteFile *file, const char *version, NadirHttpResponse *response)
{
    g_autofree char *bytes = g_malloc(PIECE_BYTES);
    for (gint64 offset = 0; offset < response->size; offset += PIECE_BYTES) {
        NadirByteRange piece = {.offset = offset,
                                .size = MIN(PIECE_BYTES, response->size - offset)};
        if (!copy_content(response, piece, bytes, NULL) ||
            !nadir_range_cache_put(version, piece, bytes))
            break;
    }
    /* Later pieces may have pushed earlier ones out. */
    if (nadir_range_cache_holds(version, (NadirByteRange){.size = response->size}))
        return;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
    if (file->whole_file < 0)
        file->whole_file = g_steal_fd(&response->whole_file);
}

static gboolean check_format(const NadirRemoteFile *file, const NadirHttpResponse *response,
                             const char *start, size_t size, GError **error)
{
    static const struct {
        const char *bytes;
        size_t size;
    } signatures[] = {
        {"II*\0", 4}, {"II+\0", 4}, {"MM\0*", 4}, {"MM\0+", 4}, {"\0\0\0\fjP  \r\n", 10}};
    for (guint i = 0; i < G_N_ELEMENTS(signatures); i++)
        if (size >= signatures[i].size &&
            memcmp(start, signatures[i].bytes, signatures[i].size) == 0)
            return TRUE;
    g_autofree char *host = nadir_url_host(response->url);
    if (memmem(start, size, "<html", strlen("<html")) != NULL ||
        memmem(start, size, "<!DOCTYPE html", strlen("<!DOCTYPE html")) != NULL)
        return nadir_network_fail(error, NADIR_NETWORK_ERROR_DENIED, file->subject,
                                  _("%s sends a web page in its place. It may need a login, and "
                                    "Nadir cannot log in."),
                                  host);
    return nadir_network_fail(error, NADIR_NETWORK_ERROR_FAILED, file->subject,
                              _("Only GeoTIFF and JPEG 2000 are read from a server. Download this "
                                "file, and open the copy."));
}

static NadirSnapshot *fetch_head(const NadirHttpRequest *request, gpointer data, GError **error)
{
    NadirRemoteFile *file = data;
    g_autoptr(NadirHttpResponse) response = nadir_http_fetch_signed(request, error);
    Content content;
    if (response == NULL || !find_content(request, response, &content, error))
        return NULL;
    NadirByteRange range = {.size = MIN(content.range.size, HEAD_BYTES)};
    g_autofree char *bytes = g_malloc(range.size + 1);
    if (!copy_content(response, range, bytes, error) ||
        !check_format(file, response, bytes, range.size, error))
        return NULL;
    NadirSnapshot *head = nadir_snapshot_new(file->url, response, content.file_size,
                                             g_bytes_new_take(g_steal_pointer(&bytes), range.size));
    if (response->whole_file >= 0)
        keep_whole_file(file, head->version, response);
    return head;
}

static gboolean open_locked(NadirRemoteFile *file, GError **error)
{
    if (file->head != NULL)
        return TRUE;
    if (!check_recent_failure(file, error))
        return FALSE;
    NadirHttpRequest request = request_for(file, (NadirByteRange){.size = HEAD_BYTES});
    g_autoptr(GError) failure = NULL;
    file->head = nadir_snapshot_get(&request, fetch_head, file, &failure);
    if (file->head != NULL)
        return TRUE;
    keep_failure(file, failure);
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

gboolean nadir_remote_file_open(NadirRemoteFile *file, GError **error)
{
    if (!nadir_lock_unless_cancelled(&file->opening_lock, error))
        return FALSE;
    gboolean is_open = open_locked(file, error);
    g_mutex_unlock(&file->opening_lock);
    return is_open;
}

/* Its neighbours have probably changed too, so all of them will be asked for again. */
static gboolean fail_changed(const NadirRemoteFile *file, GError **error)
{
    nadir_snapshots_expire_host(file->url);
    return nadir_location_fail_changed(&(NadirLocation){.address = file->address}, error);
}

/* Shortens the range to what the server has sent. */
static gboolean fetch_range(NadirRemoteFile *file, NadirByteRange *range, char *bytes,
                            GError **error)
{
    NadirHttpRequest request = request_for(file, *range);
    g_autoptr(GError) failure = NULL;
    g_autoptr(NadirHttpResponse) response = nadir_http_fetch_signed(&request, &failure);
    /* A range past the end of a file that has shrunk is rejected, and a file may be gone. */
    if (nadir_is_network_error(failure, NADIR_NETWORK_ERROR_REJECTED) ||
        nadir_is_network_error(failure, NADIR_NETWORK_ERROR_MISSING))
        nadir_snapshots_expire_host(file->url);
    if (response == NULL) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }
    Content content;
    if (!find_content(&request, response, &content, error))
        return FALSE;
    if (content.file_size != file->head->size ||
        !g_str_equal(nadir_http_response_validator(response), file->head->validator))
        return fail_changed(file, error);

    range->size = MIN(range->size, content.range.size);
    if (!copy_content(response, *range, bytes, error))
        return FALSE;
    if (response->whole_file >= 0)
        keep_whole_file(file, file->head->version, response);
    else
        nadir_range_cache_put(file->head->version, *range, bytes);
    return TRUE;
}

static gboolean fill_gap(NadirRemoteFile *file, NadirByteRange *gap, char *bytes, GError **error)
{
    g_mutex_lock(&file->lock);
    int whole_file = file->whole_file;
    g_mutex_unlock(&file->lock);
    if (whole_file >= 0)
        return nadir_temporary_read(whole_file, gap->offset, bytes, gap->size, error);
    if (!check_recent_failure(file, error))
        return FALSE;
    g_autoptr(GError) failure = NULL;
    if (fetch_range(file, gap, bytes, &failure))
        return TRUE;
    keep_failure(file, failure);
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

static NadirByteRange part_from(NadirByteRange range, gint64 offset)
{
    gint64 end = range.offset + (gint64)range.size;
    offset = CLAMP(offset, range.offset, end);
    return (NadirByteRange){.offset = offset, .size = end - offset};
}

static NadirByteRange part_after_head(const NadirRemoteFile *file, NadirByteRange range)
{
    return part_from(range, (gint64)g_bytes_get_size(file->head->bytes));
}

static gboolean read_range(void *handle, NadirByteRange range, void *bytes, GError **error)
{
    NadirRemoteFile *file = handle;
    char *to = bytes;
    NadirByteRange rest = part_after_head(file, range);
    if (rest.size < range.size)
        memcpy(to, (const char *)g_bytes_get_data(file->head->bytes, NULL) + range.offset,
               range.size - rest.size);

    g_autoptr(GError) failure = NULL;
    while (rest.size > 0) {
        NadirByteRange gap =
            nadir_range_cache_read(file->head->version, rest, to + (rest.offset - range.offset));
        if (gap.size > 0 && !fill_gap(file, &gap, to + (gap.offset - range.offset), &failure))
            break;
        rest = part_from(rest, gap.offset + (gint64)gap.size);
    }
    if (failure == NULL)
        return TRUE;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
    if (file->first_read_error == NULL)
        file->first_read_error = g_error_copy(failure);
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

static gboolean is_cached(void *handle, NadirByteRange range)
{
    const NadirRemoteFile *file = handle;
    NadirByteRange rest = part_after_head(file, range);
    return rest.size == 0 || nadir_range_cache_holds(file->head->version, rest);
}

gboolean nadir_remote_file_check_reads(NadirRemoteFile *file, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
    if (file->first_read_error == NULL)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&file->first_read_error));
    return FALSE;
}

gboolean nadir_remote_files_check_alone(const GPtrArray *addresses, guint first, GError **error)
{
    for (guint i = first; i < addresses->len; i++) {
        g_autofree char *local = nadir_location_local_path(addresses->pdata[i]);
        if (local != NULL)
            return nadir_fail_file(error, addresses->pdata[first],
                                   _("It names a local file, which one on a server may not."));
    }
    return TRUE;
}

static NadirLocationInfo query(void *volume, const char *name)
{
    NadirRemoteFile *file = volume;
    if (*name != '\0' || !nadir_remote_file_open(file, NULL))
        return (NadirLocationInfo){.type = NADIR_LOCATION_MISSING, .error_number = ENOENT};
    return (NadirLocationInfo){.type = NADIR_LOCATION_FILE,
                               .size = file->head->size,
                               .version = g_str_hash(file->head->version)};
}

static gboolean list(void *volume, const char *name, guint limit, GPtrArray *names, GError **error)
{
    const NadirRemoteFile *file = volume;
    return nadir_fail_file(error, file->address, "%s.", g_strerror(ENOTDIR));
}

static void *open_location(void *volume, const char *name, NadirLocation *location, GError **error)
{
    if (!nadir_remote_file_open(volume, error))
        return NULL;
    NadirLocationInfo info = query(volume, name);
    if (info.type != NADIR_LOCATION_FILE) {
        nadir_set_file_error(error, location->address, "%s.", g_strerror(info.error_number));
        return NULL;
    }
    location->size = info.size;
    location->version = info.version;
    return volume;
}

static void free_file(gpointer data)
{
    NadirRemoteFile *file = data;
    if (file->whole_file >= 0)
        close(file->whole_file);
    g_clear_error(&file->first_read_error);
    g_clear_error(&file->recent_failure.error);
    g_clear_pointer(&file->head, nadir_snapshot_free);
    g_mutex_clear(&file->opening_lock);
    g_mutex_clear(&file->lock);
    g_free(file->subject);
    g_free(file->url);
    g_free(file);
}

/* GDAL takes some names for whole datasets, and a path loses its dots and double slashes. */
static char *make_plain_name(const char *name)
{
    g_autofree char *path = g_canonicalize_filename(name, "/");
    g_autofree char *shortened = g_strndup(path + strspn(path, "/"), MAX_NAME_BYTES);
    char *plain = g_utf8_make_valid(*shortened != '\0' ? shortened : "image", -1);
    for (char *letter = plain; *letter != '\0'; letter++)
        if (g_ascii_iscntrl(*letter) || strchr("<>\"':{}\\", *letter) != NULL)
            *letter = '_';
    return plain;
}

NadirRemoteFile *nadir_remote_file_mount(NadirArena *arena, const char *url, const char *name)
{
    static const NadirLocationKind kind = {.query = query,
                                           .list = list,
                                           .open = open_location,
                                           .read = read_range,
                                           .is_cached = is_cached,
                                           .is_remote = TRUE};
    g_autofree char *plain_name = make_plain_name(name);
    NadirRemoteFile *file = g_new(NadirRemoteFile, 1);
    *file = (NadirRemoteFile){
        .url = g_strdup(url), .subject = g_path_get_basename(plain_name), .whole_file = -1};
    g_mutex_init(&file->opening_lock);
    g_mutex_init(&file->lock);
    file->address = nadir_location_mount(arena, plain_name, &kind, file, free_file);
    return file;
}

const char *nadir_remote_file_address(const NadirRemoteFile *file)
{
    return file->address;
}
