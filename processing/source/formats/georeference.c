#include "source/formats/georeference.h"

#include "source/formats/gdal.h"

#include <xtiffio.h>

enum {
    MOST_CONTROL_POINTS = G_MAXUINT16 / 6 /* that GeoTIFF's tag holds */
};

/* Moves the origin by a number of pixels. */
static void shift_transform(NadirGrid *grid, double pixels)
{
    double origin[2];
    nadir_grid_to_map(grid, pixels, pixels, origin);
    grid->transform[0] = origin[0];
    grid->transform[3] = origin[1];
}

static gboolean is_point(const NadirGrid *grid)
{
    return grid->projection != NULL && grid->projection->pixel_is_point;
}

static void clear_position(NadirGrid *grid)
{
    *grid = (NadirGrid){.width = grid->width,
                        .height = grid->height,
                        .transform = {0, 1, 0, 0, 0, 1},
                        .projection = grid->projection};
}

gboolean nadir_georeference_read(NadirArena *arena, TIFF *tiff, NadirGrid *grid)
{
    int scale_count, tie_count, matrix_count, rpc_count;
    const double *scale = nadir_tiff_array(tiff, TIFFTAG_GEOPIXELSCALE, &scale_count);
    const double *tie = nadir_tiff_array(tiff, TIFFTAG_GEOTIEPOINTS, &tie_count);
    nadir_tiff_array(tiff, TIFFTAG_GEOTRANSMATRIX, &matrix_count);
    nadir_tiff_array(tiff, TIFFTAG_RPCCOEFFICIENT, &rpc_count);
    grid->projection = nadir_projection_from_keys(arena, tiff);
    clear_position(grid);
    if (scale_count >= 2 && tie_count == 6 && scale[1] > 0)
        nadir_grid_set_transform(grid, (double[]){tie[3] - tie[0] * scale[0], scale[0], 0,
                                                  tie[4] + tie[1] * scale[1], 0, -scale[1]});
    if (grid->has_transform && is_point(grid))
        shift_transform(grid, -0.5);
    gboolean is_system_known = grid->projection == NULL || grid->projection->definition != NULL;
    gboolean has_control_points = !grid->has_transform && tie_count > 0;
    return is_system_known && !has_control_points && matrix_count == 0 && rpc_count == 0;
}

static const double *take_rpc(NadirArena *arena, NadirDataset *dataset)
{
    char **items = gdal.GDALGetMetadata(dataset, "RPC");
    GDALRPCInfoV2 info;
    if (items == NULL || !gdal.GDALExtractRPCInfoV2(items, &info))
        return NULL;
    double rpc[NADIR_RPC_SIZE] = {info.dfERR_BIAS,   info.dfERR_RAND,   info.dfLINE_OFF,
                                  info.dfSAMP_OFF,   info.dfLAT_OFF,    info.dfLONG_OFF,
                                  info.dfHEIGHT_OFF, info.dfLINE_SCALE, info.dfSAMP_SCALE,
                                  info.dfLAT_SCALE,  info.dfLONG_SCALE, info.dfHEIGHT_SCALE};
    const double *terms[] = {info.adfLINE_NUM_COEFF, info.adfLINE_DEN_COEFF, info.adfSAMP_NUM_COEFF,
                             info.adfSAMP_DEN_COEFF};
    for (size_t i = 0; i < G_N_ELEMENTS(terms); i++)
        memcpy(rpc + 12 + 20 * i, terms[i], sizeof info.adfLINE_NUM_COEFF);
    return nadir_arena_copy(arena, rpc, sizeof rpc);
}

static void take_control_points(NadirArena *arena, NadirDataset *dataset, NadirGrid *grid)
{
    const GDAL_GCP *point = gdal.GDALGetGCPs(dataset);
    grid->control_point_count = MIN(gdal.GDALGetGCPCount(dataset), MOST_CONTROL_POINTS);
    double *numbers = nadir_arena_alloc(arena, double, (size_t)6 * grid->control_point_count);
    grid->control_points = numbers;
    for (int i = 0; i < grid->control_point_count; i++, point++, numbers += 6)
        memcpy(numbers,
               (double[]){point->dfGCPPixel, point->dfGCPLine, 0, point->dfGCPX, point->dfGCPY,
                          point->dfGCPZ},
               6 * sizeof *numbers);
}

void nadir_georeference_take(NadirArena *arena, void *dataset, NadirGrid *grid)
{
    clear_position(grid);
    double transform[6];
    if (gdal.GDALGetGeoTransform(dataset, transform) == CE_None)
        nadir_grid_set_transform(grid, transform);
    if (!grid->has_transform)
        take_control_points(arena, dataset, grid);
    NadirSystem *system = grid->control_point_count > 0 ? gdal.GDALGetGCPSpatialRef(dataset)
                                                        : gdal.GDALGetSpatialRef(dataset);
    grid->projection = nadir_projection_from_system(arena, system, grid->projection);
    grid->rpc = take_rpc(arena, dataset);
}

static void write_transform(TIFF *tiff, NadirGrid grid)
{
    shift_transform(&grid, is_point(&grid) ? 0.5 : 0);
    const double *t = grid.transform;
    if (t[2] == 0 && t[4] == 0 && t[1] > 0 && t[5] < 0) {
        TIFFSetField(tiff, TIFFTAG_GEOPIXELSCALE, 3, (double[]){t[1], -t[5], 0});
        TIFFSetField(tiff, TIFFTAG_GEOTIEPOINTS, 6, (double[]){0, 0, 0, t[0], t[3], 0});
    } else {
        double matrix[16] = {t[1], t[2], 0, t[0], t[4], t[5], 0, t[3], [15] = 1};
        TIFFSetField(tiff, TIFFTAG_GEOTRANSMATRIX, 16, matrix);
    }
}

static void write_control_points(TIFF *tiff, const NadirGrid *grid)
{
    int count = 6 * grid->control_point_count;
    g_autofree double *points = g_memdup2(grid->control_points, count * sizeof(double));
    for (int i = 0; is_point(grid) && i < count; i += 6) {
        points[i] -= 0.5;
        points[i + 1] -= 0.5;
    }
    TIFFSetField(tiff, TIFFTAG_GEOTIEPOINTS, count, points);
}

void nadir_georeference_write(TIFF *tiff, const NadirGrid *grid, NadirRect area)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    NadirGrid part = nadir_grid_crop(arena, grid, area);
    if (part.has_transform)
        write_transform(tiff, part);
    else if (part.control_point_count > 0)
        write_control_points(tiff, &part);
    if (part.rpc != NULL)
        TIFFSetField(tiff, TIFFTAG_RPCCOEFFICIENT, NADIR_RPC_SIZE, part.rpc);

    const NadirProjection *projection = grid->projection;
    if (projection == NULL || projection->key_count == 0)
        return;
    TIFFSetField(tiff, TIFFTAG_GEOKEYDIRECTORY, projection->key_count, projection->keys);
    if (projection->key_double_count > 0)
        TIFFSetField(tiff, TIFFTAG_GEODOUBLEPARAMS, projection->key_double_count,
                     projection->key_doubles);
    if (projection->key_text != NULL)
        TIFFSetField(tiff, TIFFTAG_GEOASCIIPARAMS, projection->key_text);
}
