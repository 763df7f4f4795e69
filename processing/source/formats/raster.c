#include "source/formats/raster.h"

#include "source/formats/corrections.h"
#include "source/formats/emit.h"
#include "source/formats/envi.h"
#include "source/formats/gdal-raster.h"
#include "source/formats/geotiff.h"
#include "source/formats/library.h"
#include "source/formats/split-export.h"
#include "source/formats/udm2.h"
#include "source/input-path.h"

static gboolean is_library(const NadirRaster *raster)
{
    return nadir_library_is_at(raster->path);
}

static gboolean refuse_library(NadirScene *scene, NadirRaster *raster, GError **error)
{
    return nadir_fail_file(error, raster->path,
                           _("This is a spectral library or a table, not a scene."));
}

/* The first whose probe agrees opens a file. */
static const struct {
    const char *name;
    gboolean (*probe)(const NadirRaster *raster);
    gboolean (*open)(NadirScene *scene, NadirRaster *raster, GError **error);
    gboolean takes_header; /* an ENVI header beside it may describe its bands */
} formats[] = {
    {.name = "geotiff", .probe = nadir_split_export_probe, .open = nadir_split_export_open},
    {.name = "geotiff", .probe = nadir_udm2_probe, .open = nadir_udm2_open},
    {.name = "geotiff",
     .probe = nadir_geotiff_probe,
     .open = nadir_geotiff_open,
     .takes_header = TRUE},
    {.name = "library", .probe = is_library, .open = refuse_library},
    {.name = "envi", .probe = nadir_envi_probe, .open = nadir_envi_open},
    {.name = "emit", .probe = nadir_emit_probe, .open = nadir_emit_open},
    {.name = "gdal", .open = nadir_gdal_raster_open, .takes_header = TRUE},
};

gboolean nadir_raster_is_named(const char *path)
{
    return nadir_path_has_extension(path, "tif|tiff|jp2|nc|nc4|hdf|h4|h5|he5|vrt|img|bsq|bil|bip");
}

void nadir_raster_begin(NadirArena *arena, NadirRaster *raster, NadirGrid grid,
                        const NadirSignal *signals, int count)
{
    grid.width = signals->node->width;
    grid.height = signals->node->height;
    NadirImage *image = raster->image = nadir_image_new(
        arena, &(NadirImage){.grid = grid, .acquisition = nadir_acquisition_unknown()}, count);
    for (int i = 0; i < count; i++) {
        NadirEncoding encoding = signals[i].node->encoding;
        image->signals[i] = signals[i];
        image->bands[i] =
            (NadirBand){.name = nadir_arena_printf(arena, "B%d", i + 1),
                        .unit = "",
                        .has_nodata = nadir_sample_is_float(encoding.type) || encoding.has_fill,
                        .nodata = encoding.has_fill ? (double)encoding.fill : NAN};
    }
}

NadirRaster *nadir_raster_open(NadirScene *scene, const char *location, GError **error)
{
    NadirArena *arena = scene->arena;
    NadirRaster *raster = nadir_arena_alloc(arena, NadirRaster, 1);
    raster->path = nadir_arena_keep(
        arena, nadir_location_file(nadir_arena_string(arena, location), &raster->variable), g_free);
    if (nadir_path_has_extension(raster->path, "hdr"))
        raster->path = nadir_envi_follow_header(arena, raster->path);
    raster->title = raster->variable != NULL
                        ? nadir_arena_keep(arena, g_utf8_make_valid(raster->variable, -1), g_free)
                        : nadir_path_title(arena, raster->path);
    raster->metadata = nadir_gdal_metadata_new(arena);

    guint kind = 0;
    while (formats[kind].probe != NULL && !formats[kind].probe(raster))
        kind++;
    raster->format = formats[kind].name;
    if (!formats[kind].open(scene, raster, error) ||
        (formats[kind].takes_header && !nadir_envi_describe_other(scene, raster, error)))
        return NULL;
    nadir_raster_correct(scene, raster);
    raster->has_names |= nadir_gdal_metadata_text(raster->metadata, 0, "@description") != NULL;
    if (scene->recipe == NULL) {
        scene->recipe =
            nadir_gdal_metadata_text(raster->metadata, NADIR_WHOLE_FILE, "NADIR_RECIPE");
        scene->export_options =
            nadir_gdal_metadata_text(raster->metadata, NADIR_WHOLE_FILE, "NADIR_OPTIONS");
    }
    return raster;
}
