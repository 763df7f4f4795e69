#include "source/formats/bundle.h"

#include "base/error.h"
#include "base/temporary-file.h"
#include "source/input-file.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <glib/gstdio.h>

enum {
    MOST_ENTRIES = 10000,
    MOST_MEMBERS = 256, /* each holds a descriptor */
    MOST_GIB = 64,
    MOST_EXPANSION = 200,     /* times the archive's size… */
    ALWAYS_ALLOWED_MIB = 256, /* …unless it stays below this */
    BUFFER_SIZE = 1 << 18,
};

/* A member's bytes are in a file without a name, which not even a kill can leave behind. The folder
 * holds a link to its descriptor. */
typedef struct {
    char *link;
    int descriptor;
    int depth; /* in the archive */
} Member;

struct NadirBundle {
    char *root, *folder;
    GArray *members;
};

typedef struct {
    NadirBundle *bundle;
    const char *path;
    GCancellable *cancellable;
    GBufferedInputStream *stream; /* of a gzip file, with these two */
    GConverter *gzip;
    gboolean is_between_members;
    struct archive *archive;
    gint64 allowance, declared, unpacked, streamed; /* bytes */
    GError *failure;                                /* of the stream */
    char *buffer;
} Unpacker;

gboolean nadir_bundle_is_named(const char *path)
{
    return nadir_path_has_extension(path, "tar|tar.gz|tgz|tar.bz2|tar.bz|tar.xz|zip");
}

const char *nadir_bundle_folder(const NadirBundle *bundle)
{
    return bundle->folder;
}

static void clear_member(gpointer data)
{
    Member *member = data;
    g_unlink(member->link);
    g_free(member->link);
    if (member->descriptor >= 0)
        close(member->descriptor);
}

void nadir_bundle_free(NadirBundle *bundle)
{
    g_array_unref(bundle->members);
    g_rmdir(bundle->folder);
    g_rmdir(bundle->root);
    g_free(bundle->folder);
    g_free(bundle->root);
    g_free(bundle);
}

static gboolean fail_too_large(const Unpacker *unpacker, GError **error)
{
    return nadir_fail_file(
        error, unpacker->path,
        _("It unpacks to more than the limit of %d GiB, or of %d times its size."), MOST_GIB,
        MOST_EXPANSION);
}

static gboolean fail_damaged(Unpacker *unpacker, GError **error)
{
    if (g_cancellable_set_error_if_cancelled(unpacker->cancellable, error))
        return FALSE;
    if (unpacker->streamed > unpacker->allowance)
        return fail_too_large(unpacker, error);
    const char *cause = unpacker->failure != NULL ? unpacker->failure->message
                                                  : archive_error_string(unpacker->archive);
    return nadir_fail_file(error, unpacker->path, _("The archive is truncated or damaged (%s)."),
                           cause != NULL ? cause : "?");
}

/* Tools such as bgzip write a gzip file as several members, and tape pads it with zeros. */
static gssize inflate_some(Unpacker *unpacker)
{
    gsize taken = 0, given = 0;
    while (given == 0) {
        gsize size;
        if (g_buffered_input_stream_get_available(unpacker->stream) == 0 &&
            g_buffered_input_stream_fill(unpacker->stream, -1, unpacker->cancellable,
                                         &unpacker->failure) < 0)
            return -1;
        const char *packed = g_buffered_input_stream_peek_buffer(unpacker->stream, &size);
        if (unpacker->is_between_members && (size == 0 || *packed != '\x1f'))
            return 0;
        GConverterResult result =
            g_converter_convert(unpacker->gzip, packed, size, unpacker->buffer, BUFFER_SIZE,
                                G_CONVERTER_NO_FLAGS, &taken, &given, &unpacker->failure);
        if (result == G_CONVERTER_ERROR)
            return -1;
        g_input_stream_skip(G_INPUT_STREAM(unpacker->stream), taken, NULL, NULL);
        unpacker->is_between_members = result == G_CONVERTER_FINISHED;
        if (unpacker->is_between_members)
            g_converter_reset(unpacker->gzip);
    }
    return (gssize)given;
}

static la_ssize_t read_stream(struct archive *archive, void *data, const void **bytes)
{
    Unpacker *unpacker = data;
    *bytes = unpacker->buffer;
    if (unpacker->failure != NULL || unpacker->streamed > unpacker->allowance)
        return -1;
    gssize size = inflate_some(unpacker);
    unpacker->streamed += size;
    return size;
}

/* GIO inflates gzip, since libarchive ignores its checksum and would pass damaged pixels on. */
static gboolean open_archive(Unpacker *unpacker, const NadirInputFile *file, GError **error)
{
    struct archive *archive = unpacker->archive;
    archive_read_support_format_tar(archive);
    archive_read_support_format_zip(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);

    /* Browsers may inflate a download and keep its name. */
    char magic[2] = "";
    nadir_input_file_read(file, 0, magic, sizeof magic, NULL);
    if (memcmp(magic, "\x1f\x8b", 2) != 0)
        return archive_read_open_filename(archive, file->path, BUFFER_SIZE) == ARCHIVE_OK ||
               fail_damaged(unpacker, error);

    g_autoptr(GFile) location = g_file_new_for_path(file->path);
    g_autoptr(GFileInputStream) packed = g_file_read(location, unpacker->cancellable, error);
    if (packed == NULL)
        return FALSE;
    unpacker->gzip = G_CONVERTER(g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP));
    unpacker->stream = G_BUFFERED_INPUT_STREAM(
        g_buffered_input_stream_new_sized(G_INPUT_STREAM(packed), BUFFER_SIZE));
    return archive_read_open(archive, unpacker, NULL, read_stream, NULL) == ARCHIVE_OK ||
           fail_damaged(unpacker, error);
}

static gboolean copy_member(Unpacker *unpacker, int descriptor, GError **error)
{
    const void *bytes;
    size_t size;
    la_int64_t offset;
    int status;
    while ((status = archive_read_data_block(unpacker->archive, &bytes, &size, &offset)) ==
           ARCHIVE_OK) {
        if (g_cancellable_set_error_if_cancelled(unpacker->cancellable, error))
            return FALSE;
        unpacker->unpacked += (gint64)size;
        if (unpacker->unpacked > unpacker->allowance)
            return fail_too_large(unpacker, error);
        if (!nadir_temporary_write(descriptor, offset, bytes, size, error))
            return FALSE;
    }
    return status == ARCHIVE_EOF || fail_damaged(unpacker, error);
}

/* Of two files of one name, the one nearer the top of the archive is kept. */
static gboolean make_room(const Unpacker *unpacker, const Member *member, gboolean *is_wanted,
                          GError **error)
{
    GArray *members = unpacker->bundle->members;
    for (guint i = 0; i < members->len; i++) {
        const Member *earlier = &g_array_index(members, Member, i);
        if (!g_str_equal(earlier->link, member->link))
            continue;
        g_autofree char *name = g_filename_display_basename(member->link);
        if (earlier->depth == member->depth && nadir_path_has_extension(name, "tif|tiff|hdr|jp2"))
            return nadir_fail_file(error, unpacker->path,
                                   _("It holds more than one %s. Unpack it and open one scene."),
                                   name);
        *is_wanted = member->depth < earlier->depth;
        if (*is_wanted)
            g_array_remove_index(members, i);
        break;
    }
    return members->len < MOST_MEMBERS ||
           nadir_fail_file(error, unpacker->path, _("It holds more than the limit of %d files."),
                           MOST_MEMBERS);
}

/* Only the last part of a member's path is used, so none can point out of the folder. */
static gboolean unpack_entry(Unpacker *unpacker, struct archive_entry *entry, GError **error)
{
    const char *path = archive_entry_pathname(entry);
    g_autofree char *name = g_path_get_basename(path != NULL ? path : "");
    gint64 size = archive_entry_size(entry);
    unpacker->declared += CLAMP(size, 0, unpacker->allowance + 1);
    if (unpacker->declared > unpacker->allowance)
        return fail_too_large(unpacker, error);
    if (path == NULL || archive_entry_filetype(entry) != AE_IFREG || size == 0 || name[0] == '.' ||
        name[0] == '/' || nadir_path_has_extension(name, "jpg|jpeg|png|pdf|gz"))
        return TRUE;

    g_autofree char *link = g_build_filename(unpacker->bundle->folder, name, NULL);
    Member member = {.link = link};
    for (const char *at = path; *at != '\0'; at++)
        member.depth += *at == '/';
    gboolean is_wanted = TRUE;
    if (!make_room(unpacker, &member, &is_wanted, error))
        return FALSE;
    if (!is_wanted)
        return TRUE;

    member.descriptor = open(link, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    g_array_append_val(unpacker->bundle->members, member);
    link = NULL;
    g_autofree char *target = g_strdup_printf("/proc/self/fd/%d", member.descriptor);
    if (member.descriptor < 0 || g_unlink(member.link) != 0 || symlink(target, member.link) != 0 ||
        ftruncate(member.descriptor, size) != 0)
        return nadir_temporary_fail(error);
    return copy_member(unpacker, member.descriptor, error);
}

static gboolean unpack_entries(Unpacker *unpacker, GError **error)
{
    struct archive_entry *entry;
    int status, count = 0;
    while ((status = archive_read_next_header(unpacker->archive, &entry)) == ARCHIVE_OK ||
           status == ARCHIVE_WARN) {
        if (++count > MOST_ENTRIES)
            return nadir_fail_file(error, unpacker->path,
                                   _("It holds more than the limit of %d files."), MOST_ENTRIES);
        if (!unpack_entry(unpacker, entry, error))
            return FALSE;
    }

    /* The checksum follows the archive's end. */
    la_ssize_t more = 0;
    const void *rest;
    while (unpacker->stream != NULL && (more = read_stream(NULL, unpacker, &rest)) > 0)
        continue;
    return (status == ARCHIVE_EOF && more == 0) || fail_damaged(unpacker, error);
}

static gboolean make_folder(Unpacker *unpacker, GError **error)
{
    NadirBundle *bundle = unpacker->bundle;
    g_autofree char *name = g_path_get_basename(unpacker->path);
    bundle->root = g_build_filename(g_get_tmp_dir(), "nadir-XXXXXX", NULL);
    gboolean made = g_mkdtemp(bundle->root) != NULL;
    bundle->folder = g_build_filename(bundle->root, name, NULL);
    return (made && g_mkdir(bundle->folder, 0700) == 0) || nadir_temporary_fail(error);
}

NadirBundle *nadir_bundle_unpack(const char *path, GCancellable *cancellable, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirInputFile *file = nadir_input_file_open(arena, path, error);
    if (file == NULL)
        return NULL;
    g_autoptr(NadirBundle) bundle = g_new0(NadirBundle, 1);
    bundle->members = g_array_new(FALSE, FALSE, sizeof(Member));
    g_array_set_clear_func(bundle->members, clear_member);

    Unpacker unpacker = {.bundle = bundle,
                         .path = path,
                         .cancellable = cancellable,
                         .archive = archive_read_new(),
                         .allowance =
                             CLAMP(file->size * MOST_EXPANSION, (gint64)ALWAYS_ALLOWED_MIB << 20,
                                   (gint64)MOST_GIB << 30),
                         .buffer = nadir_arena_alloc(arena, char, BUFFER_SIZE)};
    gboolean done = make_folder(&unpacker, error) && open_archive(&unpacker, file, error) &&
                    unpack_entries(&unpacker, error);
    archive_read_free(unpacker.archive);
    g_clear_object(&unpacker.stream);
    g_clear_object(&unpacker.gzip);
    g_clear_error(&unpacker.failure);
    return done ? g_steal_pointer(&bundle) : NULL;
}
