#include "source/formats/gdal-files.h"

#include <errno.h>

/* Only programs with LeakSanitizer have these. */
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__attribute__((weak)) void __lsan_disable(void), __lsan_enable(void);

enum {
    BUFFER_SIZE = 16 << 10, /* drivers read a few bytes at a time, as from a FILE */
};

/* What GDAL has as a VSILFILE. It serves one thread at a time. */
typedef struct {
    NadirArena *arena;
    const NadirLocation *file;
    guint64 position;
    gboolean is_at_end; /* as feof has it */
    NadirByteRange buffered;
    char buffer[BUFFER_SIZE];
} Stream;

static int stat_file(void *data, const char *address, VSIStatBufL *status, int flags)
{
    NadirLocationInfo info = nadir_location_query(address);
    if (info.type != NADIR_LOCATION_FILE && info.type != NADIR_LOCATION_FOLDER) {
        errno = ENOENT;
        return -1;
    }
    *status = (VSIStatBufL){.st_mode = info.type == NADIR_LOCATION_FOLDER ? S_IFDIR : S_IFREG,
                            .st_size = info.size};
    status->st_mtime = info.version / 1000000000;
    return 0;
}

/* A `max_count` of 0 means no limit. GDAL frees the list. */
static char **list_folder(void *data, const char *address, int max_count)
{
    g_autoptr(GPtrArray) names = nadir_location_list_names(
        *address != '\0' ? address : ".", max_count > 0 ? (guint)max_count : G_MAXUINT, NULL);
    if (names == NULL)
        return NULL;
    char **list = gdal.VSICalloc(names->len + 1, sizeof *list);
    for (guint i = 0; list != NULL && i < names->len; i++)
        list[i] = gdal.VSIStrdup(names->pdata[i]);
    return list;
}

static void *open_stream(void *data, const char *address, const char *access)
{
    if (strpbrk(access, "wa+") != NULL) {
        errno = EROFS;
        return NULL;
    }
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirLocation *file = nadir_location_open(arena, address, NULL);
    if (file == NULL) {
        int cause = nadir_location_query(address).error_number;
        errno = cause != 0 ? cause : EIO;
        return NULL;
    }
    Stream *stream = nadir_arena_alloc(arena, Stream, 1);
    stream->file = file;
    stream->arena = g_steal_pointer(&arena);
    return stream;
}

static int close_stream(void *handle)
{
    Stream *stream = handle;
    nadir_arena_unref(stream->arena);
    return 0;
}

/* The range lies within the file. */
static gboolean read_buffered(Stream *stream, gint64 offset, void *bytes, size_t size,
                              GError **error)
{
    if (size >= BUFFER_SIZE)
        return nadir_location_read(stream->file, offset, bytes, size, error);
    NadirByteRange *buffered = &stream->buffered;
    if (offset < buffered->offset || offset - buffered->offset + size > buffered->size) {
        size_t fill_size = MIN(BUFFER_SIZE, stream->file->size - offset);
        buffered->size = 0;
        if (!nadir_location_read(stream->file, offset, stream->buffer, fill_size, error))
            return FALSE;
        *buffered = (NadirByteRange){.offset = offset, .size = fill_size};
    }
    memcpy(bytes, stream->buffer + (offset - buffered->offset), size);
    return TRUE;
}

/* As fread. Some drivers pass over a short read, so a failure is also recorded. */
static size_t read_stream(void *handle, void *bytes, size_t item_size, size_t item_count)
{
    Stream *stream = handle;
    guint64 file_size = stream->file->size;
    size_t wanted = item_size * item_count;
    size_t size = MIN(wanted, file_size - MIN(stream->position, file_size));
    if (size < wanted)
        stream->is_at_end = TRUE;
    if (size == 0)
        return 0;

    g_autoptr(GError) error = NULL;
    if (!read_buffered(stream, (gint64)stream->position, bytes, size, &error)) {
        nadir_gdal_record_failure(error->message);
        stream->is_at_end = TRUE;
        return 0;
    }
    stream->position += size;
    return size / item_size;
}

static int seek_stream(void *handle, vsi_l_offset offset, int whence)
{
    Stream *stream = handle;
    if (whence == SEEK_CUR)
        offset += stream->position;
    else if (whence == SEEK_END)
        offset += stream->file->size;
    stream->position = offset;
    stream->is_at_end = FALSE;
    return 0;
}

static vsi_l_offset tell_position(void *handle)
{
    const Stream *stream = handle;
    return stream->position;
}

static int tell_end(void *handle)
{
    const Stream *stream = handle;
    return stream->is_at_end;
}

static void *refuse_to_open(void *data, const char *name, const char *access)
{
    errno = EACCES;
    return NULL;
}

static int refuse_to_stat(void *data, const char *name, VSIStatBufL *status, int flags)
{
    errno = EACCES;
    return -1;
}

/* Those that are left hold their bytes in memory, or read them from another file system. */
static void close_remote_file_systems(void)
{
    static const char *const harmless[] = {"/vsimem/", "/vsizip/",     "/vsigzip/",
                                           "/vsitar/", "/vsisubfile/", NULL};
    VSIFilesystemPluginCallbacksStruct *refusal = gdal.VSIAllocFilesystemPluginCallbacksStruct();
    refusal->open = refuse_to_open;
    refusal->stat = refuse_to_stat;

    /* This call makes GDAL's own handlers. It has no way to free those that are replaced, and it
     * goes on using the prefixes. */
    if (__lsan_disable != NULL)
        __lsan_disable();
    char **prefixes = gdal.VSIGetFileSystemsPrefixes();
    if (__lsan_enable != NULL)
        __lsan_enable();

    for (char **prefix = prefixes; *prefix != NULL; prefix++)
        if (!g_strv_contains(harmless, *prefix))
            gdal.VSIInstallPluginHandler(*prefix, refusal);
    gdal.VSIInstallPluginHandler("/vsicurl?", refusal);
    gdal.VSIFree(refusal);
}

void nadir_gdal_install_file_systems(void)
{
    close_remote_file_systems();

    VSIFilesystemPluginCallbacksStruct *locations = gdal.VSIAllocFilesystemPluginCallbacksStruct();
    locations->stat = stat_file;
    locations->read_dir = list_folder;
    locations->open = open_stream;
    locations->close = close_stream;
    locations->read = read_stream;
    locations->seek = seek_stream;
    locations->tell = tell_position;
    locations->eof = tell_end;
    /* The empty prefix stands for every name that has no other handler. */
    gdal.VSIInstallPluginHandler("", locations);
    gdal.VSIFree(locations);
}

/* The netCDF driver claims virtual files, but reads them only where userfaultfd is allowed. */
static gboolean needs_local_path(GDALDriverH driver)
{
    return gdal.GDALGetMetadataItem(driver, GDAL_DCAP_VIRTUALIO, NULL) == NULL ||
           g_str_equal(gdal.GDALGetDescription(driver), "netCDF");
}

const char *nadir_gdal_path(NadirArena *arena, const char *address)
{
    const char *local = nadir_arena_keep(arena, nadir_location_local_path(address), g_free);
    if (local == NULL || g_str_equal(local, address))
        return address;
    GDALDriverH driver = gdal.GDALIdentifyDriverEx(address, GDAL_OF_RASTER, NULL, NULL);
    return driver != NULL && needs_local_path(driver) ? local : address;
}
