#include "source/formats/gdal-pixels.h"

#include "source/formats/nodata.h"
#include "source/location.h"

enum {
    FULL = -1, /* in place of an overview */
    MOST_OVERVIEWS = 32,
};

typedef struct {
    NadirDatasetPool *pool;
    int first_band, overview;
    gboolean is_mask;
    GDALDataType type;
    NadirNodata nodata;
} Source;

static GDALRasterBandH find_band(NadirDataset *dataset, const Source *source, int output)
{
    GDALRasterBandH band = gdal.GDALGetRasterBand(dataset, source->first_band + output + 1);
    if (band != NULL && source->overview != FULL)
        band = gdal.GDALGetOverview(band, source->overview);
    return band != NULL && source->is_mask ? gdal.GDALGetMaskBand(band) : band;
}

/* A read of a location notices cancelling too, but some drivers read by themselves. */
static int continue_unless_cancelled(double fraction, const char *message, void *data)
{
    return nadir_check_not_cancelled(NULL);
}

static gboolean read_rows(const NadirNode *node, GDALRasterBandH band, NadirRect rows,
                          const NadirPlane *output)
{
    const Source *source = node->source;
    GDALRasterIOExtraArg options;
    INIT_RASTERIO_EXTRA_ARG(options);
    options.pfnProgress = continue_unless_cancelled;
    if (band == NULL ||
        gdal.GDALRasterIOEx(band, GF_Read, rows.x, rows.y, rows.width, rows.height,
                            nadir_plane_at(output, rows.x, rows.y), rows.width, rows.height,
                            source->type, 0, output->pitch, &options) != CE_None)
        return FALSE;
    for (int y = rows.y; y < nadir_rect_bottom(rows); y++)
        nadir_nodata_unify(source->nodata, node->encoding, nadir_plane_at(output, rows.x, y),
                           rows.width);
    return TRUE;
}

/* Bands that are stored together take turns, so that GDAL's cache need hold only one row of blocks.
 */
static gboolean read_block(const NadirNode *node, const NadirPlane *outputs, GError **error)
{
    const Source *source = node->source;
    NadirDataset *dataset = nadir_dataset_pool_take(source->pool, error);
    if (dataset == NULL)
        return FALSE;
    NadirRect area = outputs->area;
    int step = node->output_count > 1 ? node->row_step : area.height;
    gboolean is_read = TRUE;
    for (int y = area.y; y < nadir_rect_bottom(area); y += step) {
        NadirRect rows = {.x = area.x,
                          .y = y,
                          .width = area.width,
                          .height = MIN(step, nadir_rect_bottom(area) - y)};
        for (int i = 0; is_read && i < node->output_count; i++)
            is_read = read_rows(node, find_band(dataset, source, i), rows, &outputs[i]);
    }
    return nadir_dataset_pool_give_back(source->pool, dataset, is_read, error);
}

static const NadirNode *new_node(NadirArena *arena, NadirDataset *dataset, Source source,
                                 NadirNode node)
{
    static const NadirOperation operation = {.name = "gdal", .read = read_block};
    GDALRasterBandH band = find_band(dataset, &source, 0);
    int width = 0, height = 0;
    if (band != NULL)
        gdal.GDALGetBlockSize(band, &width, &height);
    if (width < 1 || height < 1)
        return node.overview;
    node.operation = &operation;
    node.width = gdal.GDALGetRasterBandXSize(band);
    node.height = gdal.GDALGetRasterBandYSize(band);
    width = MIN(width, NADIR_MAX_SIDE);
    node.row_step = MIN(height, 8 * NADIR_TILE);
    node.block_width = nadir_divide_up(NADIR_TILE, width) * width;
    node.block_height = nadir_divide_up(NADIR_TILE, node.row_step) * node.row_step;
    node.source = nadir_arena_copy(arena, &source, sizeof source);
    node.key = nadir_node_new_identity();
    return nadir_node_new(arena, &node);
}

static const NadirNode *new_pyramid(NadirArena *arena, NadirDataset *dataset, Source source,
                                    NadirNode node)
{
    source.overview = FULL;
    int count = MIN(gdal.GDALGetOverviewCount(find_band(dataset, &source, 0)), MOST_OVERVIEWS);
    for (source.overview = count - 1; source.overview >= FULL; source.overview--)
        node.overview = new_node(arena, dataset, source, node);
    return node.overview;
}

/* FALSE for complex numbers. What Nadir has no type for is read as float32. */
static gboolean choose_type(GDALRasterBandH band, GDALDataType *asked, NadirSampleType *type)
{
    *asked = gdal.GDALGetRasterDataType(band);
    const char *name = gdal.GDALGetDataTypeName(*asked);
    if (*asked == GDT_Byte)
        name = g_strcmp0(gdal.GDALGetMetadataItem(band, "PIXELTYPE", "IMAGE_STRUCTURE"),
                         "SIGNEDBYTE") == 0
                   ? "int8"
                   : "uint8";
    for (NadirSampleType own = 0; name != NULL && own <= NADIR_FLOAT64; own++) {
        if (g_ascii_strcasecmp(name, nadir_sample_name(own)) == 0) {
            *type = own;
            return TRUE;
        }
    }
    *asked = GDT_Float32;
    *type = NADIR_FLOAT32;
    return name != NULL && *name != 'C';
}

double nadir_gdal_nodata(NadirDataset *dataset, int band)
{
    int has_one = FALSE;
    double value =
        gdal.GDALGetRasterNoDataValue(gdal.GDALGetRasterBand(dataset, band + 1), &has_one);
    return has_one ? value : NAN;
}

static gboolean are_stored_together(NadirDataset *dataset)
{
    GDALDataType type = gdal.GDALGetRasterDataType(gdal.GDALGetRasterBand(dataset, 1));
    double nodata = nadir_gdal_nodata(dataset, 0);
    for (int i = 1; i < gdal.GDALGetRasterCount(dataset); i++) {
        double other = nadir_gdal_nodata(dataset, i);
        if (gdal.GDALGetRasterDataType(gdal.GDALGetRasterBand(dataset, i + 1)) != type ||
            (other != nodata && !(isnan(other) && isnan(nodata))))
            return FALSE;
    }
    return g_strcmp0(gdal.GDALGetMetadataItem(dataset, "INTERLEAVE", "IMAGE_STRUCTURE"), "PIXEL") ==
           0;
}

const NadirSignal *nadir_gdal_signals(NadirScene *scene, NadirDatasetPool *pool,
                                      NadirDataset *dataset, const char *path, GError **error)
{
    int count = gdal.GDALGetRasterCount(dataset);
    int bands_per_node = are_stored_together(dataset) ? count : 1;
    NadirSignal *signals = nadir_arena_alloc(scene->arena, NadirSignal, count);
    for (int first = 0; first < count; first += bands_per_node) {
        Source source = {
            .pool = pool,
            .first_band = first,
            .nodata = {.value = nadir_gdal_nodata(dataset, first), .oddities = scene->oddities}};
        NadirSampleType type;
        if (!choose_type(gdal.GDALGetRasterBand(dataset, first + 1), &source.type, &type)) {
            nadir_set_file_error(error, path, _("It holds complex numbers, which cannot be used."));
            return NULL;
        }
        NadirEncoding encoding = nadir_nodata_settle(&source.nodata, type);
        const NadirNode *node =
            new_pyramid(scene->arena, dataset, source,
                        (NadirNode){.encoding = encoding, .output_count = bands_per_node});
        if (node == NULL || node->width != gdal.GDALGetRasterXSize(dataset) ||
            node->height != gdal.GDALGetRasterYSize(dataset)) {
            nadir_gdal_fail(path, _("Its pixels cannot be read"), error);
            return NULL;
        }
        for (int i = 0; i < bands_per_node; i++)
            signals[first + i] = nadir_node_output(node, i);
    }
    return signals;
}

NadirSignal nadir_gdal_mask_signal(NadirScene *scene, NadirDatasetPool *pool, NadirDataset *dataset,
                                   int band)
{
    Source source = {.pool = pool,
                     .first_band = band,
                     .overview = FULL,
                     .is_mask = TRUE,
                     .type = GDT_Byte,
                     .nodata = {.value = NAN}};
    return nadir_node_output(
        new_node(scene->arena, dataset, source, (NadirNode){.encoding = {.type = NADIR_UINT8}}), 0);
}
