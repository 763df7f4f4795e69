#include "export/cog.h"

#include "export/overview.h"
#include "export/tiff-writer.h"

enum {
    MOST_LEVELS = 32
};

/* GDAL's "ghost area", by which readers know that they can fetch a tile without its size. */
static const char promises[] = "LAYOUT=IFDS_BEFORE_DATA\n"
                               "BLOCK_ORDER=ROW_MAJOR\n"
                               "BLOCK_LEADER=SIZE_AS_UINT4\n"
                               "BLOCK_TRAILER=LAST_4_BYTES_REPEATED\n"
                               "KNOWN_INCOMPATIBLE_EDITION=NO\n ";

typedef struct {
    NadirRun *run;
    const NadirStagedFile *file;
    NadirTiff *handle;

    int level_count;
    NadirTileStream streams[MOST_LEVELS];
    NadirSpool *tiles[MOST_LEVELS];
} Cog;

static gboolean add_overviews(Cog *cog, NadirArena *arena, GError **error)
{
    for (int last = 0; nadir_tile_stream_count_tiles(&cog->streams[last]) > 1; last++) {
        NadirSpool *tiles = nadir_spool_new(cog->file->target, error);
        if (tiles == NULL)
            return FALSE;
        cog->tiles[last + 1] = nadir_arena_keep(arena, tiles, (GDestroyNotify)nadir_spool_free);
        cog->streams[last + 1] = nadir_overview_new(arena, &cog->streams[last], cog->tiles[last]);
        cog->level_count++;

        gint64 misfits;
        if (!nadir_tile_stream_run(&cog->streams[last + 1], cog->run, cog->file->target,
                                   (NadirTileSink){nadir_spool_append, tiles}, &misfits, error))
            return FALSE;
    }
    return TRUE;
}

/* Behind libtiff's back, which also adds at the end of the file. */
static gboolean append(const Cog *cog, const void *bytes, size_t size, GError **error)
{
    TIFF *tiff = cog->handle->tiff;
    return nadir_staged_file_write(cog->file, (gint64)TIFFGetSizeProc(tiff)(TIFFClientdata(tiff)),
                                   bytes, size, error);
}

/* The tables of tile offsets follow all the directories, and are filled in later. */
static gboolean write_directories(const Cog *cog, NadirProvenance provenance, GError **error)
{
    g_autofree char *ghost = g_strdup_printf("GDAL_STRUCTURAL_METADATA_SIZE=%06zu bytes\n%s",
                                             strlen(promises), promises);
    if (!append(cog, ghost, strlen(ghost), error))
        return FALSE;

    TIFF *tiff = cog->handle->tiff;
    gboolean done = TRUE;
    for (int level = 0; done && level < cog->level_count; level++) {
        nadir_tiff_write_layout(tiff, &cog->streams[level]);
        if (level == 0)
            nadir_tiff_write_description(tiff, cog->streams, provenance);
        else
            TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE);
        done = TIFFDeferStrileArrayWriting(tiff) && TIFFWriteCheck(tiff, TRUE, "") &&
               TIFFWriteDirectory(tiff);
    }
    for (int level = 0; done && level < cog->level_count; level++)
        done = TIFFSetDirectory(tiff, level) && TIFFForceStrileArrayWriting(tiff);
    return nadir_tiff_check_written(cog->handle, done, error);
}

static gboolean copy_tile(const Cog *cog, NadirTiffSink *sink, const NadirSpool *tiles,
                          GError **error)
{
    g_autoptr(GBytes) tile = nadir_spool_read(tiles, sink->written, error);
    if (tile == NULL)
        return FALSE;
    gsize size;
    const char *bytes = g_bytes_get_data(tile, &size);
    guint32 leader = GUINT32_TO_LE(size);
    return !g_cancellable_set_error_if_cancelled(cog->run->cancellable, error) &&
           append(cog, &leader, sizeof leader, error) &&
           nadir_tiff_sink_put(sink, bytes, size, error) &&
           append(cog, bytes + size - sizeof leader, sizeof leader, error);
}

static gboolean copy_level(const Cog *cog, int level, GError **error)
{
    TIFF *tiff = cog->handle->tiff;
    NadirTiffSink sink = {cog->handle, &cog->streams[level]};
    int count = nadir_spool_count(cog->tiles[level]);
    gboolean done = nadir_tiff_check_written(cog->handle, TIFFSetDirectory(tiff, level), error);
    while (done && sink.written < count) {
        done = copy_tile(cog, &sink, cog->tiles[level], error);
        if (level == 0 && cog->run->progress != NULL)
            cog->run->progress((double)sink.written / count, cog->run->progress_data);
    }
    return done && nadir_tiff_check_written(cog->handle, TIFFFlush(tiff), error);
}

gboolean nadir_cog_write(const NadirRun *run, const NadirTileStream *stream, NadirSpool *tiles,
                         NadirProvenance provenance, const NadirStagedFile *file, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_auto(NadirRun) alone = {.engine = run->engine,
                              .cancellable = run->cancellable,
                              .cpu_only = TRUE,
                              .progress = run->progress,
                              .progress_data = run->progress_data};
    Cog cog = {&alone, file, .level_count = 1, .streams = {*stream}, .tiles = {tiles}};
    if (!add_overviews(&cog, arena, error))
        return FALSE;

    g_autoptr(NadirTiff) handle = nadir_tiff_create(file, cog.streams, cog.level_count, error);
    cog.handle = handle;
    gboolean done = handle != NULL && write_directories(&cog, provenance, error);
    for (int level = cog.level_count - 1; done && level >= 0; level--)
        done = copy_level(&cog, level, error);
    return done;
}
