#include "modules/ortho/camera.h"

#include "base/hash.h"
#include "raster/transformer.h"
#include "source/formats/gdal.h"

/* The layout of TIFF's tags. */
enum {
    RPC_HEADER_SIZE = 12,   /* two errors, five offsets and five scales */
    RPC_TERM_COUNT = 20,    /* of each of the four polynomials that follow */
    CONTROL_POINT_SIZE = 6, /* column, row and 0, then x, y and z */
};

static void init_from_rpc(NadirCamera *camera, NadirArena *arena, const double *rpc)
{
    GDALRPCInfoV2 info = {.dfLINE_OFF = rpc[2],
                          .dfSAMP_OFF = rpc[3],
                          .dfLAT_OFF = rpc[4],
                          .dfLONG_OFF = rpc[5],
                          .dfHEIGHT_OFF = rpc[6],
                          .dfLINE_SCALE = rpc[7],
                          .dfSAMP_SCALE = rpc[8],
                          .dfLAT_SCALE = rpc[9],
                          .dfLONG_SCALE = rpc[10],
                          .dfHEIGHT_SCALE = rpc[11],
                          .dfMIN_LONG = -180,
                          .dfMIN_LAT = -90,
                          .dfMAX_LONG = 180,
                          .dfMAX_LAT = 90};
    double *terms[] = {info.adfLINE_NUM_COEFF, info.adfLINE_DEN_COEFF, info.adfSAMP_NUM_COEFF,
                       info.adfSAMP_DEN_COEFF};
    for (size_t i = 0; i < G_N_ELEMENTS(terms); i++)
        memcpy(terms[i], rpc + RPC_HEADER_SIZE + RPC_TERM_COUNT * i, sizeof info.adfLINE_NUM_COEFF);
    *camera =
        (NadirCamera){.crs = NADIR_DEGREES,
                      .has_rpc = TRUE,
                      .middle_height = info.dfHEIGHT_OFF,
                      .height_range = fmax(fabs(info.dfHEIGHT_SCALE), 1),
                      .key = nadir_hash_bytes(0, rpc, NADIR_RPC_SIZE * sizeof *rpc),
                      .transformer = gdal.GDALCreateRPCTransformerV2(&info, FALSE, 0.1, NULL)};
    if (camera->transformer != NULL)
        nadir_arena_keep(arena, camera->transformer, gdal.GDALDestroyRPCTransformer);
}

/* The polynomial is gdalwarp's: of the second order from six points on, and else of the first. */
static void init_from_control_points(NadirCamera *camera, NadirArena *arena, const NadirGrid *grid)
{
    static char nothing[] = "";
    const int count = grid->control_point_count;
    g_autofree GDAL_GCP *points = g_new(GDAL_GCP, count);
    for (ptrdiff_t i = 0; i < count; i++) {
        const double *own = grid->control_points + CONTROL_POINT_SIZE * i;
        points[i] = (GDAL_GCP){.pszId = nothing,
                               .pszInfo = nothing,
                               .dfGCPPixel = own[0],
                               .dfGCPLine = own[1],
                               .dfGCPX = own[3],
                               .dfGCPY = own[4],
                               .dfGCPZ = own[5]};
    }
    *camera = (NadirCamera){
        .crs = grid->projection->definition,
        .key = nadir_hash_bytes(0, grid->control_points,
                                (size_t)CONTROL_POINT_SIZE * count * sizeof(double)),
        .transformer = count >= 3 ? gdal.GDALCreateGCPTransformer(count, points, 0, FALSE) : NULL};
    if (camera->transformer != NULL)
        nadir_arena_keep(arena, camera->transformer, gdal.GDALDestroyGCPTransformer);
}

static gboolean check_georeferencing(const NadirGrid *grid, GError **error)
{
    if (grid->rpc != NULL)
        return TRUE;
    if (grid->control_point_count == 0)
        return nadir_fail(
            error, NADIR_ERROR_SCENE,
            _("The scene has neither RPCs nor control points. Put its RPB or _RPC.TXT file "
              "beside it. One that is on a map already needs “reproject”."));
    if (grid->projection == NULL || grid->projection->definition == NULL)
        return nadir_fail(
            error, NADIR_ERROR_SCENE,
            _("The control points name no coordinate system. “describe --crs” gives them one."));
    return TRUE;
}

const NadirCamera *nadir_camera_new(NadirArena *arena, const NadirGrid *grid, GError **error)
{
    if (!check_georeferencing(grid, error) || !nadir_gdal_load(error))
        return NULL;
    NadirCamera *camera = nadir_arena_alloc(arena, NadirCamera, 1);
    if (grid->rpc != NULL)
        init_from_rpc(camera, arena, grid->rpc);
    else
        init_from_control_points(camera, arena, grid);
    if (camera->transformer != NULL)
        return camera;
    g_set_error_literal(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                        grid->rpc != NULL
                            ? _("The RPCs describe no camera.")
                            : _("It takes three control points that are not in a line."));
    return NULL;
}

static void convert(const NadirCamera *camera, gboolean to_pixels, double height,
                    NadirPosition *positions, int count)
{
    GDALTransformerFunc transform = camera->has_rpc ? gdal.GDALRPCTransform : gdal.GDALGCPTransform;
    for (NadirPosition *at = positions; at < positions + count; at++) {
        int is_found = FALSE;
        if (isfinite(at->x + at->y))
            transform(camera->transformer, to_pixels, 1, &at->x, &at->y, &(double){height},
                      &is_found);
        if (!is_found || !isfinite(at->x + at->y))
            *at = (NadirPosition){NAN, NAN};
    }
}

void nadir_camera_to_ground(const NadirCamera *camera, double height, NadirPosition *positions,
                            int count)
{
    convert(camera, FALSE, height, positions, count);
}

void nadir_camera_to_pixels(const NadirCamera *camera, double height, NadirPosition *positions,
                            int count)
{
    convert(camera, TRUE, height, positions, count);
}
