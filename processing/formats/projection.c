#include "formats/projection.h"

#include <geotiff.h>
#include <geovalues.h>
#include <proj.h>

enum {
    LEAST_CONFIDENCE = 70, /* PROJ's figure for a system that is the same under another name */
    MOST_TEXT = 30000,     /* a key's length has 16 bits */
};

typedef guint16 Key[4]; /* the key, the tag that holds its value or 0, a count, and the value */

static NadirProjection *with_keys(NadirArena *arena, const Key *keys, size_t size)
{
    NadirProjection *projection = nadir_arena_alloc(arena, NadirProjection, 1);
    projection->keys = nadir_arena_copy(arena, keys, size);
    projection->key_count = (int)(size / sizeof(guint16));
    return projection;
}

static const NadirProjection *from_code(NadirArena *arena, int code, double metres_per_unit)
{
    gboolean is_projected = metres_per_unit != 0, in_metres = metres_per_unit == 1;
    const Key keys[] = {
        {1, 1, 0, 3 + in_metres}, /* the version, and the number of keys */
        {GTModelTypeGeoKey, 0, 1, is_projected ? ModelTypeProjected : ModelTypeGeographic},
        {GTRasterTypeGeoKey, 0, 1, RasterPixelIsArea},
        {is_projected ? ProjectedCSTypeGeoKey : GeographicTypeGeoKey, 0, 1, (guint16)code},
        {ProjLinearUnitsGeoKey, 0, 1, Linear_Meter},
    };
    NadirProjection *projection = with_keys(arena, keys, (4 + in_metres) * sizeof(Key));
    projection->crs = nadir_arena_printf(arena, "EPSG:%d", code);
    projection->metres_per_unit = metres_per_unit;
    return projection;
}

const NadirProjection *nadir_projection_from_epsg(NadirArena *arena, int code)
{
    return from_code(arena, code, 1);
}

const NadirProjection *nadir_projection_from_geographic_epsg(NadirArena *arena, int code)
{
    return from_code(arena, code, 0);
}

static const NadirProjection *from_definition(NadirArena *arena, PJ_CONTEXT *context, PJ *system,
                                              double metres_per_unit)
{
    const char *wkt = proj_as_wkt(context, system, PJ_WKT1_ESRI, NULL);
    if (wkt == NULL || strlen(wkt) > MOST_TEXT)
        return NULL;
    const char *citation = nadir_arena_printf(arena, NADIR_ESRI_CITATION "%s|", wkt);
    const Key keys[] = {
        {1, 1, 0, 3},
        {GTModelTypeGeoKey, 0, 1, KvUserDefined},
        {GTRasterTypeGeoKey, 0, 1, RasterPixelIsArea},
        {PCSCitationGeoKey, 34737 /* GeoAsciiParams */, (guint16)strlen(citation), 0},
    };
    NadirProjection *projection = with_keys(arena, keys, sizeof keys);
    const char *brief = proj_as_proj_string(context, system, PJ_PROJ_4, NULL);
    projection->crs = nadir_arena_string(arena, brief != NULL ? brief : wkt);
    projection->key_text = citation;
    projection->metres_per_unit = metres_per_unit;
    return projection;
}

/* 0 if EPSG has no code for it that GeoTIFF can hold. */
static int identify(PJ_CONTEXT *context, PJ *system)
{
    int *confidences = NULL;
    PJ_OBJ_LIST *matches = proj_identify(context, system, "EPSG", NULL, &confidences);
    guint64 code = 0;
    if (matches != NULL && proj_list_get_count(matches) > 0 && confidences[0] >= LEAST_CONFIDENCE) {
        PJ *match = proj_list_get(context, matches, 0);
        g_ascii_string_to_unsigned(proj_get_id_code(match, 0), 10, 1, KvUserDefined - 1, &code,
                                   NULL);
        proj_destroy(match);
    }
    proj_int_list_destroy(confidences);
    proj_list_destroy(matches);
    return (int)code;
}

static double measure_unit(PJ_CONTEXT *context, PJ *system)
{
    double metres = 0;
    PJ *axes = proj_crs_get_coordinate_system(context, system);
    proj_cs_get_axis_info(context, axes, 0, NULL, NULL, NULL, &metres, NULL, NULL, NULL);
    proj_destroy(axes);
    return metres;
}

const NadirProjection *nadir_projection_from_text(NadirArena *arena, const char *text)
{
    /* PROJ would take any other text for a name, and search its database for something like it. */
    if (strlen(text) > MOST_TEXT || (!g_str_has_prefix(text, "+proj=") && !strchr(text, '[')))
        return NULL;
    PJ_CONTEXT *context = proj_context_create();
    proj_log_level(context, PJ_LOG_NONE);
    PJ *system = *text == '+' ? proj_create(context, text)
                              : proj_create_from_wkt(context, text, NULL, NULL, NULL);
    while (system != NULL && (proj_get_type(system) == PJ_TYPE_BOUND_CRS ||
                              proj_get_type(system) == PJ_TYPE_COMPOUND_CRS)) {
        PJ *whole = system;
        system = proj_get_type(whole) == PJ_TYPE_BOUND_CRS
                     ? proj_get_source_crs(context, whole)
                     : proj_crs_get_sub_crs(context, whole, 0);
        proj_destroy(whole);
    }

    const NadirProjection *projection = NULL;
    PJ_TYPE type = system != NULL ? proj_get_type(system) : PJ_TYPE_UNKNOWN;
    if (type == PJ_TYPE_PROJECTED_CRS || type == PJ_TYPE_GEOGRAPHIC_2D_CRS) {
        double metres = type == PJ_TYPE_PROJECTED_CRS ? measure_unit(context, system) : 0;
        int code = identify(context, system);
        projection = code != 0 ? from_code(arena, code, metres)
                               : from_definition(arena, context, system, metres);
    }
    proj_destroy(system);
    proj_context_destroy(context);
    return projection;
}
