#include "export/export.h"

#include "core/error.h"
#include "core/number.h"
#include "engine/sweep.h"
#include "export/storage.h"
#include "formats/gdal-metadata.h"
#include "formats/georeference.h"
#include "operations/tally.h"

#include <glib/gstdio.h>

enum {
    TILE_PIXELS = NADIR_TILE * NADIR_TILE
};

/* Below 4 GiB by enough for tiles that compression makes larger. */
static const double bigtiff_bytes = 4.0e9;

typedef struct {
    NadirExport *export;
    NadirEngine *engine;
    NadirStorage storage;
    NadirTileCodec codec;
    gboolean counts_classes;
    int tile_count;

    GMutex lock; /* of the rest */
    NadirTiff *handle;
    GPtrArray **waiting; /* the encoded planes of tiles that are ahead of their turn */
    int next_tile;
    NadirTally tally;
} Writer;

static gboolean is_rgb(const NadirImage *image, NadirSampleType type)
{
    gboolean rgb = image->band_count == 3 && type == NADIR_UINT8;
    for (int i = 0; rgb && i < 3; i++)
        rgb = image->bands[i].role == (NadirRole)(NADIR_ROLE_RED - i);
    return rgb;
}

static NadirTileCodec choose_codec(const NadirExport *export, NadirSampleType type)
{
    NadirTileCodec codec = {export->compression, type, is_rgb(export->image, type) ? 3 : 1,
                            nadir_sample_is_float(type) ? PREDICTOR_FLOATINGPOINT
                                                        : PREDICTOR_HORIZONTAL};
    if (export->compression == NADIR_COMPRESS_NONE || nadir_image_legend(export->image) != NULL)
        codec.predictor = PREDICTOR_NONE;
    return codec;
}

static void write_palette(TIFF *tiff, const NadirLegend *legend)
{
    guint16 colours[3][256] = {{0}};
    for (int i = 0; i < legend->count; i++)
        for (int channel = 0; channel < 3; channel++)
            colours[channel][legend->classes[i].code] =
                ((legend->classes[i].rgb >> (16 - 8 * channel)) & 255) * 257;
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_PALETTE);
    TIFFSetField(tiff, TIFFTAG_COLORMAP, colours[0], colours[1], colours[2]);
}

static void write_layout(const Writer *writer, TIFF *tiff)
{
    static const int compressions[] = {COMPRESSION_ADOBE_DEFLATE, COMPRESSION_ZSTD,
                                       COMPRESSION_NONE};
    const NadirImage *image = writer->export->image;
    NadirSampleType type = writer->storage.type;
    gboolean rgb = writer->codec.interleaved == 3;

    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, writer->export->area.width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, writer->export->area.height);
    TIFFSetField(tiff, TIFFTAG_TILEWIDTH, NADIR_TILE);
    TIFFSetField(tiff, TIFFTAG_TILELENGTH, NADIR_TILE);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, image->band_count);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * nadir_sample_size(type));
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
                 nadir_sample_is_float(type)    ? SAMPLEFORMAT_IEEEFP
                 : nadir_sample_is_signed(type) ? SAMPLEFORMAT_INT
                                                : SAMPLEFORMAT_UINT);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG,
                 rgb || image->band_count == 1 ? PLANARCONFIG_CONTIG : PLANARCONFIG_SEPARATE);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, compressions[writer->codec.compression]);
    if (writer->codec.predictor != PREDICTOR_NONE)
        TIFFSetField(tiff, TIFFTAG_PREDICTOR, writer->codec.predictor);

    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, rgb ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    if (nadir_image_legend(image) != NULL && type == NADIR_UINT8)
        write_palette(tiff, nadir_image_legend(image));
    if (!rgb && image->band_count > 1) {
        g_autofree guint16 *unspecified = g_new0(guint16, image->band_count - 1);
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, image->band_count - 1, unspecified);
    }
}

static void write_header(const Writer *writer, TIFF *tiff)
{
    const NadirExport *export = writer->export;
    write_layout(writer, tiff);
    nadir_georeference_write(tiff, &export->image->grid, export->area);
    g_autofree char *xml = nadir_gdal_metadata_write(export->image, export->recipe);
    TIFFSetField(tiff, TIFFTAG_GDAL_METADATA, xml);
    if (writer->storage.has_nodata)
        TIFFSetField(tiff, TIFFTAG_GDAL_NODATA, nadir_number_text(writer->storage.nodata).text);
    TIFFSetField(tiff, TIFFTAG_SOFTWARE, "Nadir " NADIR_VERSION);
}

static GPtrArray *encode_planes(const Writer *writer, const NadirPlane *planes, gint64 *misfits)
{
    int interleaved = writer->codec.interleaved;
    size_t size = (size_t)TILE_PIXELS * nadir_sample_size(writer->storage.type);
    g_autofree guint8 *samples = g_malloc0(size);
    g_autofree guint8 *rgb = interleaved > 1 ? g_malloc(interleaved * size) : NULL;
    GPtrArray *encoded = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);

    for (int band = 0; band < writer->export->image->band_count; band++) {
        if (planes->area.width < NADIR_TILE)
            memset(samples, 0, size); /* the predictor has spoilt the padding */
        *misfits += nadir_storage_convert(&writer->storage, writer->engine, &planes[band], samples);
        for (int i = 0; rgb != NULL && i < TILE_PIXELS; i++)
            rgb[i * interleaved + band] = samples[i];
        if ((band + 1) % interleaved == 0)
            g_ptr_array_add(encoded,
                            nadir_tile_encode(&writer->codec, rgb != NULL ? rgb : samples));
    }
    return encoded;
}

static gboolean write_waiting_tiles(Writer *writer, GError **error)
{
    while (writer->next_tile < writer->tile_count && writer->waiting[writer->next_tile] != NULL) {
        g_autoptr(GPtrArray) planes = g_steal_pointer(&writer->waiting[writer->next_tile]);
        for (guint i = 0; i < planes->len; i++) {
            gsize size;
            gconstpointer bytes = g_bytes_get_data(planes->pdata[i], &size);
            if (TIFFWriteRawTile(writer->handle->tiff, i * writer->tile_count + writer->next_tile,
                                 (void *)bytes, (tmsize_t)size) != (tmsize_t)size)
                return nadir_tiff_fail(writer->handle, _("It cannot be written"), error);
        }
        writer->next_tile++;
    }
    return TRUE;
}

static gboolean take_tile(int index, const NadirPlane *planes, gpointer data, GError **error)
{
    Writer *writer = data;
    NadirTally tally = {0};
    if (writer->counts_classes)
        nadir_tally_add(&tally, planes);
    gint64 misfits = 0;
    GPtrArray *encoded = encode_planes(writer, planes, &misfits);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&writer->lock);
    writer->export->misfits += misfits;
    nadir_tally_merge(&writer->tally, &tally);
    writer->waiting[index] = encoded;
    return write_waiting_tiles(writer, error);
}

static gboolean write_tiles(NadirRun *run, Writer *writer, GError **error)
{
    const NadirExport *export = writer->export;
    g_autofree NadirRect *tiles = nadir_tiles_new(export->area, NADIR_TILE, &writer->tile_count);
    g_autofree GPtrArray **waiting = g_new0(GPtrArray *, writer->tile_count);
    writer->waiting = waiting;
    g_mutex_init(&writer->lock);

    NadirSweep sweep = {export->image->signals, export->image->band_count, tiles,
                        writer->tile_count,     .take_tile = take_tile,    .data = writer};
    gboolean done = nadir_sweep(run, &sweep, error);

    g_mutex_clear(&writer->lock);
    for (int i = 0; i < writer->tile_count; i++)
        g_clear_pointer(&waiting[i], g_ptr_array_unref);
    if (done && writer->counts_classes)
        nadir_tally_remember(run, export->image->signals[0], export->area, &writer->tally);
    return done;
}

NadirStagedFile *nadir_export_write(NadirRun *run, NadirExport *export, const char *path,
                                    GError **error)
{
    const NadirImage *image = export->image;
    if (nadir_rect_is_empty(export->area))
        export->area = nadir_grid_bounds(&image->grid);
    Writer writer = {.export = export,
                     .engine = run->engine,
                     .storage = nadir_storage_choose(image, export->type),
                     .counts_classes = nadir_image_legend(image) != NULL};
    writer.codec = choose_codec(export, writer.storage.type);
    double bytes = (double)nadir_rect_count_cells(export->area, NADIR_TILE, NADIR_TILE) *
                   TILE_PIXELS * image->band_count * nadir_sample_size(writer.storage.type);

    g_autoptr(NadirStagedFile) file = nadir_staged_file_new(path, error);
    g_autoptr(NadirTiff) handle =
        file != NULL
            ? nadir_tiff_open(path, file->descriptor, bytes > bigtiff_bytes ? "w8" : "w", error)
            : NULL;
    if (handle == NULL)
        return NULL;
    writer.handle = handle;
    write_header(&writer, handle->tiff);
    if (!write_tiles(run, &writer, error))
        return NULL;
    if (!TIFFFlush(handle->tiff)) {
        nadir_tiff_fail(handle, _("It cannot be written"), error);
        return NULL;
    }
    return g_steal_pointer(&file);
}

gboolean nadir_export_commit(NadirStagedFile *file, GError **error)
{
    static const char *const sidecars[] = {".aux.xml", ".ovr"};
    gboolean replaces = g_file_test(file->target, G_FILE_TEST_EXISTS);
    if (!nadir_staged_file_commit(file, error))
        return FALSE;
    for (guint i = 0; replaces && i < G_N_ELEMENTS(sidecars); i++) {
        g_autofree char *stale = g_strconcat(file->target, sidecars[i], NULL);
        g_unlink(stale);
    }
    return TRUE;
}
