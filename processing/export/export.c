#include "export/export.h"

#include "export/cog.h"
#include "export/tiff-writer.h"
#include "raster/packing.h"
#include "source/formats/validity.h"

/* The statistics, overviews and mask that GDAL keeps beside a file. */
static const char *const sidecars[] = {".aux.xml", ".ovr", ".msk"};

/* The directories of a file, overviews aside: the image, and its mask if it has one. */
typedef struct {
    NadirTileStream streams[2];
    int count;
} Directories;

static NadirTileStream choose_mask(NadirArena *arena, const NadirExport *export, NadirSignal mask)
{
    static const NadirSampleType bytes = NADIR_UINT8;
    /* Valid pixels saturate to 255, from 1 as well. */
    mask.transfer = (NadirTransfer){.kind = NADIR_TRANSFER_LINEAR, .gain = 255};
    const NadirImage *image =
        nadir_image_new_single(arena, export->image, (NadirBand){.nodata = NAN}, mask);
    return nadir_tile_stream_choose(image, export->area, &bytes, export->compression);
}

/* A band is written with its scale and offset if it still holds the stored numbers, or if its
 * values must become whole numbers again. Any other is written as physical values. */
static const NadirImage *pack_bands(NadirArena *arena, const NadirExport *export)
{
    gboolean rounds = export->type != NULL && !nadir_sample_is_float(*export->type);
    NadirImage *image = nadir_image_copy(arena, export->image);
    for (int i = 0; i < image->band_count; i++)
        if (rounds || nadir_band_holds_stored(&image->bands[i], image->signals[i]))
            nadir_band_pack(arena, &image->bands[i], &image->signals[i]);
    return image;
}

/* Stored values under a mask or alpha band keep their type, by keeping that too. */
static Directories choose_directories(NadirArena *arena, NadirExport *export)
{
    if (nadir_rect_is_empty(export->area))
        export->area = nadir_grid_bounds(&export->image->grid);
    const NadirImage *image = pack_bands(arena, export);
    NadirUnmasked unmasked = nadir_image_unmask(arena, image);
    if (export->type != NULL || (export->is_cloud_optimized && unmasked.mask.node != NULL))
        unmasked = (NadirUnmasked){.image = image};

    Directories directories = {.count = 1};
    directories.streams[0] =
        nadir_tile_stream_choose(unmasked.image, export->area, export->type, export->compression);
    directories.streams[0].has_alpha = unmasked.has_alpha;
    if (unmasked.mask.node != NULL) {
        directories.streams[1] = choose_mask(arena, export, unmasked.mask);
        directories.count = 2;
    }
    return directories;
}

static gboolean write_directory(NadirRun *run, NadirTiff *handle, const NadirStagedFile *file,
                                const NadirTileStream *stream, gint64 *clipped_count,
                                GError **error)
{
    return nadir_tiff_write_tiles(run, handle, file, stream, clipped_count, error) &&
           nadir_tiff_check_written(handle, TIFFWriteDirectory(handle->tiff), error);
}

static gboolean write_plain(NadirRun *run, NadirExport *export, const Directories *directories,
                            const NadirStagedFile *file, GError **error)
{
    const NadirTileStream *image = &directories->streams[0];
    const NadirTileStream *mask = &directories->streams[1];
    g_autoptr(NadirTiff) handle =
        nadir_tiff_create(file, directories->streams, directories->count, error);
    if (handle == NULL)
        return FALSE;
    nadir_tiff_write_layout(handle->tiff, image);
    nadir_tiff_write_description(handle->tiff, image, export->provenance);
    if (!write_directory(run, handle, file, image, &export->clipped_count, error))
        return FALSE;
    if (directories->count == 1)
        return TRUE;

    nadir_tiff_write_layout(handle->tiff, mask);
    TIFFSetField(handle->tiff, TIFFTAG_SUBFILETYPE, FILETYPE_MASK);
    TIFFSetField(handle->tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MASK);
    gint64 saturated;
    return write_directory(run, handle, file, mask, &saturated, error);
}

static gboolean write_cog(NadirRun *run, NadirExport *export, const Directories *directories,
                          const NadirStagedFile *file, GError **error)
{
    g_autoptr(NadirSpool) tiles = nadir_spool_new(file->target, error);
    NadirTileSink sink = {.put = nadir_spool_append, .data = tiles};
    return tiles != NULL &&
           nadir_tile_stream_run(directories->streams, run, file->target, sink,
                                 &export->clipped_count, error) &&
           nadir_cog_write(run, directories->streams, tiles, export->provenance, file, error);
}

NadirStagedFile *nadir_export_write(NadirRun *run, NadirExport *export, const char *path,
                                    GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    Directories directories = choose_directories(arena, export);
    g_autoptr(NadirStagedFile) file = nadir_staged_file_new(path, error);
    if (file == NULL)
        return NULL;
    for (guint i = 0; i < G_N_ELEMENTS(sidecars); i++)
        nadir_staged_file_add_obsolete(file, g_strconcat(file->target, sidecars[i], NULL));
    gboolean written = export->is_cloud_optimized
                           ? write_cog(run, export, &directories, file, error)
                           : write_plain(run, export, &directories, file, error);
    return written ? g_steal_pointer(&file) : NULL;
}

gboolean nadir_export_contribute(NadirRun *run, NadirExport *export, const char *path,
                                 GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    Directories directories = choose_directories(arena, export);
    gint64 clipped_count;
    for (int i = 0; i < directories.count; i++)
        if (!nadir_tile_stream_run(&directories.streams[i], run, path, (NadirTileSink){0},
                                   &clipped_count, error))
            return FALSE;
    return TRUE;
}
