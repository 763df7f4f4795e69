#include "export/tile-stream.h"

#include "base/hash.h"
#include "engine/sweep.h"
#include "export/spool.h"
#include "raster/operations/tally.h"

#include <tiff.h>

enum {
    TILE_PIXELS = NADIR_TILE * NADIR_TILE,
    BANDS_AT_ONCE = 8,   /* that a thread computes of a cube */
    PLANES_AT_ONCE = 64, /* that a rank sends to the first */
    FEW_BITS = 16,
};

typedef struct {
    gint64 clipped_count;
    NadirTally tally; /* of a class map */
} Counts;

typedef struct {
    const NadirTileStream *stream;
    NadirEngine *engine;
    NadirTileSink sink;
    int part_size, part_count; /* as in NadirSweep; the count is of the whole strip */

    GMutex lock;               /* of the rest */
    GPtrArray **pending_parts; /* the encoded planes of parts that are ahead of their turn */
    int next_part;
    Counts counts;
} Encoder;

gboolean nadir_tile_stream_is_rgb(const NadirTileStream *stream)
{
    const NadirImage *image = stream->image;
    if (image->band_count != (stream->has_alpha ? 4 : 3))
        return FALSE;
    if (!stream->has_alpha && stream->storage.type != NADIR_UINT8)
        return FALSE;
    return image->bands[0].role == NADIR_ROLE_RED && image->bands[1].role == NADIR_ROLE_GREEN &&
           image->bands[2].role == NADIR_ROLE_BLUE;
}

/* Wide codes are computed as floats, and stored as integers. NULL for any other image. */
static const NadirSampleType *choose_type_of_codes(const NadirImage *image)
{
    static const NadirSampleType narrow = NADIR_UINT16;
    static const NadirSampleType wide = NADIR_INT32;
    const NadirLegend *legend = nadir_image_legend(image);
    if (legend == NULL || image->signals->node->encoding.type != NADIR_FLOAT32 ||
        image->signals->node->input_count == 0)
        return NULL;
    for (int i = 0; i < legend->count; i++)
        if (legend->classes[i].code < 0 || legend->classes[i].code >= G_MAXUINT16)
            return &wide;
    return &narrow;
}

/* The bits of stored integers that decide a value, or more than FEW_BITS if that is not known. */
static int count_deciding_bits(const NadirNode *node)
{
    const NadirOperation *operation = node->operation;
    if (!nadir_sample_is_float(node->encoding.type))
        return 8 * nadir_sample_size(node->encoding.type);
    gboolean is_pointwise = node->input_count > 0 && node->halo == 0 && node->shrink == 1 &&
                            operation->input_area == NULL && operation->exact_area == NULL;
    if (!is_pointwise)
        return FEW_BITS + 1;
    int bits = 0;
    for (int i = 0; i < node->input_count && bits <= FEW_BITS; i++)
        bits += count_deciding_bits(node->inputs[i].node);
    return bits;
}

/* Floats such as calibrated counts take few distinct values, which compress as repeats. The
 * predictor would scatter their bytes, and can double the file. */
static int choose_predictor(const NadirImage *image, NadirSampleType type)
{
    if (nadir_image_legend(image) != NULL)
        return PREDICTOR_NONE;
    if (!nadir_sample_is_float(type))
        return PREDICTOR_HORIZONTAL;
    for (int i = 0; i < image->band_count; i++)
        if (count_deciding_bits(image->signals[i].node) > FEW_BITS)
            return PREDICTOR_FLOATINGPOINT;
    return PREDICTOR_NONE;
}

NadirTileStream nadir_tile_stream_choose(const NadirImage *image, NadirRect area,
                                         const NadirSampleType *type, NadirCompression compression)
{
    if (type == NULL)
        type = choose_type_of_codes(image);
    NadirTileStream stream = {
        .image = image, .area = area, .storage = nadir_storage_choose(image, type)};
    NadirSampleType stored = stream.storage.type;
    stream.codec = (NadirTileCodec){.compression = compression,
                                    .type = stored,
                                    .interleaved = nadir_tile_stream_is_rgb(&stream) ? 3 : 1,
                                    .predictor = PREDICTOR_NONE};
    if (compression != NADIR_COMPRESS_NONE)
        stream.codec.predictor = choose_predictor(image, stored);
    return stream;
}

int nadir_tile_stream_count_tiles(const NadirTileStream *stream)
{
    return nadir_rect_count_cells(stream->area, NADIR_TILE, NADIR_TILE);
}

int nadir_tile_stream_count_planes(const NadirTileStream *stream)
{
    return stream->image->band_count / stream->codec.interleaved;
}

/* Fills `samples` with one plane of the stream, from as many bands as it interleaves. Gives the
 * number of values that were clipped. */
static int store_bands(const Encoder *encoder, const NadirPlane *bands, guint8 *samples)
{
    const NadirTileStream *stream = encoder->stream;
    if (bands->area.width < NADIR_TILE || bands->area.height < NADIR_TILE)
        memset(samples, 0, nadir_tile_size(&stream->codec));
    const int interleaved = stream->codec.interleaved;
    if (interleaved == 1)
        return nadir_storage_convert(&stream->storage, encoder->engine, bands, samples);

    g_autofree guint8 *bytes = g_malloc0(TILE_PIXELS);
    int clipped_count = 0;
    for (int band = 0; band < interleaved; band++) {
        clipped_count +=
            nadir_storage_convert(&stream->storage, encoder->engine, &bands[band], bytes);
        for (int i = 0; i < TILE_PIXELS; i++)
            samples[i * interleaved + band] = bytes[i];
    }
    return clipped_count;
}

static gboolean flush_pending_parts(Encoder *encoder, GError **error)
{
    while (encoder->next_part < encoder->part_count &&
           encoder->pending_parts[encoder->next_part] != NULL) {
        g_autoptr(GPtrArray) planes = g_steal_pointer(&encoder->pending_parts[encoder->next_part]);
        for (guint i = 0; i < planes->len; i++) {
            gsize size;
            gconstpointer bytes = g_bytes_get_data(planes->pdata[i], &size);
            if (!encoder->sink.put(encoder->sink.data, bytes, size, error))
                return FALSE;
        }
        encoder->next_part++;
    }
    return TRUE;
}

static void add_counts(const void *part, size_t size, gpointer data)
{
    const Counts *more = part;
    Counts *total = data;
    total->clipped_count += more->clipped_count;
    nadir_tally_merge(&total->tally, &more->tally);
}

static gboolean take_tile(int index, const NadirPlane *planes, gpointer data, GError **error)
{
    Encoder *encoder = data;
    Counts counts = {0};
    if (nadir_image_is_class_map(encoder->stream->image))
        nadir_tally_add(&counts.tally, planes);
    const NadirTileCodec *codec = &encoder->stream->codec;
    const NadirTileSink *sink = &encoder->sink;
    int bands = encoder->stream->image->band_count;
    int parts = nadir_divide_up(bands, encoder->part_size);
    int first_band = index % parts * encoder->part_size;
    int count = MIN(encoder->part_size, bands - first_band);

    g_autofree guint8 *samples = g_malloc(nadir_tile_size(codec));
    g_autoptr(GPtrArray) encoded = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (int band = 0; band < count; band += codec->interleaved) {
        counts.clipped_count += store_bands(encoder, &planes[band], samples);
        int turn = (index / parts * bands + first_band + band) / codec->interleaved;
        if (sink->put_at == NULL)
            g_ptr_array_add(encoded, nadir_tile_encode(codec, samples));
        else if (!sink->put_at(sink->data, turn, samples, error))
            return FALSE;
    }

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&encoder->lock);
    add_counts(&counts, sizeof counts, &encoder->counts);
    encoder->pending_parts[index] = g_steal_pointer(&encoded);
    return flush_pending_parts(encoder, error);
}

/* Parts would only queue behind each other at a node that computes many bands together. */
static int choose_part_size(const NadirImage *image)
{
    g_autoptr(GPtrArray) nodes = nadir_signals_list_nodes(image->signals, image->band_count);
    for (guint i = 0; i < nodes->len; i++) {
        const NadirNode *node = nodes->pdata[i];
        if (node->operation->read == NULL && node->output_count > BANDS_AT_ONCE)
            return image->band_count;
    }
    return BANDS_AT_ONCE;
}

static gboolean encode_strip(Encoder *encoder, NadirRun *run, NadirRect strip, GError **error)
{
    const NadirImage *image = encoder->stream->image;
    NadirSweep sweep = {.signals = image->signals,
                        .signal_count = image->band_count,
                        .take_tile = take_tile,
                        .data = encoder,
                        .part_size = choose_part_size(image)};
    g_autofree NadirRect *tiles = nadir_tiles_new(strip, NADIR_TILE, &sweep.tile_count);
    sweep.tiles = tiles;
    encoder->part_size = sweep.part_size;
    encoder->part_count = sweep.tile_count * nadir_sweep_count_parts(&sweep);
    encoder->pending_parts = g_new0(GPtrArray *, encoder->part_count);
    g_mutex_init(&encoder->lock);

    gboolean done = nadir_sweep(run, &sweep, error);

    g_mutex_clear(&encoder->lock);
    for (int i = 0; i < encoder->part_count; i++)
        g_clear_pointer(&encoder->pending_parts[i], g_ptr_array_unref);
    g_clear_pointer(&encoder->pending_parts, g_free);
    return done;
}

/* Planes travel between ranks each after its size. */
static GByteArray *pack_planes(const NadirSpool *spool, int first, GError **error)
{
    g_autoptr(GByteArray) packed = g_byte_array_new();
    int end = spool != NULL ? MIN(first + PLANES_AT_ONCE, nadir_spool_count(spool)) : 0;
    for (int i = MAX(first, 0); i < end; i++) {
        g_autoptr(GBytes) plane = nadir_spool_read(spool, i, error);
        if (plane == NULL)
            return NULL;
        guint32 size = g_bytes_get_size(plane);
        g_byte_array_append(packed, (const guint8 *)&size, sizeof size);
        g_byte_array_append(packed, g_bytes_get_data(plane, NULL), size);
    }
    return g_steal_pointer(&packed);
}

typedef struct {
    NadirTileSink sink;
    GError *failure;
} Unpacking;

static void unpack_planes(const void *part, size_t part_size, gpointer data)
{
    Unpacking *unpacking = data;
    guint32 size = 0;
    for (size_t at = 0; at < part_size && unpacking->failure == NULL; at += sizeof size + size) {
        const char *packed = (const char *)part + at;
        memcpy(&size, packed, sizeof size);
        unpacking->sink.put(unpacking->sink.data, packed + sizeof size, size, &unpacking->failure);
    }
}

/* Brings the other ranks' strips to the first, a few planes at a time. */
static gboolean gather_strips(const NadirTileStream *stream, NadirRanks *ranks, NadirRect strip,
                              const NadirSpool *spool, NadirTileSink sink, GError **error)
{
    int planes = nadir_tile_stream_count_planes(stream);
    NadirRect above = stream->area;
    above.height = strip.y - above.y;
    int planes_above = planes * nadir_rect_count_cells(above, NADIR_TILE, NADIR_TILE);

    for (int i = 0; i < planes * nadir_tile_stream_count_tiles(stream); i += PLANES_AT_ONCE) {
        g_autoptr(GByteArray) packed = pack_planes(spool, i - planes_above, error);
        if (packed == NULL)
            return FALSE;
        Unpacking unpacking = {.sink = sink};
        NadirSharing sharing = {.topic = i,
                                .data = packed->data,
                                .size = packed->len,
                                .for_first_rank = TRUE,
                                .take = unpack_planes,
                                .taker = &unpacking};
        if (!nadir_ranks_share(ranks, &sharing, error))
            return FALSE;
        if (unpacking.failure != NULL) {
            g_propagate_error(error, unpacking.failure);
            return FALSE;
        }
    }
    return TRUE;
}

gboolean nadir_tile_stream_run(const NadirTileStream *stream, NadirRun *run, const char *output,
                               NadirTileSink sink, gint64 *clipped_count, GError **error)
{
    Encoder encoder = {.stream = stream, .engine = run->engine, .sink = sink};
    if (run->ranks != NULL)
        encoder.sink.put_at = NULL; /* the other ranks' planes follow in turn */
    g_autoptr(NadirSpool) spool = NULL;
    if (!nadir_ranks_is_first(run->ranks)) {
        spool = nadir_spool_new(output, error);
        if (spool == NULL)
            return FALSE;
        encoder.sink = (NadirTileSink){.put = nadir_spool_append, .data = spool};
    }

    NadirRect strip = nadir_ranks_strip(run->ranks, stream->area, NADIR_TILE);
    const int shape[] = {stream->image->band_count, stream->storage.type, stream->codec.compression,
                         stream->area.width, stream->area.height};
    Counts total = {0};
    NadirSharing sharing = {.topic = nadir_hash_bytes(0, shape, sizeof shape),
                            .data = &encoder.counts,
                            .size = sizeof total,
                            .take = add_counts,
                            .taker = &total};
    if (!encode_strip(&encoder, run, strip, error) ||
        !nadir_ranks_share(run->ranks, &sharing, error) ||
        (run->ranks != NULL && !gather_strips(stream, run->ranks, strip, spool, sink, error)))
        return FALSE;

    *clipped_count = total.clipped_count;
    if (nadir_image_is_class_map(stream->image))
        nadir_tally_remember(run, stream->image->signals[0], stream->area, &total.tally);
    return TRUE;
}
