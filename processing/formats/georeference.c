#include "formats/georeference.h"

#include "core/number.h"
#include "formats/text.h"

#include <geo_normalize.h>
#include <geovalues.h>
#include <proj.h>
#include <xtiffio.h>

static void *read_array(TIFF *tiff, guint32 tag, int *count)
{
    guint16 length = 0;
    void *items = NULL;
    *count = TIFFGetField(tiff, tag, &length, &items) ? length : 0;
    return items;
}

static void ignore_complaint(GTIF *keys, int level, const char *format, ...)
{
}

static int read_key(GTIF *keys, geokey_t key)
{
    guint16 value = 0;
    GTIFKeyGetSHORT(keys, key, &value, 0, 1);
    return value;
}

/* For a system without a code, or not in metres. This opens PROJ's database, which is slow. */
static void derive_system(NadirArena *arena, GTIF *keys, NadirProjection *projection)
{
    PJ_CONTEXT *context = proj_context_create();
    proj_log_level(context, PJ_LOG_NONE);
    GTIFAttachPROJContext(keys, context);
    GTIFDefn definition;
    if (GTIFGetDefn(keys, &definition)) {
        char *text = GTIFGetProj4Defn(&definition);
        if (projection->crs == NULL && text != NULL && strstr(text, "+proj=") != NULL)
            projection->crs = nadir_arena_printf(
                arena, "%s %s+type=crs", g_strstrip(text),
                definition.Datum == Datum_North_American_Datum_1927 ? "+datum=NAD27 " : "");
        GTIFFreeMemory(text);
        if (definition.Model == ModelTypeProjected)
            projection->metres_per_unit = definition.UOMLengthInMeters;
    }
    GTIFAttachPROJContext(keys, NULL);
    proj_context_destroy(context);
}

static void read_citation(NadirArena *arena, NadirProjection *projection)
{
    const char *start =
        projection->key_text != NULL ? strstr(projection->key_text, NADIR_ESRI_CITATION) : NULL;
    if (start == NULL)
        return;
    start += strlen(NADIR_ESRI_CITATION);
    g_autofree char *wkt = g_strndup(start, strcspn(start, "|"));
    const NadirProjection *cited = nadir_projection_from_text(arena, wkt);
    if (cited != NULL) {
        projection->crs = cited->crs;
        projection->metres_per_unit = cited->metres_per_unit;
    }
}

static void name_system(NadirArena *arena, TIFF *tiff, NadirProjection *projection)
{
    GTIF *keys = GTIFNewEx(tiff, ignore_complaint, NULL);
    if (keys == NULL)
        return;
    projection->pixel_is_point = read_key(keys, GTRasterTypeGeoKey) == RasterPixelIsPoint;
    gboolean geographic = read_key(keys, GTModelTypeGeoKey) == ModelTypeGeographic;
    int code = read_key(keys, geographic ? GeographicTypeGeoKey : ProjectedCSTypeGeoKey);
    if (code > 0 && code < KvUserDefined)
        projection->crs = nadir_arena_printf(arena, "EPSG:%d", code);

    gboolean wgs84_utm = code > 32600 && code < KvUserDefined;
    if (!geographic && (wgs84_utm || read_key(keys, ProjLinearUnitsGeoKey) == Linear_Meter))
        projection->metres_per_unit = 1;
    if (projection->crs == NULL)
        read_citation(arena, projection);
    if (projection->crs == NULL || (!geographic && projection->metres_per_unit == 0))
        derive_system(arena, keys, projection);
    GTIFFree(keys);
}

static const NadirProjection *read_projection(NadirArena *arena, TIFF *tiff)
{
    NadirProjection *projection = nadir_arena_alloc(arena, NadirProjection, 1);
    const void *keys = read_array(tiff, TIFFTAG_GEOKEYDIRECTORY, &projection->key_count);
    const void *doubles = read_array(tiff, TIFFTAG_GEODOUBLEPARAMS, &projection->key_double_count);
    if (projection->key_count == 0)
        return NULL;
    projection->keys = nadir_arena_copy(arena, keys, projection->key_count * sizeof(guint16));
    projection->key_doubles =
        nadir_arena_copy(arena, doubles, projection->key_double_count * sizeof(double));
    projection->key_text = nadir_arena_string(arena, nadir_tiff_text(tiff, TIFFTAG_GEOASCIIPARAMS));
    name_system(arena, tiff, projection);
    return projection;
}

/* Moves the origin by a number of pixels. */
static void shift_transform(NadirGrid *grid, double x, double y)
{
    double origin[2];
    nadir_grid_to_map(grid, x, y, origin);
    grid->transform[0] = origin[0];
    grid->transform[3] = origin[1];
}

void nadir_grid_set_transform(NadirGrid *grid, const double transform[6])
{
    double determinant = transform[1] * transform[5] - transform[2] * transform[4];
    if (determinant == 0 || !isfinite(determinant + transform[0] + transform[3]))
        return;
    grid->has_transform = TRUE;
    memcpy(grid->transform, transform, sizeof grid->transform);
}

static void read_world_file(const char *path, NadirGrid *grid)
{
    static const char *const extensions[] = {"tfw", "TFW", "tifw", "tiffw", "wld", "WLD"};
    const char *dot = strrchr(path, '.');
    for (guint i = 0; dot != NULL && !grid->has_transform && i < G_N_ELEMENTS(extensions); i++) {
        g_autofree char *name = g_strdup_printf("%.*s.%s", (int)(dot - path), path, extensions[i]);
        g_autofree char *text = nadir_text_load(name, NULL);
        if (text == NULL)
            continue;
        /* One number to a line, so a comma can only be a decimal one. */
        g_auto(GStrv) words =
            g_regex_split_simple("\\s+", g_strstrip(g_strdelimit(text, ",", '.')), 0, 0);
        double n[6];
        for (guint j = 0; j < 6; j++)
            n[j] = j < g_strv_length(words) ? nadir_number_parse(words[j]) : NAN;
        nadir_grid_set_transform(grid, (double[]){n[4], n[0], n[2], n[5], n[1], n[3]});
        if (grid->has_transform)
            shift_transform(grid, -0.5, -0.5);
    }
}

static gboolean is_point(const NadirGrid *grid)
{
    return grid->projection != NULL && grid->projection->pixel_is_point;
}

void nadir_georeference_read(NadirArena *arena, const NadirTiff *handle, NadirGrid *grid)
{
    int scale_count, tie_count, matrix_count;
    const double *scale = read_array(handle->tiff, TIFFTAG_GEOPIXELSCALE, &scale_count);
    const double *tie = read_array(handle->tiff, TIFFTAG_GEOTIEPOINTS, &tie_count);
    const double *m = read_array(handle->tiff, TIFFTAG_GEOTRANSMATRIX, &matrix_count);
    grid->projection = read_projection(arena, handle->tiff);
    memcpy(grid->transform, (double[]){0, 1, 0, 0, 0, 1}, sizeof grid->transform);

    /* GDAL takes a negative vertical scale for a writer's mistake, not for south-up. */
    if (scale_count >= 2 && tie_count >= 6)
        nadir_grid_set_transform(grid,
                                 (double[]){tie[3] - tie[0] * scale[0], scale[0], 0,
                                            tie[4] + tie[1] * fabs(scale[1]), 0, -fabs(scale[1])});
    if (!grid->has_transform && matrix_count == 16)
        nadir_grid_set_transform(grid, (double[]){m[3], m[0], m[1], m[7], m[4], m[5]});
    if (grid->has_transform && is_point(grid))
        shift_transform(grid, -0.5, -0.5);

    if (!grid->has_transform)
        read_world_file(handle->path, grid);
    if (!grid->has_transform) {
        grid->control_point_count = tie_count / 6;
        grid->control_points = nadir_arena_copy(arena, tie, tie_count * sizeof(double));
    }
}

static void write_transform(TIFF *tiff, NadirGrid grid, NadirRect area)
{
    double centre = is_point(&grid) ? 0.5 : 0;
    shift_transform(&grid, area.x + centre, area.y + centre);
    const double *t = grid.transform;
    if (t[2] == 0 && t[4] == 0 && t[1] > 0 && t[5] < 0) {
        TIFFSetField(tiff, TIFFTAG_GEOPIXELSCALE, 3, (double[]){t[1], -t[5], 0});
        TIFFSetField(tiff, TIFFTAG_GEOTIEPOINTS, 6, (double[]){0, 0, 0, t[0], t[3], 0});
    } else {
        double matrix[16] = {t[1], t[2], 0, t[0], t[4], t[5], 0, t[3], [15] = 1};
        TIFFSetField(tiff, TIFFTAG_GEOTRANSMATRIX, 16, matrix);
    }
}

void nadir_georeference_write(TIFF *tiff, const NadirGrid *grid, NadirRect area)
{
    if (grid->has_transform) {
        write_transform(tiff, *grid, area);
    } else if (grid->control_point_count > 0) {
        int count = 6 * grid->control_point_count;
        g_autofree double *points = g_memdup2(grid->control_points, count * sizeof(double));
        for (int i = 0; i < count; i += 6) {
            points[i] -= area.x;
            points[i + 1] -= area.y;
        }
        TIFFSetField(tiff, TIFFTAG_GEOTIEPOINTS, count, points);
    }

    const NadirProjection *projection = grid->projection;
    if (projection == NULL)
        return;
    TIFFSetField(tiff, TIFFTAG_GEOKEYDIRECTORY, projection->key_count, projection->keys);
    if (projection->key_double_count > 0)
        TIFFSetField(tiff, TIFFTAG_GEODOUBLEPARAMS, projection->key_double_count,
                     projection->key_doubles);
    if (projection->key_text != NULL)
        TIFFSetField(tiff, TIFFTAG_GEOASCIIPARAMS, projection->key_text);
}
