#include "source/formats/tiff-handle.h"

#include "base/error.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <xtiffio.h>

static TIFFExtendProc next_extender;

static void add_gdal_tags(TIFF *tiff)
{
    static const TIFFFieldInfo fields[] = {
        {TIFFTAG_GDAL_METADATA, -1, -1, TIFF_ASCII, FIELD_CUSTOM, TRUE, FALSE, "GDALMetadata"},
        {TIFFTAG_GDAL_NODATA, -1, -1, TIFF_ASCII, FIELD_CUSTOM, TRUE, FALSE, "GDALNoDataValue"},
        {TIFFTAG_RPCCOEFFICIENT, -1, -1, TIFF_DOUBLE, FIELD_CUSTOM, TRUE, TRUE, "RPCCoefficient"},
    };
    TIFFMergeFieldInfo(tiff, fields, G_N_ELEMENTS(fields));
    next_extender(tiff);
}

static gpointer register_tags(gpointer unused)
{
    XTIFFInitialize();
    next_extender = TIFFSetTagExtender(add_gdal_tags);
    return NULL;
}

static tmsize_t transfer_bytes(NadirTiff *handle, char *bytes, tmsize_t size, gboolean writing)
{
    tmsize_t done = 0;
    while (done < size) {
        ssize_t more = writing
                           ? pwrite(handle->descriptor, bytes + done, size - done, handle->position)
                           : pread(handle->descriptor, bytes + done, size - done, handle->position);
        if (more < 0 && handle->complaint[0] == '\0')
            g_strlcpy(handle->complaint, g_strerror(errno), sizeof handle->complaint);
        if (more <= 0)
            break;
        done += more;
        handle->position += more;
    }
    return done;
}

static tmsize_t read_bytes(thandle_t data, void *bytes, tmsize_t size)
{
    NadirTiff *handle = data;
    if (handle->file == NULL)
        return transfer_bytes(handle, bytes, size, FALSE);
    size = handle->position >= 0 ? CLAMP(handle->file->size - handle->position, 0, size) : 0;
    if (size == 0 || handle->failure != NULL ||
        !nadir_location_read(handle->file, handle->position, bytes, size, &handle->failure))
        return 0;
    handle->position += size;
    return size;
}

static tmsize_t write_bytes(thandle_t data, void *bytes, tmsize_t size)
{
    NadirTiff *handle = data;
    if (handle->pretended_end == 0)
        return transfer_bytes(handle, bytes, size, TRUE);
    handle->position += size;
    handle->pretended_end = handle->position;
    return size;
}

static toff_t file_size(thandle_t data)
{
    const NadirTiff *handle = data;
    struct stat status;
    if (handle->file != NULL)
        return handle->file->size;
    if (handle->pretended_end > 0)
        return handle->pretended_end;
    return fstat(handle->descriptor, &status) == 0 ? status.st_size : 0;
}

static toff_t seek(thandle_t data, toff_t offset, int whence)
{
    NadirTiff *handle = data;
    toff_t base = 0;
    if (whence == SEEK_END)
        base = file_size(handle);
    else if (whence == SEEK_CUR)
        base = (toff_t)handle->position;
    handle->position = (gint64)(base + offset);
    return handle->position;
}

static int leave_open(thandle_t handle)
{
    return 0;
}

static int map_file(thandle_t data, void **base, toff_t *size)
{
    NadirTiff *handle = data;
    handle->map_size = file_size(handle);
    *size = handle->map_size;
    *base = mmap(NULL, *size, PROT_READ, MAP_SHARED, handle->descriptor, 0);
    handle->map = *base != MAP_FAILED ? *base : NULL;
    return handle->map != NULL;
}

static void unmap_file(thandle_t handle, void *base, toff_t size)
{
    munmap(base, size);
}

G_GNUC_PRINTF(4, 0)
static int record_error(TIFF *tiff, void *data, const char *module, const char *format,
                        va_list arguments)
{
    NadirTiff *handle = data;
    if (handle->complaint[0] == '\0')
        g_vsnprintf(handle->complaint, sizeof handle->complaint, format, arguments);
    return TRUE;
}

/* libjpeg only warns of damage, and makes up the rest of the tile. */
G_GNUC_PRINTF(4, 0)
static int record_jpeg_damage(TIFF *tiff, void *data, const char *module, const char *format,
                              va_list arguments)
{
    char text[200];
    g_vsnprintf(text, sizeof text, format, arguments);
    NadirTiff *handle = data;
    if ((strstr(text, "Corrupt JPEG") != NULL && strstr(text, "extraneous") == NULL) ||
        strstr(text, "Premature end") != NULL) {
        g_strlcpy(handle->complaint, text, sizeof handle->complaint);
        handle->saw_damage = TRUE;
    }
    return TRUE;
}

static NadirTiff *open_handle(NadirTiff prototype, const char *mode, GError **error)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, register_tags, NULL);

    g_autoptr(NadirTiff) handle = g_memdup2(&prototype, sizeof prototype);
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options, record_error, handle);
    TIFFOpenOptionsSetWarningHandlerExtR(options, record_jpeg_damage, handle);
    handle->tiff =
        TIFFClientOpenExt("", mode, handle, read_bytes, write_bytes, seek, leave_open, file_size,
                          strchr(mode, 'M') != NULL ? map_file : NULL, unmap_file, options);
    TIFFOpenOptionsFree(options);

    if (handle->tiff != NULL)
        return g_steal_pointer(&handle);
    nadir_tiff_fail(handle,
                    mode[0] == 'w' ? _("It cannot be written")
                                   : _("This is not a TIFF file, or it is damaged or cut short"),
                    error);
    return NULL;
}

NadirTiff *nadir_tiff_open(const char *path, int descriptor, const char *mode, GError **error)
{
    return open_handle((NadirTiff){.path = path, .descriptor = descriptor}, mode, error);
}

NadirTiff *nadir_tiff_open_file(const NadirLocation *file, GError **error)
{
    return open_handle((NadirTiff){.path = file->address, .file = file}, "rm", error);
}

void nadir_tiff_close(NadirTiff *handle)
{
    g_clear_error(&handle->failure);
    g_clear_pointer(&handle->tiff, TIFFClose);
    g_free(handle);
}

gboolean nadir_tiff_fail(NadirTiff *handle, const char *what, GError **error)
{
    if (handle->failure != NULL) {
        g_propagate_error(error, g_steal_pointer(&handle->failure));
        return FALSE;
    }
    g_autofree char *complaint = g_strdup(handle->complaint + strspn(handle->complaint, ": "));
    handle->complaint[0] = '\0';
    if (*complaint == '\0')
        return nadir_fail_file(error, handle->path, "%s.", what);
    return nadir_fail_file(error, handle->path, "%s (%s).", what, complaint);
}

gboolean nadir_tiff_fail_at(NadirTiff *handle, int x, int y, GError **error)
{
    g_autofree char *what = g_strdup_printf(_("The pixels at column %d, row %d are damaged"), x, y);
    return nadir_tiff_fail(handle, what, error);
}

int nadir_tiff_short(TIFF *tiff, guint32 tag, int fallback)
{
    guint16 value;
    return TIFFGetFieldDefaulted(tiff, tag, &value) ? value : fallback;
}

int nadir_tiff_predictor(TIFF *tiff)
{
    /* Only the codecs that have a predictor know the tag as one number. */
    const TIFFField *field = TIFFFindField(tiff, TIFFTAG_PREDICTOR, TIFF_ANY);
    guint16 predictor = PREDICTOR_NONE;
    if (field != NULL && !TIFFFieldPassCount(field))
        TIFFGetField(tiff, TIFFTAG_PREDICTOR, &predictor);
    return predictor;
}

const char *nadir_tiff_text(TIFF *tiff, guint32 tag)
{
    const char *text;
    return TIFFGetField(tiff, tag, &text) ? text : NULL;
}

const void *nadir_tiff_array(TIFF *tiff, guint32 tag, int *count)
{
    guint16 length = 0;
    void *items = NULL;
    *count = TIFFGetField(tiff, tag, &length, &items) ? length : 0;
    return items;
}
