#include "export/polygons.h"

#include "core/ground.h"
#include "core/number.h"
#include "features/shapes.h"
#include "export/vector-writer.h"

/* The codes, and which of them are classes, in GDAL's memory. */
typedef struct {
    NadirDataset *dataset;
    NadirRect area;
    NadirEncoding encoding;
} Raster;

static void take_codes(NadirRect strip, const guint8 *codes, gpointer data)
{
    const Raster *raster = data;
    NadirRect part = nadir_rect_intersect(strip, raster->area);
    g_autofree guint8 *valid = g_malloc(part.width + 1);
    for (int y = part.y; raster->dataset != NULL && y < nadir_rect_bottom(part); y++) {
        const guint8 *row = codes + (size_t)(y - strip.y) * strip.width + part.x;
        for (int x = 0; x < part.width; x++)
            valid[x] = !raster->encoding.has_fill || row[x] != raster->encoding.fill;
        const guint8 *bands[] = {row, valid};
        for (int band = 0; band < 2; band++)
            if (gdal.GDALRasterIO(gdal.GDALGetRasterBand(raster->dataset, band + 1), GF_Write, 0,
                                  y - raster->area.y, part.width, 1, (void *)bands[band],
                                  part.width, 1, GDT_Byte, 0, 0) != CE_None)
                return;
    }
}

/* `patch` is in the grid's pixels. */
static double measure_hectares(const NadirFeature *patch, const NadirGrid *grid,
                               const NadirGround *ground)
{
    NadirShape shape = {patch->vertices, patch->vertex_count, patch->rings, patch->ring_count};
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(NadirRunOfPixels));
    gint64 pixels = nadir_shape_list_runs(&shape, nadir_grid_bounds(grid), runs);
    double km2 = ground->lattice == NULL ? (double)pixels * ground->km2 : 0;
    for (guint i = 0; ground->lattice != NULL && i < runs->len; i++) {
        NadirRunOfPixels run = g_array_index(runs, NadirRunOfPixels, i);
        for (int x = run.x; x < run.x + run.length; x++)
            km2 += nadir_ground_km2_at(ground, x, run.y);
    }
    return round(1e10 * km2) / 1e8;
}

static gboolean write_patch(NadirVectorWriter *writer, OGRFeatureH row, const NadirImage *image,
                            const NadirGround *ground, GError **error)
{
    g_autoptr(NadirFeature) patch =
        nadir_feature_from_geometry(gdal.OGR_F_GetGeometryRef(row), NULL);
    int code = gdal.OGR_F_GetFieldAsInteger(row, 0);
    const NadirClass *class = nadir_legend_find(nadir_image_legend(image), code);
    double hectares = measure_hectares(patch, &image->grid, ground);
    for (NadirPosition *at = patch->vertices; at < patch->vertices + patch->vertex_count; at++) {
        double map[2];
        nadir_grid_to_map(&image->grid, at->x, at->y, map);
        *at = (NadirPosition){map[0], map[1]};
    }
    g_autoptr(NadirGeometry) geometry = nadir_feature_to_geometry(patch);
    NadirNumberText code_text = nadir_number_text(code), area_text = nadir_number_text(hectares);
    const char *values[] = {code_text.text, class != NULL && class->name != NULL ? class->name : "",
                            isnan(hectares) ? "" : area_text.text, NULL};
    return nadir_vector_writer_add(writer, geometry, values, error);
}

static int go_on(double share, const char *message, void *run)
{
    return !g_cancellable_is_cancelled(((NadirRun *)run)->cancellable);
}

static NadirStagedFile *trace(NadirRun *run, const Raster *raster, const NadirImage *image,
                              NadirVectorWriter *writer, GError **error)
{
    g_autoptr(NadirDataset) memory =
        gdal.GDALCreate(gdal.GDALGetDriverByName("Memory"), "", 0, 0, 0, GDT_Unknown, NULL);
    NadirVectorWriter patches = {
        .layer = gdal.GDALDatasetCreateLayer(memory, "patches", NULL, wkbPolygon, NULL)};
    nadir_vector_writer_add_field(&patches, "code", OFTInteger);
    gdal.GDALSetGeoTransform(raster->dataset,
                             (double[]){raster->area.x, 1, 0, raster->area.y, 0, 1});
    gboolean done = gdal.GDALPolygonize(gdal.GDALGetRasterBand(raster->dataset, 1),
                                        gdal.GDALGetRasterBand(raster->dataset, 2), patches.layer,
                                        0, NULL, go_on, run) == CE_None;
    if (g_cancellable_set_error_if_cancelled(run->cancellable, error) ||
        (!done && !nadir_gdal_fail(writer->path, _("It cannot be written"), error)))
        return NULL;

    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirGround *ground = nadir_ground_measure(arena, &image->grid);
    nadir_vector_writer_add_field(writer, "code", OFTInteger);
    nadir_vector_writer_add_field(writer, "name", OFTString);
    nadir_vector_writer_add_field(writer, "hectares", OFTReal);
    gdal.OGR_L_ResetReading(patches.layer);
    for (OGRFeatureH row; done && (row = gdal.OGR_L_GetNextFeature(patches.layer)) != NULL;) {
        done = !g_cancellable_set_error_if_cancelled(run->cancellable, error) &&
               write_patch(writer, row, image, ground, error);
        gdal.OGR_F_Destroy(row);
    }
    return done ? nadir_vector_writer_finish(writer, error) : NULL;
}

gboolean nadir_export_polygons(NadirRun *run, const NadirExport *export, const char *path,
                               NadirStagedFile **file, GError **error)
{
    const NadirImage *image = export->image;
    if (!nadir_image_is_class_map(image))
        return nadir_fail_file(
            error, path,
            _("Only a class map can be written as polygons. “slice” makes one of any band."));
    Raster raster = {.area = nadir_rect_is_empty(export->area) ? nadir_grid_bounds(&image->grid)
                                                               : export->area,
                     .encoding = image->signals->node->encoding};
    if (!nadir_ranks_is_first(run->ranks))
        return nadir_scan_codes(run, *image->signals, take_codes, &raster, error);

    g_auto(NadirVectorWriter) writer = {0};
    if (!nadir_vector_writer_begin(
            &writer, path, image->grid.has_transform ? nadir_grid_definition(&image->grid) : NULL,
            error))
        return FALSE;
    g_autoptr(NadirDataset) dataset = raster.dataset =
        gdal.GDALCreate(gdal.GDALGetDriverByName("MEM"), "", raster.area.width, raster.area.height,
                        2, GDT_Byte, NULL);
    if (dataset == NULL)
        return nadir_gdal_fail(path, _("It cannot be written"), error);
    if (!nadir_scan_codes(run, *image->signals, take_codes, &raster, error))
        return FALSE;
    *file = trace(run, &raster, image, &writer, error);
    return *file != NULL;
}
