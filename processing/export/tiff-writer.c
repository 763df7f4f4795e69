#include "export/tiff-writer.h"

#include "base/error.h"
#include "base/number.h"
#include "source/formats/georeference.h"

#include <fcntl.h>

enum {
    PLANES_RESERVED = 64 /* at a time */
};

/* Below 4 GiB by enough for tiles that compression makes larger. */
static const double bigtiff_bytes = 4.0e9;

NadirTiff *nadir_tiff_create(const NadirStagedFile *file, const NadirTileStream *streams, int count,
                             GError **error)
{
    double bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += (double)nadir_tile_stream_count_tiles(&streams[i]) *
                 nadir_tile_stream_count_planes(&streams[i]) *
                 (double)nadir_tile_size(&streams[i].codec);
    return nadir_tiff_open(file->target, file->descriptor, bytes > bigtiff_bytes ? "w8" : "w",
                           error);
}

static void write_palette(TIFF *tiff, const NadirLegend *legend, NadirSampleType type)
{
    const size_t size = (size_t)1 << (8 * nadir_sample_size(type));
    g_autofree guint16 *colours = g_new0(guint16, 3 * size);
    for (const NadirClass *class = legend->classes; class < legend->classes + legend->count;
         class ++) {
        if (!nadir_sample_holds(type, class->code))
            continue;
        /* TIFF's channels have 16 bits, and 257 takes 255 to 65535. */
        for (int channel = 0; channel < 3; channel++)
            colours[channel * size + class->code] =
                ((class->rgb >> (16 - 8 * channel)) & 255) * 257;
    }
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_PALETTE);
    TIFFSetField(tiff, TIFFTAG_COLORMAP, colours, colours + size, colours + 2 * size);
}

static int sample_format(NadirSampleType type)
{
    if (nadir_sample_is_float(type))
        return SAMPLEFORMAT_IEEEFP;
    return nadir_sample_is_signed(type) ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
}

void nadir_tiff_write_layout(TIFF *tiff, const NadirTileStream *stream)
{
    static const int compressions[] = {[NADIR_COMPRESS_DEFLATE] = COMPRESSION_ADOBE_DEFLATE,
                                       [NADIR_COMPRESS_ZSTD] = COMPRESSION_ZSTD,
                                       [NADIR_COMPRESS_NONE] = COMPRESSION_NONE};
    const NadirImage *image = stream->image;
    NadirSampleType type = stream->storage.type;
    gboolean rgb = nadir_tile_stream_is_rgb(stream);

    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, stream->area.width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, stream->area.height);
    TIFFSetField(tiff, TIFFTAG_TILEWIDTH, NADIR_TILE);
    TIFFSetField(tiff, TIFFTAG_TILELENGTH, NADIR_TILE);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, image->band_count);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * nadir_sample_size(type));
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, sample_format(type));
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG,
                 nadir_tile_stream_count_planes(stream) == 1 ? PLANARCONFIG_CONTIG
                                                             : PLANARCONFIG_SEPARATE);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, compressions[stream->codec.compression]);
    if (stream->codec.predictor != PREDICTOR_NONE)
        TIFFSetField(tiff, TIFFTAG_PREDICTOR, stream->codec.predictor);

    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, rgb ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    if (nadir_image_legend(image) != NULL && (type == NADIR_UINT8 || type == NADIR_UINT16))
        write_palette(tiff, nadir_image_legend(image), type);
    int extra_count = image->band_count - (rgb ? 3 : 1);
    if (extra_count > 0) {
        g_autofree guint16 *kinds = g_new0(guint16, extra_count);
        kinds[extra_count - 1] =
            stream->has_alpha ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED;
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, extra_count, kinds);
    }
    if (stream->storage.has_nodata)
        TIFFSetField(tiff, TIFFTAG_GDAL_NODATA, nadir_number_text(stream->storage.nodata).text);
}

void nadir_tiff_write_description(TIFF *tiff, const NadirTileStream *stream,
                                  NadirProvenance provenance)
{
    nadir_georeference_write(tiff, &stream->image->grid, stream->area);
    g_autofree char *xml = nadir_gdal_metadata_write(stream->image, provenance);
    TIFFSetField(tiff, TIFFTAG_GDAL_METADATA, xml);
    TIFFSetField(tiff, TIFFTAG_SOFTWARE, "Nadir " NADIR_VERSION);
}

gboolean nadir_tiff_sink_put(gpointer sink, const void *bytes, size_t size, GError **error)
{
    NadirTiffSink *self = sink;
    int planes = nadir_tile_stream_count_planes(self->stream);
    int index = self->written;
    self->written++;
    /* The stream has the planes of a tile together, and TIFF the tiles of a plane. */
    guint32 tile = index % planes * nadir_tile_stream_count_tiles(self->stream) + index / planes;
    tmsize_t written = TIFFWriteRawTile(self->handle->tiff, tile, (void *)bytes, (tmsize_t)size);
    return nadir_tiff_check_written(self->handle, written == (tmsize_t)size, error);
}

/* Planes without compression have known places. So each thread writes its own while they are in its
 * cache, and libtiff learns of them afterwards. */
typedef struct {
    const NadirStagedFile *file;
    gint64 start, plane_size;
    int count, written;
} Placement;

static gboolean place_plane(gpointer data, int index, const void *bytes, GError **error)
{
    const Placement *self = data;
    gint64 offset = self->start + index * self->plane_size;
    /* Writing into reserved blocks takes half as long. Where this fails, the write says why. */
    if (index % PLANES_RESERVED == 0)
        fallocate(self->file->descriptor, FALLOC_FL_KEEP_SIZE, offset,
                  MIN(2 * PLANES_RESERVED, self->count - index) * self->plane_size);
    return nadir_staged_file_write(self->file, offset, bytes, self->plane_size, error);
}

static gboolean place_next_plane(gpointer data, const void *bytes, size_t size, GError **error)
{
    Placement *self = data;
    self->written++;
    return place_plane(self, self->written - 1, bytes, error);
}

static gboolean record_places(NadirTiffSink *sink, const Placement *placement, GError **error)
{
    g_autofree void *unread = g_malloc0(placement->plane_size);
    sink->handle->pretended_end = placement->start;
    gboolean done = TRUE;
    while (done && sink->written < placement->count)
        done = nadir_tiff_sink_put(sink, unread, placement->plane_size, error);
    sink->handle->pretended_end = 0;
    return done;
}

gboolean nadir_tiff_write_tiles(NadirRun *run, NadirTiff *handle, const NadirStagedFile *file,
                                const NadirTileStream *stream, gint64 *clipped_count,
                                GError **error)
{
    NadirTiffSink tiff = {.handle = handle, .stream = stream};
    NadirTileSink sink = {.put = nadir_tiff_sink_put, .data = &tiff};
    if (stream->codec.compression != NADIR_COMPRESS_NONE)
        return nadir_tile_stream_run(stream, run, handle->path, sink, clipped_count, error);

    Placement placement = {.file = file,
                           .start = (gint64)TIFFGetSizeProc(handle->tiff)(handle),
                           .plane_size = (gint64)nadir_tile_size(&stream->codec),
                           .count = nadir_tile_stream_count_tiles(stream) *
                                    nadir_tile_stream_count_planes(stream)};
    /* An aligned plane fills one large folio of the page cache. */
    if (placement.count > PLANES_RESERVED)
        placement.start += placement.plane_size - placement.start % placement.plane_size;
    sink = (NadirTileSink){.put = place_next_plane, .put_at = place_plane, .data = &placement};
    return nadir_tile_stream_run(stream, run, handle->path, sink, clipped_count, error) &&
           record_places(&tiff, &placement, error);
}

gboolean nadir_tiff_check_written(NadirTiff *handle, gboolean success, GError **error)
{
    if (success)
        return TRUE;
    return nadir_tiff_fail(handle, _("It cannot be written"), error);
}
