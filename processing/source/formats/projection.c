#include "source/formats/projection.h"

#include "base/temporary-file.h"
#include "source/formats/gdal.h"

#include <geotiff.h>
#include <geovalues.h>
#include <sys/mman.h>
#include <xtiffio.h>

enum {
    DEGREES = 4326,
    WEB_MERCATOR = 3857,
    ANTARCTIC = 3031,
    MOST_TEXT = 30000, /* a key's length has 16 bits */
};

typedef guint16 Key[4]; /* the key, the tag that holds its value or 0, a count, and the value */

static gboolean name_common_code(NadirArena *arena, int code, NadirProjection *projection)
{
    gboolean is_utm =
        (code / 100 == 326 || code / 100 == 327) && code % 100 >= 1 && code % 100 <= 60;
    if (!is_utm && code != DEGREES && code != WEB_MERCATOR && code != ANTARCTIC)
        return FALSE;
    projection->crs = nadir_arena_printf(arena, "EPSG:%d", code);
    projection->definition = projection->crs;
    projection->metres_per_unit = code == DEGREES ? 0 : 1;
    const double equatorial_radius = 6378137;
    projection->full_turn = 0;
    if (code == DEGREES)
        projection->full_turn = 360;
    else if (code == WEB_MERCATOR)
        projection->full_turn = 2 * G_PI * equatorial_radius;
    return TRUE;
}

const NadirProjection *nadir_projection_from_common_code(NadirArena *arena, int code)
{
    NadirProjection projection = {0};
    if (!name_common_code(arena, code, &projection))
        return NULL;
    gboolean is_projected = code != DEGREES;
    const Key keys[] = {
        {1, 1, 0, 3 + is_projected}, /* the version, and the number of keys */
        {GTModelTypeGeoKey, 0, 1, is_projected ? ModelTypeProjected : ModelTypeGeographic},
        {GTRasterTypeGeoKey, 0, 1, RasterPixelIsArea},
        {is_projected ? ProjectedCSTypeGeoKey : GeographicTypeGeoKey, 0, 1, (guint16)code},
        {ProjLinearUnitsGeoKey, 0, 1, Linear_Meter},
    };
    projection.keys = nadir_arena_copy(arena, keys, sizeof keys);
    projection.key_count = 4 * (4 + is_projected);
    return nadir_arena_copy(arena, &projection, sizeof projection);
}

/* Whether a key leaves a system of WGS 84 as its code defines it. */
static gboolean keeps_definition(const Key key)
{
    switch (key[0]) {
    case GeographicTypeGeoKey:
        return key[3] == DEGREES;
    case ProjLinearUnitsGeoKey:
    case GeogLinearUnitsGeoKey:
        return key[3] == Linear_Meter;
    case GeogAngularUnitsGeoKey:
        return key[3] == Angular_Degree;
    case GTModelTypeGeoKey:
    case GTRasterTypeGeoKey:
    case GTCitationGeoKey:
    case GeogCitationGeoKey:
    case GeogSemiMajorAxisGeoKey:
    case GeogInvFlatteningGeoKey:
    case ProjectedCSTypeGeoKey:
    case PCSCitationGeoKey:
        return TRUE;
    default:
        return key[0] >= VerticalCSTypeGeoKey;
    }
}

/* GeoTIFF 1.0 has codes of its own for heights above each ellipsoid, and 1.1 names a 3D system. */
static int decode_vertical(int code)
{
    const int wgs84_3d = 4979;
    if ((code >= VertCS_Airy_1830_ellipsoid && code <= VertCS_OSU91A_ellipsoid) || code == wgs84_3d)
        return NADIR_ELLIPSOIDAL;
    return code != KvUserDefined ? code : 0;
}

static void name_if_common(NadirArena *arena, NadirProjection *projection)
{
    int model = 0;
    int projected_code = 0;
    int geographic_code = 0;
    gboolean is_plain = TRUE;
    for (int i = 4; i + 4 <= MIN(projection->key_count, 4 + 4 * projection->keys[3]); i += 4) {
        const guint16 *key = projection->keys + i;
        is_plain = is_plain && keeps_definition(key);
        if (key[0] == GTRasterTypeGeoKey)
            projection->pixel_is_point = key[3] == RasterPixelIsPoint;
        else if (key[0] == VerticalCSTypeGeoKey)
            projection->vertical_code = decode_vertical(key[3]);
        else if (key[0] == GTModelTypeGeoKey)
            model = key[3];
        else if (key[0] == ProjectedCSTypeGeoKey)
            projected_code = key[3];
        else if (key[0] == GeographicTypeGeoKey)
            geographic_code = key[3];
    }
    if (is_plain && (model == ModelTypeProjected || model == ModelTypeGeographic))
        name_common_code(arena, model == ModelTypeGeographic ? geographic_code : projected_code,
                         projection);
}

const NadirProjection *nadir_projection_from_keys(NadirArena *arena, TIFF *tiff)
{
    NadirProjection *projection = nadir_arena_alloc(arena, NadirProjection, 1);
    const void *keys = nadir_tiff_array(tiff, TIFFTAG_GEOKEYDIRECTORY, &projection->key_count);
    const void *doubles =
        nadir_tiff_array(tiff, TIFFTAG_GEODOUBLEPARAMS, &projection->key_double_count);
    if (projection->key_count < 4)
        return NULL;
    projection->keys = nadir_arena_copy(arena, keys, projection->key_count * sizeof(guint16));
    projection->key_doubles =
        nadir_arena_copy(arena, doubles, projection->key_double_count * sizeof(double));
    projection->key_text = nadir_arena_string(arena, nadir_tiff_text(tiff, TIFFTAG_GEOASCIIPARAMS));
    name_if_common(arena, projection);
    return projection;
}

/* GDAL writes a GeoTIFF of one pixel, and its keys are taken from that. */
static const NadirProjection *make_keys(NadirArena *arena, NadirSystem *system)
{
    g_autofree char *name = nadir_gdal_memory_name(".tif");
    g_autofree char *sidecar = g_strconcat(name, ".aux.xml", NULL);
    NadirDataset *dataset =
        gdal.GDALCreate(gdal.GDALGetDriverByName("GTiff"), name, 1, 1, 1, GDT_Byte, NULL);
    gdal.GDALSetGeoTransform(dataset, (double[]){0, 2, 0, 0, 0, -2});
    gdal.GDALSetSpatialRef(dataset, system);
    nadir_dataset_close(dataset);
    gdal.VSIUnlink(sidecar);

    vsi_l_offset size = 0;
    void *bytes = gdal.VSIGetMemFileBuffer(name, &size, TRUE);
    int descriptor = memfd_create("keys", MFD_CLOEXEC);
    g_autoptr(NadirTiff) handle = nadir_temporary_write(descriptor, 0, bytes, size, NULL)
                                      ? nadir_tiff_open(name, descriptor, "rm", NULL)
                                      : NULL;
    gdal.VSIFree(bytes);
    close(descriptor);
    return handle != NULL ? nadir_projection_from_keys(arena, handle->tiff) : NULL;
}

static const char *display_name(NadirArena *arena, NadirSystem *system, const char *definition)
{
    const char *code = gdal.OSRGetAuthorityCode(system, NULL);
    if (code != NULL && g_strcmp0(gdal.OSRGetAuthorityName(system, NULL), "EPSG") == 0)
        return nadir_arena_printf(arena, "EPSG:%s", code);
    char *brief = NULL;
    if (!g_str_has_prefix(definition, "EPSG:"))
        gdal.OSRExportToProj4(system, &brief);
    const char *name = brief != NULL && *brief != '\0'
                           ? nadir_arena_printf(arena, "%s +type=crs", g_strstrip(brief))
                           : definition;
    gdal.VSIFree(brief);
    return name;
}

const NadirProjection *nadir_projection_from_system(NadirArena *arena, void *system,
                                                    const NadirProjection *keyed)
{
    if (system == NULL)
        return keyed;
    g_autofree char *definition = nadir_system_define(system);
    const NadirProjection *common = NULL;
    if (g_str_has_prefix(definition, "EPSG:")) {
        int code = (int)g_ascii_strtoll(definition + strlen("EPSG:"), NULL, 10);
        common = nadir_projection_from_common_code(arena, code);
    }
    if (keyed == NULL)
        keyed = common != NULL ? common : make_keys(arena, system);
    NadirProjection *projection = nadir_arena_alloc(arena, NadirProjection, 1);
    if (keyed != NULL)
        *projection = *keyed;
    gboolean is_geographic = gdal.OSRIsGeographic(system);
    projection->metres_per_unit = is_geographic ? 0 : gdal.OSRGetLinearUnits(system, NULL);
    if (!is_geographic && !gdal.OSRIsProjected(system))
        return projection;
    const char *vertical = gdal.OSRGetAuthorityCode(system, "VERT_CS");
    if (vertical != NULL)
        projection->vertical_code = (int)g_ascii_strtoll(vertical, NULL, 10);
    else if (gdal.OSRGetAxesCount(system) == 3 && !gdal.OSRIsCompound(system))
        projection->vertical_code = NADIR_ELLIPSOIDAL;
    projection->definition = nadir_arena_string(arena, definition);
    projection->crs = display_name(arena, system, projection->definition);
    projection->full_turn = 0;
    if (common != NULL)
        projection->full_turn = common->full_turn;
    else if (is_geographic)
        projection->full_turn = round(2 * G_PI / gdal.OSRGetAngularUnits(system, NULL));
    return projection;
}

const NadirProjection *nadir_projection_from_text(NadirArena *arena, const char *text)
{
    guint64 code = 0;
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    const char *digits = trimmed + (g_ascii_strncasecmp(trimmed, "EPSG:", 5) == 0 ? 5 : 0);
    g_autofree char *coded = g_ascii_string_to_unsigned(digits, 10, 1, G_MAXINT, &code, NULL)
                                 ? g_strconcat("EPSG:", digits, NULL)
                                 : NULL;
    const NadirProjection *projection = nadir_projection_from_common_code(arena, (int)code);
    if (projection != NULL || strlen(text) > MOST_TEXT)
        return projection;
    g_autoptr(NadirSystem) system = nadir_system_new(coded != NULL ? coded : trimmed);
    projection = nadir_projection_from_system(arena, system, NULL);
    return projection != NULL && projection->definition != NULL ? projection : NULL;
}
