#include "export/cog.h"

#include "export/overview.h"
#include "export/tiff-writer.h"

enum {
    MAX_LEVELS = 32
};

/* GDAL's "ghost area", by which readers know that they can fetch a tile without its size. */
static const char structural_metadata[] = "LAYOUT=IFDS_BEFORE_DATA\n"
                                          "BLOCK_ORDER=ROW_MAJOR\n"
                                          "BLOCK_LEADER=SIZE_AS_UINT4\n"
                                          "BLOCK_TRAILER=LAST_4_BYTES_REPEATED\n"
                                          "KNOWN_INCOMPATIBLE_EDITION=NO\n ";

typedef struct {
    NadirRun *run;
    const NadirStagedFile *file;
    NadirTiff *handle;

    int level_count;
    NadirTileStream streams[MAX_LEVELS];
    NadirSpool *tiles[MAX_LEVELS];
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

        gint64 clipped_count;
        if (!nadir_tile_stream_run(&cog->streams[last + 1], cog->run, cog->file->target,
                                   (NadirTileSink){.put = nadir_spool_append, .data = tiles},
                                   &clipped_count, error))
            return FALSE;
    }
    return TRUE;
}

/* Writes at the end of the file without libtiff, which also adds its own bytes there. */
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
                                             strlen(structural_metadata), structural_metadata);
    if (!append(cog, ghost, strlen(ghost), error))
        return FALSE;

    TIFF *tiff = cog->handle->tiff;
    for (int level = 0; level < cog->level_count; level++) {
        nadir_tiff_write_layout(tiff, &cog->streams[level]);
        if (level == 0)
            nadir_tiff_write_description(tiff, cog->streams, provenance);
        else
            TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE);
        gboolean done = TIFFDeferStrileArrayWriting(tiff) && TIFFWriteCheck(tiff, TRUE, "") &&
                        TIFFWriteDirectory(tiff);
        if (!nadir_tiff_check_written(cog->handle, done, error))
            return FALSE;
    }
    for (int level = 0; level < cog->level_count; level++) {
        gboolean done = TIFFSetDirectory(tiff, level) && TIFFForceStrileArrayWriting(tiff);
        if (!nadir_tiff_check_written(cog->handle, done, error))
            return FALSE;
    }
    return TRUE;
}

/* Each tile comes after its size, and is followed by a repeat of its last four bytes. */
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
    NadirTiffSink sink = {.handle = cog->handle, .stream = &cog->streams[level]};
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
    g_auto(NadirRun) local_run = {.engine = run->engine,
                                  .cancellable = run->cancellable,
                                  .cpu_only = TRUE,
                                  .progress = run->progress,
                                  .progress_data = run->progress_data};
    Cog cog = {
        .run = &local_run, .file = file, .level_count = 1, .streams = {*stream}, .tiles = {tiles}};
    if (!add_overviews(&cog, arena, error))
        return FALSE;

    g_autoptr(NadirTiff) handle = nadir_tiff_create(file, cog.streams, cog.level_count, error);
    cog.handle = handle;
    if (handle == NULL || !write_directories(&cog, provenance, error))
        return FALSE;
    for (int level = cog.level_count - 1; level >= 0; level--)
        if (!copy_level(&cog, level, error))
            return FALSE;
    return TRUE;
}
