#include "export/export.h"

#include "export/cog.h"
#include "export/tiff-writer.h"

#include <glib/gstdio.h>

static gboolean write_plain(NadirRun *run, NadirExport *export, const NadirTileStream *stream,
                            const NadirStagedFile *file, GError **error)
{
    g_autoptr(NadirTiff) handle = nadir_tiff_create(file, stream, 1, error);
    if (handle == NULL)
        return FALSE;
    nadir_tiff_write_layout(handle->tiff, stream);
    nadir_tiff_write_description(handle->tiff, stream, export->recipe);
    NadirTiffSink tiff = {handle, stream};
    return nadir_tile_stream_run(stream, run, file->target,
                                 (NadirTileSink){nadir_tiff_sink_put, &tiff}, &export->misfits,
                                 error) &&
           nadir_tiff_check_written(handle, TIFFFlush(handle->tiff), error);
}

static gboolean write_cog(NadirRun *run, NadirExport *export, const NadirTileStream *stream,
                          const NadirStagedFile *file, GError **error)
{
    g_autoptr(NadirSpool) tiles = nadir_spool_new(file->target, error);
    return tiles != NULL &&
           nadir_tile_stream_run(stream, run, file->target,
                                 (NadirTileSink){nadir_spool_append, tiles}, &export->misfits,
                                 error) &&
           nadir_cog_write(run, stream, tiles, export->recipe, file, error);
}

static NadirTileStream choose_stream(NadirExport *export)
{
    if (nadir_rect_is_empty(export->area))
        export->area = nadir_grid_bounds(&export->image->grid);
    return nadir_tile_stream_choose(export->image, export->area, export->type, export->compression);
}

NadirStagedFile *nadir_export_write(NadirRun *run, NadirExport *export, const char *path,
                                    GError **error)
{
    NadirTileStream stream = choose_stream(export);
    g_autoptr(NadirStagedFile) file = nadir_staged_file_new(path, error);
    if (file == NULL ||
        !(export->is_cloud_optimized ? write_cog : write_plain)(run, export, &stream, file, error))
        return NULL;
    return g_steal_pointer(&file);
}

gboolean nadir_export_contribute(NadirRun *run, NadirExport *export, const char *path,
                                 GError **error)
{
    NadirTileStream stream = choose_stream(export);
    return nadir_tile_stream_run(&stream, run, path, (NadirTileSink){0}, &export->misfits, error);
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
