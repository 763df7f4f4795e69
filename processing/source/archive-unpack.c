#include "source/archive-unpack.h"

#include "base/error.h"

#include <archive.h>
#include <archive_entry.h>

enum {
    MAX_ENTRIES = 10000,
    MAX_MEMBERS = 256,
    MAX_GIB = 64,
    MAX_EXPANSION = 200,      /* times the archive's size… */
    ALWAYS_ALLOWED_MIB = 256, /* …unless it stays below this */
    BUFFER_SIZE = 1 << 18,

    /* Members of all archives that have a temporary file to themselves. Some are kept for the
     * formats that can be read in no other way. */
    MAX_DESCRIPTORS = 64,
    RESERVED_DESCRIPTORS = 32,
};

static const char needs_local_path[] = "nc|nc4|cdf|hdf|h4|he4|fits|fit";

static atomic_uint descriptor_count;

typedef struct {
    const NadirLocation *file;
    GPtrArray *members;
    struct archive *archive;
    GError *failure; /* of reading or inflating, which libarchive knows only as a failure */

    gint64 position; /* in the file */
    char *input;     /* the last bytes that were read from it */

    /* Of a gzip file */
    GConverter *gzip;
    const char *pending; /* input that has not been inflated */
    gsize pending_size;
    gboolean is_between_streams;
    char *inflated;

    gint64 allowed_bytes, declared_bytes, unpacked_bytes, inflated_bytes;
} Unpacker;

static void free_member(gpointer data)
{
    NadirArchiveMember *member = data;
    if (member->has_own_descriptor) {
        close(member->storage.descriptor);
        descriptor_count--;
    } else {
        nadir_temporary_release(&member->storage);
    }
    g_free(member->name);
    g_free(member);
}

static gboolean fail_too_large(const Unpacker *unpacker, GError **error)
{
    return nadir_fail_file(
        error, unpacker->file->address,
        _("It unpacks to more than the limit of %d GiB, or of %d times its size."), MAX_GIB,
        MAX_EXPANSION);
}

static gboolean fail_too_many(const Unpacker *unpacker, int limit, GError **error)
{
    return nadir_fail_file(error, unpacker->file->address,
                           _("It holds more than the limit of %d files."), limit);
}

static gboolean fail_damaged(Unpacker *unpacker, GError **error)
{
    if (!nadir_check_not_cancelled(error))
        return FALSE;
    if (unpacker->inflated_bytes > unpacker->allowed_bytes)
        return fail_too_large(unpacker, error);
    if (g_error_matches(unpacker->failure, NADIR_ERROR, NADIR_ERROR_FILE)) {
        g_propagate_error(error, g_steal_pointer(&unpacker->failure));
        return FALSE;
    }
    const char *cause = unpacker->failure != NULL ? unpacker->failure->message
                                                  : archive_error_string(unpacker->archive);
    return nadir_fail_file(error, unpacker->file->address,
                           _("The archive is truncated or damaged (%s)."),
                           cause != NULL ? cause : "?");
}

static la_ssize_t read_input(struct archive *archive, void *data, const void **bytes)
{
    Unpacker *unpacker = data;
    gint64 size = CLAMP(unpacker->file->size - unpacker->position, 0, BUFFER_SIZE);
    *bytes = unpacker->input;
    if (unpacker->failure != NULL)
        return -1;
    if (size > 0 && !nadir_location_read(unpacker->file, unpacker->position, unpacker->input, size,
                                         &unpacker->failure))
        return -1;
    unpacker->position += size;
    return size;
}

static la_int64_t seek_input(struct archive *archive, void *data, la_int64_t offset, int whence)
{
    Unpacker *unpacker = data;
    gint64 base = 0;
    if (whence == SEEK_CUR)
        base = unpacker->position;
    else if (whence == SEEK_END)
        base = unpacker->file->size;
    if (offset < -base || offset > G_MAXINT64 - base)
        return ARCHIVE_FATAL;
    unpacker->position = base + offset;
    return unpacker->position;
}

/* Tools such as bgzip write a gzip file as several streams, and tape pads it with zeros. */
static gssize inflate_some(Unpacker *unpacker)
{
    gsize produced = 0;
    while (produced == 0) {
        if (unpacker->pending_size == 0) {
            const void *bytes;
            la_ssize_t size = read_input(NULL, unpacker, &bytes);
            if (size < 0)
                return -1;
            unpacker->pending = bytes;
            unpacker->pending_size = size;
        }
        if (unpacker->is_between_streams &&
            (unpacker->pending_size == 0 || *unpacker->pending != '\x1f'))
            return 0;

        gsize consumed = 0;
        GConverterResult result = g_converter_convert(
            unpacker->gzip, unpacker->pending, unpacker->pending_size, unpacker->inflated,
            BUFFER_SIZE, G_CONVERTER_NO_FLAGS, &consumed, &produced, &unpacker->failure);
        if (result == G_CONVERTER_ERROR)
            return -1;
        unpacker->pending += consumed;
        unpacker->pending_size -= consumed;
        unpacker->is_between_streams = result == G_CONVERTER_FINISHED;
        if (unpacker->is_between_streams)
            g_converter_reset(unpacker->gzip);
    }
    return (gssize)produced;
}

static la_ssize_t read_inflated(struct archive *archive, void *data, const void **bytes)
{
    Unpacker *unpacker = data;
    *bytes = unpacker->inflated;
    if (unpacker->failure != NULL || unpacker->inflated_bytes > unpacker->allowed_bytes ||
        !nadir_check_not_cancelled(NULL))
        return -1;
    gssize size = inflate_some(unpacker);
    unpacker->inflated_bytes += size;
    return size;
}

/* GIO inflates gzip, since libarchive ignores its checksum and would pass damaged pixels on. */
static gboolean open_archive(Unpacker *unpacker, GError **error)
{
    struct archive *archive = unpacker->archive;
    archive_read_support_format_tar(archive);
    archive_read_support_format_zip(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_set_callback_data(archive, unpacker);

    /* Browsers may inflate a download and keep its name. */
    char magic[2] = "";
    nadir_location_read(unpacker->file, 0, magic, sizeof magic, NULL);
    if (memcmp(magic, "\x1f\x8b", 2) == 0) {
        unpacker->gzip = G_CONVERTER(g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP));
        archive_read_set_read_callback(archive, read_inflated);
    } else {
        archive_read_set_read_callback(archive, read_input);
        archive_read_set_seek_callback(archive, seek_input);
    }
    return archive_read_open1(archive) == ARCHIVE_OK || fail_damaged(unpacker, error);
}

/* Stores the bytes of the present entry. */
static gboolean store_entry(Unpacker *unpacker, const NadirArchiveMember *member, GError **error)
{
    while (nadir_check_not_cancelled(error)) {
        const void *bytes;
        size_t size;
        la_int64_t offset;
        int status = archive_read_data_block(unpacker->archive, &bytes, &size, &offset);
        if (status != ARCHIVE_OK)
            return status == ARCHIVE_EOF || fail_damaged(unpacker, error);
        unpacker->unpacked_bytes += (gint64)size;
        if (unpacker->unpacked_bytes > unpacker->allowed_bytes)
            return fail_too_large(unpacker, error);
        /* Bytes beyond its declared size would overwrite another member. */
        if (offset < 0 || offset > member->size - (gint64)size)
            return fail_damaged(unpacker, error);
        if (!nadir_temporary_write(member->storage.descriptor, member->storage.start + offset,
                                   bytes, size, error))
            return FALSE;
    }
    return FALSE;
}

static gboolean allocate_storage(NadirArchiveMember *member, GError **error)
{
    guint limit = MAX_DESCRIPTORS;
    if (!nadir_path_has_extension(member->name, needs_local_path))
        limit -= RESERVED_DESCRIPTORS;
    if (descriptor_count < nadir_descriptor_allowance(limit)) {
        member->storage.descriptor = nadir_temporary_open(error);
        if (member->storage.descriptor < 0)
            return FALSE;
        member->has_own_descriptor = TRUE;
        descriptor_count++;
    } else if (!nadir_temporary_reserve(&member->storage, member->size, error)) {
        return FALSE;
    }
    /* The last byte gives the file its length, even if the member ends in a hole. */
    return nadir_temporary_write(member->storage.descriptor,
                                 member->storage.start + member->size - 1, "", 1, error);
}

/* Of two files of one name, the one nearer the top of the archive is kept. */
static gboolean settle_name_clash(const Unpacker *unpacker, const char *name, int depth,
                                  gboolean *is_wanted, GError **error)
{
    GPtrArray *members = unpacker->members;
    *is_wanted = TRUE;
    for (guint i = 0; i < members->len; i++) {
        const NadirArchiveMember *earlier = members->pdata[i];
        if (!g_str_equal(earlier->name, name))
            continue;
        g_autofree char *shown = g_filename_display_name(name);
        if (earlier->depth == depth && nadir_path_has_extension(name, "tif|tiff|hdr|jp2"))
            return nadir_fail_file(error, unpacker->file->address,
                                   _("It holds more than one %s. Unpack it and open one scene."),
                                   shown);
        *is_wanted = depth < earlier->depth;
        if (*is_wanted)
            g_ptr_array_remove_index(members, i);
        break;
    }
    return TRUE;
}

static int count_folders(const char *path)
{
    int count = 0;
    for (const char *at = path; *at != '\0'; at++)
        count += *at == '/';
    return count;
}

static gboolean unpack_entry(Unpacker *unpacker, struct archive_entry *entry, GError **error)
{
    const char *path = archive_entry_pathname(entry);
    g_autofree char *name = g_path_get_basename(path != NULL ? path : "");
    gint64 size = archive_entry_size(entry);
    unpacker->declared_bytes += CLAMP(size, 0, unpacker->allowed_bytes + 1);
    if (unpacker->declared_bytes > unpacker->allowed_bytes)
        return fail_too_large(unpacker, error);
    if (path == NULL || archive_entry_filetype(entry) != AE_IFREG || size <= 0 || name[0] == '.' ||
        name[0] == '/' || nadir_path_has_extension(name, "jpg|jpeg|png|pdf|gz"))
        return TRUE;

    int depth = count_folders(path);
    gboolean is_wanted;
    if (!settle_name_clash(unpacker, name, depth, &is_wanted, error))
        return FALSE;
    if (unpacker->members->len >= MAX_MEMBERS)
        return fail_too_many(unpacker, MAX_MEMBERS, error);
    if (!is_wanted)
        return TRUE;

    NadirArchiveMember *member = g_new(NadirArchiveMember, 1);
    *member = (NadirArchiveMember){.name = g_steal_pointer(&name), .depth = depth, .size = size};
    g_ptr_array_add(unpacker->members, member);
    return allocate_storage(member, error) && store_entry(unpacker, member, error);
}

/* The checksum of a gzip file follows the archive's end. */
static gboolean reach_gzip_checksum(Unpacker *unpacker)
{
    const void *bytes;
    la_ssize_t size = 1;
    while (size > 0)
        size = read_inflated(NULL, unpacker, &bytes);
    return size == 0;
}

static gboolean unpack_entries(Unpacker *unpacker, GError **error)
{
    int status;
    for (int count = 1;; count++) {
        struct archive_entry *entry;
        status = archive_read_next_header(unpacker->archive, &entry);
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            break;
        if (count > MAX_ENTRIES)
            return fail_too_many(unpacker, MAX_ENTRIES, error);
        if (!unpack_entry(unpacker, entry, error))
            return FALSE;
    }
    gboolean is_intact = unpacker->gzip == NULL || reach_gzip_checksum(unpacker);
    return (status == ARCHIVE_EOF && is_intact) || fail_damaged(unpacker, error);
}

GPtrArray *nadir_archive_unpack(const NadirLocation *file, GError **error)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(free_member);
    g_autofree char *input = g_malloc(BUFFER_SIZE);
    g_autofree char *inflated = g_malloc(BUFFER_SIZE);
    Unpacker unpacker = {
        .file = file,
        .members = members,
        .archive = archive_read_new(),
        .input = input,
        .inflated = inflated,
        .allowed_bytes = CLAMP(file->size * MAX_EXPANSION, (gint64)ALWAYS_ALLOWED_MIB << 20,
                               (gint64)MAX_GIB << 30),
    };
    gboolean done = open_archive(&unpacker, error) && unpack_entries(&unpacker, error);
    archive_read_free(unpacker.archive);
    g_clear_object(&unpacker.gzip);
    g_clear_error(&unpacker.failure);
    return done ? g_steal_pointer(&members) : NULL;
}
