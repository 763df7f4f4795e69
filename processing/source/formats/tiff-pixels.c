#include "source/formats/tiff-pixels.h"

#include "base/error.h"
#include "raster/grid.h"
#include "source/formats/tiff-predictor.h"
#include "source/formats/tiff-spill.h"

enum {
    LEAST_BLOCK_ROWS = 64, /* strips are often one row high */
    MOST_CHUNK_MIB = 2048,
    MOST_IDLE_HANDLES = 256, /* each holds a buffer and its codec */
    MOST_HELD_CHUNK_MIB = 16,
    MOST_TALL_STRIP_MIB = 8,
    MOST_RATIO = 4096, /* beyond what Deflate, LZW and PackBits can reach */
};

/* A chunk is a tile or a strip. */
typedef struct {
    const char *path;
    const NadirLocation *file;
    guint64 offset;
    GAsyncQueue *idle_handles;
    NadirTiffSpill *spill; /* if there is one, a chunk is just one of its rows */
    guint32 chunk_count;
    const NadirByteRange *chunk_ranges; /* in libtiff's order; NULL unless they are fetched ahead */

    int width, height, chunk_width, chunk_height;
    int bits, format;
    int interleaved; /* samples side by side in a chunk */
    int predictor;   /* the one that is undone here and not by libtiff */
    gboolean is_converted;
    NadirEncoding encoding;
    NadirNodata nodata;
} Directory;

typedef struct {
    Directory *directory;
    int plane; /* in a planar file */
} Source;

/* Has libtiff turn JPEG's subsampled YCbCr into RGB. */
static void ask_for_rgb(TIFF *tiff)
{
    if (nadir_tiff_short(tiff, TIFFTAG_COMPRESSION, 0) == COMPRESSION_JPEG &&
        nadir_tiff_short(tiff, TIFFTAG_PHOTOMETRIC, 0) == PHOTOMETRIC_YCBCR)
        TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
}

gboolean nadir_tiff_is_converted(TIFF *tiff)
{
    int photometric = nadir_tiff_short(tiff, TIFFTAG_PHOTOMETRIC, 0);
    int samples = nadir_tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
    gboolean is_jpeg = nadir_tiff_short(tiff, TIFFTAG_COMPRESSION, 0) == COMPRESSION_JPEG;
    return nadir_tiff_short(tiff, TIFFTAG_BITSPERSAMPLE, 1) == 8 &&
           ((photometric == PHOTOMETRIC_YCBCR && samples == 3 && !is_jpeg) ||
            (photometric == PHOTOMETRIC_SEPARATED && samples == 4));
}

static int choose_predictor(const Directory *directory, TIFF *tiff)
{
    int predictor = nadir_tiff_predictor(tiff);
    if (directory->is_converted ||
        directory->bits != 8 * nadir_sample_size(directory->encoding.type))
        return PREDICTOR_NONE;
    gboolean is_plain_float = directory->encoding.type == NADIR_FLOAT32 &&
                              directory->interleaved == 1 && !TIFFIsByteSwapped(tiff);
    if (predictor == PREDICTOR_HORIZONTAL ||
        (predictor == PREDICTOR_FLOATINGPOINT && is_plain_float))
        return predictor;
    return PREDICTOR_NONE;
}

static int idle_handle_count; /* of all files */

static void close_idle_handle(gpointer handle)
{
    g_atomic_int_add(&idle_handle_count, -1);
    nadir_tiff_close(handle);
}

static NadirTiff *take_handle(const Directory *directory, GError **error)
{
    g_autoptr(NadirTiff) handle = g_async_queue_try_pop(directory->idle_handles);
    if (handle != NULL) {
        g_atomic_int_add(&idle_handle_count, -1);
        return g_steal_pointer(&handle);
    }
    handle = nadir_tiff_open_file(directory->file, error);
    if (handle == NULL)
        return NULL;
    gboolean is_at_directory = TIFFCurrentDirOffset(handle->tiff) == directory->offset ||
                               TIFFSetSubDirectory(handle->tiff, directory->offset);
    if (!is_at_directory || handle->failure != NULL) {
        nadir_tiff_fail(handle, _("The file has changed since it was opened"), error);
        return NULL;
    }
    ask_for_rgb(handle->tiff);
    if (directory->predictor != PREDICTOR_NONE)
        TIFFSetField(handle->tiff, TIFFTAG_PREDICTOR, PREDICTOR_NONE);
    return g_steal_pointer(&handle);
}

/* Floats of 16 and 24 bits. */
static double widen_float(guint64 word, int bits)
{
    int fraction_bits = bits == 16 ? 10 : 16;
    int highest_exponent = (1 << (bits - 1 - fraction_bits)) - 1;
    int bias = highest_exponent / 2;
    int exponent = (int)(word >> fraction_bits) & highest_exponent;
    int fraction = (int)word & ((1 << fraction_bits) - 1);

    double magnitude;
    if (exponent == highest_exponent)
        magnitude = fraction == 0 ? INFINITY : NAN;
    else if (exponent == 0) /* subnormal */
        magnitude = ldexp(fraction, 1 - bias - fraction_bits);
    else
        magnitude = ldexp(fraction + (1 << fraction_bits), exponent - bias - fraction_bits);
    gboolean is_negative = word >> (bits - 1) != 0;
    return is_negative ? -magnitude : magnitude;
}

/* Sample `index` of a row whose samples are no type of C: short floats, or odd numbers of bits. */
static double read_packed_sample(const Directory *directory, const guint8 *row, size_t index)
{
    int bits = directory->bits;
    guint64 word = 0;
    /* libtiff has made floats little-endian. GDAL takes even 24-bit integers as a run of bits. */
    if (directory->format == SAMPLEFORMAT_IEEEFP) {
        memcpy(&word, row + index * bits / 8, bits / 8);
        return widen_float(word, bits);
    }
    for (size_t bit = index * bits; bit < (index + 1) * bits; bit++)
        word = word << 1 | ((row[bit / 8] >> (7 - bit % 8)) & 1);
    gboolean negative = directory->format == SAMPLEFORMAT_INT && word >> (bits - 1);
    return (double)word - (negative ? ldexp(1, bits) : 0);
}

/* May overwrite `row`. */
static void unpack_row(const Directory *directory, guint8 *row, int sample, int count, char *to)
{
    NadirSampleType type = directory->encoding.type;
    size_t size = nadir_sample_size(type);
    size_t step = directory->interleaved;
    if ((size_t)directory->bits != 8 * size) {
        for (int i = 0; i < count; i++)
            nadir_samples_fill(type, to + i * size, 1,
                               read_packed_sample(directory, row, i * step + sample));
    } else if (directory->predictor == PREDICTOR_FLOATINGPOINT) {
        nadir_predictor_undo_floating(type, to, row, directory->chunk_width, count);
    } else if (directory->predictor == PREDICTOR_HORIZONTAL && step == 1) {
        nadir_predictor_undo_horizontal(type, to, row, count);
    } else {
        nadir_samples_pick(type, to, row + sample * size, count, step);
        if (directory->predictor == PREDICTOR_HORIZONTAL)
            nadir_predictor_undo_horizontal(type, to, to, count);
    }
}

static size_t chunk_row_bytes(const Directory *directory)
{
    return ((size_t)directory->chunk_width * directory->interleaved * directory->bits + 7) / 8;
}

/* libtiff converts to four bytes a pixel, with the rows from the bottom up. */
static gboolean convert_chunk(const Directory *directory, TIFF *tiff, NadirRect chunk,
                              guint8 *decoded)
{
    gboolean tiled = TIFFIsTiled(tiff);
    size_t width = directory->chunk_width;
    size_t height = tiled ? directory->chunk_height : chunk.height;
    g_autofree guint32 *pixels = g_try_new(guint32, width * directory->chunk_height);
    if (pixels == NULL)
        return FALSE;
    gboolean is_read = tiled ? TIFFReadRGBATileExt(tiff, chunk.x, chunk.y, pixels, TRUE)
                             : TIFFReadRGBAStripExt(tiff, chunk.y, pixels, TRUE);
    if (!is_read)
        return FALSE;
    for (size_t i = 0; i < width * height; i++) {
        size_t row = height - 1 - i / width;
        guint32 rgba = pixels[row * width + i % width];
        for (int sample = 0; sample < directory->interleaved; sample++)
            decoded[i * directory->interleaved + sample] = (guint8)(rgba >> 8 * sample);
    }
    return TRUE;
}

static gboolean decode_chunk(const Source *source, NadirTiff *handle, guint32 index,
                             NadirRect chunk, guint8 *decoded, GError **error)
{
    const Directory *directory = source->directory;
    handle->complaint[0] = '\0';
    if (directory->spill != NULL)
        return nadir_tiff_spill_read(directory->spill, handle, index, chunk.x, chunk.y, decoded,
                                     error);

    TIFF *tiff = handle->tiff;
    gboolean tiled = TIFFIsTiled(tiff);
    tmsize_t size =
        (tmsize_t)chunk_row_bytes(directory) * (tiled ? directory->chunk_height : chunk.height);
    gboolean done;
    if (directory->is_converted)
        done = convert_chunk(directory, tiff, chunk, decoded);
    else if (tiled)
        done = TIFFReadEncodedTile(tiff, index, decoded, size) == size;
    else
        done = TIFFReadEncodedStrip(tiff, index, decoded, size) == size;
    return (done && !handle->saw_damage) || nadir_tiff_fail_at(handle, chunk.x, chunk.y, error);
}

static gboolean read_chunk(const Source *source, NadirTiff *handle, NadirRect chunk,
                           guint8 *decoded, const NadirPlane *outputs, GError **error)
{
    const Directory *directory = source->directory;
    TIFF *tiff = handle->tiff;
    size_t row_bytes = chunk_row_bytes(directory);
    guint32 index = TIFFIsTiled(tiff) ? TIFFComputeTile(tiff, chunk.x, chunk.y, 0, source->plane)
                                      : TIFFComputeStrip(tiff, chunk.y, source->plane);
    gboolean sparse = TIFFGetStrileByteCount(tiff, index) == 0;
    if (!sparse && !decode_chunk(source, handle, index, chunk, decoded, error))
        return FALSE;

    for (int y = 0; y < chunk.height; y++) {
        for (int sample = 0; sample < directory->interleaved; sample++) {
            char *to = nadir_plane_at(&outputs[sample], chunk.x, chunk.y + y);
            if (sparse)
                nadir_samples_fill(directory->encoding.type, to, chunk.width,
                                   isnan(directory->nodata.value) ? 0 : directory->nodata.value);
            else
                unpack_row(directory, decoded + y * row_bytes, sample, chunk.width, to);
            nadir_nodata_unify(directory->nodata, directory->encoding, to, chunk.width);
        }
    }
    return TRUE;
}

static gboolean read_block(const NadirNode *node, const NadirPlane *outputs, GError **error)
{
    const Source *source = node->source;
    Directory *directory = source->directory;
    g_autofree guint8 *decoded = g_try_malloc(chunk_row_bytes(directory) * directory->chunk_height);
    if (decoded == NULL)
        return nadir_fail_file(error, directory->path,
                               _("One of its tiles does not fit in memory."));
    g_autoptr(NadirTiff) handle = take_handle(directory, error);
    if (handle == NULL)
        return FALSE;

    NadirRect block = outputs->area;
    int width = directory->chunk_width;
    int height = directory->chunk_height;
    for (int i = 0; i < nadir_rect_count_cells(block, width, height); i++)
        if (!nadir_check_not_cancelled(error) ||
            !read_chunk(source, handle, nadir_rect_cell(block, width, height, i), decoded, outputs,
                        error))
            return FALSE;
    if (g_atomic_int_get(&idle_handle_count) < MOST_IDLE_HANDLES) {
        g_atomic_int_inc(&idle_handle_count);
        g_async_queue_push(directory->idle_handles, g_steal_pointer(&handle));
    }
    return TRUE;
}

static void list_ranges(const NadirNode *node, NadirRect block, GArray *ranges)
{
    const Source *source = node->source;
    const Directory *directory = source->directory;
    int width = directory->chunk_width;
    int height = directory->chunk_height;
    size_t columns = nadir_divide_up(directory->width, width);
    size_t rows = nadir_divide_up(directory->height, height);
    for (int i = 0; i < nadir_rect_count_cells(block, width, height); i++) {
        NadirRect chunk = nadir_rect_cell(block, width, height, i);
        size_t index = (source->plane * rows + chunk.y / height) * columns + chunk.x / width;
        if (index < directory->chunk_count)
            g_array_append_val(ranges, directory->chunk_ranges[index]);
    }
}

static gboolean read_encoding(Directory *directory, GError **error)
{
    int bits = directory->bits;
    int format = directory->format;
    NadirSampleType type = NADIR_UINT8;
    if (format == SAMPLEFORMAT_IEEEFP && (bits == 16 || bits == 24 || bits == 32 || bits == 64))
        type = bits == 64 ? NADIR_FLOAT64 : NADIR_FLOAT32;
    else if (format != SAMPLEFORMAT_IEEEFP && format < SAMPLEFORMAT_COMPLEXINT && bits >= 1 &&
             (bits <= 32 || bits == 64))
        while (8 * nadir_sample_size(type) < bits ||
               nadir_sample_is_signed(type) != (format == SAMPLEFORMAT_INT))
            type++;
    else
        return nadir_fail_file(error, directory->path,
                               _("Its samples (%d bits, TIFF format %d) are of a kind that cannot "
                                 "be read, such as complex numbers."),
                               bits, format);

    directory->encoding = nadir_nodata_settle(&directory->nodata, type);
    return TRUE;
}

static gboolean read_layout(Directory *directory, TIFF *tiff, int samples, GError **error)
{
    guint32 width = 0, height = 0, chunk_width = 0, chunk_height = 0;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    if (TIFFIsTiled(tiff)) {
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &chunk_width);
        TIFFGetField(tiff, TIFFTAG_TILELENGTH, &chunk_height);
    } else {
        TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &chunk_height);
        chunk_width = width;
        chunk_height = MIN(chunk_height, height);
    }
    if (MIN(MIN(width, height), MIN(chunk_width, chunk_height)) == 0 || samples > NADIR_MAX_BANDS ||
        MAX(MAX(width, height), MAX(chunk_width, chunk_height)) > NADIR_MAX_SIDE)
        return nadir_fail_file(error, directory->path,
                               _("It claims %u × %u pixels in %d bands. The limits are %d pixels a "
                                 "side and %d bands."),
                               width, height, samples, NADIR_MAX_SIDE, NADIR_MAX_BANDS);

    directory->width = (int)width;
    directory->height = (int)height;
    directory->chunk_width = (int)chunk_width;
    directory->chunk_height = (int)chunk_height;
    size_t chunk_bytes = chunk_row_bytes(directory) * chunk_height;
    if (chunk_bytes >> 20 >= MOST_CHUNK_MIB)
        return nadir_fail_file(error, directory->path,
                               _("Its tiles or strips are larger than the limit of %d MiB."),
                               MOST_CHUNK_MIB);
    if (!directory->is_converted &&
        chunk_bytes != (TIFFIsTiled(tiff) ? TIFFTileSize64(tiff) : TIFFStripSize64(tiff)))
        return nadir_fail_file(error, directory->path,
                               _("Subsampled colour can be read only with 8 bits a sample."));
    return TRUE;
}

/* One that compresses bytes, whatever picture they make. */
static gboolean is_stream_codec(int compression)
{
    return compression == COMPRESSION_NONE || compression == COMPRESSION_LZW ||
           compression == COMPRESSION_PACKBITS || compression == COMPRESSION_DEFLATE ||
           compression == COMPRESSION_ADOBE_DEFLATE || compression == COMPRESSION_ZSTD ||
           compression == COMPRESSION_LZMA;
}

static gboolean check_completeness(const Directory *directory, NadirTiff *handle, GError **error)
{
    TIFF *tiff = handle->tiff;
    int compression = nadir_tiff_short(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    if (!TIFFIsCODECConfigured(compression))
        return nadir_fail_file(error, handle->path,
                               _("Its compression (TIFF code %d) is not supported."), compression);

    guint64 end = 0;
    guint64 largest = 0;
    gboolean is_sparse = FALSE;
    guint32 count = TIFFIsTiled(tiff) ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    for (guint32 i = 0; i < count; i++) {
        guint64 offset = TIFFGetStrileOffset(tiff, i);
        guint64 size = TIFFGetStrileByteCount(tiff, i);
        end = MAX(end, MIN(offset, G_MAXINT64) + MIN(size, G_MAXINT64));
        largest = MAX(largest, size);
        is_sparse |= size == 0;
    }
    if (!nadir_location_check_size(handle->file, end, error))
        return FALSE;
    if (is_stream_codec(compression) && compression != COMPRESSION_ZSTD &&
        compression != COMPRESSION_LZMA && !is_sparse &&
        chunk_row_bytes(directory) * directory->chunk_height / MOST_RATIO > largest)
        return nadir_fail_file(
            error, handle->path,
            _("The header is damaged: it claims %d × %d pixels, far more than the file can hold."),
            directory->width, directory->height);
    return TRUE;
}

static void spill_large_chunks(NadirArena *arena, Directory *directory, TIFF *tiff)
{
    size_t row_bytes = chunk_row_bytes(directory);
    gboolean is_tall_strip = !TIFFIsTiled(tiff) && directory->chunk_height > NADIR_TILE;
    size_t limit = (size_t)(is_tall_strip ? MOST_TALL_STRIP_MIB : MOST_HELD_CHUNK_MIB) << 20;
    if (directory->is_converted || directory->chunk_height == 1 ||
        !is_stream_codec(nadir_tiff_short(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE)) ||
        row_bytes * directory->chunk_height <= limit)
        return;
    NadirRect chunk = {.width = directory->chunk_width, .height = directory->chunk_height};
    directory->spill = nadir_tiff_spill_new(arena, tiff, chunk, row_bytes);
    directory->chunk_height = 1;
}

/* The ranges are copied, since planning must not wait for a handle to read the directory. A spill
 * reads its chunks by itself. */
static const NadirByteSource *prepare_read_ahead(NadirArena *arena, Directory *directory,
                                                 TIFF *tiff)
{
    const NadirByteSource *slow_source = nadir_location_slow_source(directory->file);
    if (slow_source == NULL || directory->spill != NULL)
        return NULL;
    directory->chunk_count = TIFFIsTiled(tiff) ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    NadirByteRange *ranges = g_try_new(NadirByteRange, directory->chunk_count);
    if (ranges == NULL)
        return NULL;
    for (guint32 i = 0; i < directory->chunk_count; i++)
        ranges[i] = (NadirByteRange){.offset = (gint64)TIFFGetStrileOffset(tiff, i),
                                     .size = TIFFGetStrileByteCount(tiff, i)};
    directory->chunk_ranges = nadir_arena_keep(arena, ranges, g_free);
    return slow_source;
}

const NadirSignal *nadir_tiff_signals(NadirArena *arena, NadirTiff *handle, NadirNodata nodata,
                                      const NadirSignal *overviews, GError **error)
{
    static const NadirOperation operation = {
        .name = "tiff", .read = read_block, .list_ranges = list_ranges};
    TIFF *tiff = handle->tiff;
    ask_for_rgb(tiff);
    int samples = nadir_tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
    gboolean is_converted = nadir_tiff_is_converted(tiff);
    gboolean planar =
        !is_converted && nadir_tiff_short(tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;

    Directory *directory = nadir_arena_alloc(arena, Directory, 1);
    *directory = (Directory){.path = handle->path,
                             .file = handle->file,
                             .offset = TIFFCurrentDirOffset(tiff),
                             .bits = nadir_tiff_short(tiff, TIFFTAG_BITSPERSAMPLE, 1),
                             .format = nadir_tiff_short(tiff, TIFFTAG_SAMPLEFORMAT, 1),
                             .interleaved = planar ? 1 : samples,
                             .is_converted = is_converted,
                             .nodata = nodata};
    if (!read_encoding(directory, error) || !read_layout(directory, tiff, samples, error) ||
        !check_completeness(directory, handle, error))
        return NULL;
    spill_large_chunks(arena, directory, tiff);
    directory->predictor = choose_predictor(directory, tiff);
    directory->idle_handles = nadir_arena_keep(arena, g_async_queue_new_full(close_idle_handle),
                                               (GDestroyNotify)g_async_queue_unref);

    int width = directory->chunk_width;
    int height = directory->chunk_height;
    NadirNode node = {
        .operation = &operation,
        .encoding = directory->encoding,
        .output_count = directory->interleaved,
        .width = directory->width,
        .height = directory->height,
        .block_width = nadir_divide_up(NADIR_TILE, width) * width,
        .block_height =
            nadir_divide_up(TIFFIsTiled(tiff) ? NADIR_TILE : LEAST_BLOCK_ROWS, height) * height,
        .row_step = height,
        .slow_source = prepare_read_ahead(arena, directory, tiff),
    };
    NadirSignal *signals = nadir_arena_alloc(arena, NadirSignal, samples);
    for (int i = 0; i < samples; i++) {
        node.source =
            nadir_arena_copy(arena, &(Source){.directory = directory, .plane = i}, sizeof(Source));
        node.key = nadir_node_new_identity();
        gboolean has_overview = overviews != NULL &&
                                overviews[i].node->output_count == node.output_count &&
                                overviews[i].node->encoding.type == node.encoding.type;
        node.overview = has_overview ? overviews[i].node : NULL;
        if (planar || i == 0)
            signals[i] = nadir_node_output(nadir_node_new(arena, &node), 0);
        else
            signals[i] = nadir_node_output(signals[0].node, i);
    }
    return signals;
}
