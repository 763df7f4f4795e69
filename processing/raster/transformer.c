#include "raster/transformer.h"

#include "base/error.h"

#include <proj.h>

struct NadirTransformer {
    PJ *operation; /* NULL if PROJ knows none */
    gboolean is_identity, takes_degrees, gives_degrees;
};

typedef struct {
    PJ *to_geodetic; /* NULL if it has no ellipsoid */
    double radians_per_unit, semi_major, semi_minor;
    gboolean is_utm;
} CrsInfo;

/* PROJ's objects serve one thread at a time. */
static GMutex lock;
static PJ_CONTEXT *context;
static GHashTable *transformers, *crs_infos;

static GMutexLocker *lock_proj(void)
{
    GMutexLocker *locker = g_mutex_locker_new(&lock);
    if (context == NULL) {
        context = proj_context_create();
        proj_log_level(context, PJ_LOG_NONE);
        proj_context_set_enable_network(context, FALSE);
        transformers = g_hash_table_new(g_str_hash, g_str_equal);
        crs_infos = g_hash_table_new(g_str_hash, g_str_equal);
    }
    return locker;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PJ, proj_destroy)

/* NULL if either is, or if PROJ knows no transformation. */
static PJ *new_operation(PJ *from, PJ *to)
{
    if (from == NULL || to == NULL)
        return NULL;
    g_autoptr(PJ) in_official_order = proj_create_crs_to_crs_from_pj(context, from, to, NULL, NULL);
    if (in_official_order == NULL)
        return NULL;
    return proj_normalize_for_visualization(context, in_official_order);
}

static gboolean is_geographic(PJ *crs)
{
    if (crs == NULL)
        return FALSE;
    PJ_TYPE type = proj_get_type(crs);
    if (type == PJ_TYPE_BOUND_CRS) {
        g_autoptr(PJ) base = proj_get_source_crs(context, crs);
        return is_geographic(base);
    }
    return type == PJ_TYPE_GEOGRAPHIC_2D_CRS || type == PJ_TYPE_GEOGRAPHIC_3D_CRS;
}

const NadirTransformer *nadir_transformer_find(const char *from, const char *to)
{
    g_autoptr(GMutexLocker) locker = lock_proj();
    g_autofree char *key = g_strconcat(from, "\n", to, NULL);
    NadirTransformer *transformer = g_hash_table_lookup(transformers, key);
    if (transformer == NULL) {
        g_autoptr(PJ) source = proj_create(context, from);
        g_autoptr(PJ) target = proj_create(context, to);
        transformer = g_new(NadirTransformer, 1);
        transformer->operation = new_operation(source, target);
        transformer->takes_degrees = is_geographic(source);
        transformer->gives_degrees = is_geographic(target);
        transformer->is_identity =
            transformer->operation != NULL &&
            proj_is_equivalent_to_with_ctx(context, source, target,
                                           PJ_COMP_EQUIVALENT_EXCEPT_AXIS_ORDER_GEOGCRS);
        g_hash_table_insert(transformers, g_steal_pointer(&key), transformer);
    }
    return transformer->operation != NULL ? transformer : NULL;
}

static NadirPosition transform(PJ *operation, NadirPosition from)
{
    PJ_XY to = proj_trans(operation, PJ_FWD, proj_coord(from.x, from.y, 0, HUGE_VAL)).xy;
    if (!isfinite(to.x) || !isfinite(to.y))
        return (NadirPosition){NAN, NAN};
    return (NadirPosition){to.x, to.y};
}

void nadir_transformer_apply(const NadirTransformer *transformer, NadirPosition *positions,
                             size_t count)
{
    g_autoptr(GMutexLocker) locker = lock_proj();
    if (transformer->is_identity)
        return;
    for (size_t i = 0; i < count; i++)
        positions[i] = transform(transformer->operation, positions[i]);
}

gboolean nadir_transformer_takes_degrees(const NadirTransformer *transformer)
{
    return transformer->takes_degrees;
}

gboolean nadir_transformer_gives_degrees(const NadirTransformer *transformer)
{
    return transformer->gives_degrees;
}

gboolean nadir_crs_equal(const char *a, const char *b)
{
    if (a == NULL || b == NULL || g_str_equal(a, b) ||
        (g_str_has_prefix(a, "EPSG:") && g_str_has_prefix(b, "EPSG:")))
        return g_strcmp0(a, b) == 0;
    const NadirTransformer *transformer = nadir_transformer_find(a, b);
    return transformer != NULL && transformer->is_identity;
}

static void describe_crs(CrsInfo *crs, const char *definition)
{
    g_autoptr(PJ) definition_crs = proj_create(context, definition);
    if (definition_crs == NULL)
        return;
    g_autoptr(PJ) geodetic = proj_crs_get_geodetic_crs(context, definition_crs);
    if (geodetic == NULL)
        return;
    g_autoptr(PJ) ellipsoid = proj_get_ellipsoid(context, geodetic);
    if (ellipsoid == NULL)
        return;
    g_autoptr(PJ) axes = proj_crs_get_coordinate_system(context, geodetic);
    proj_cs_get_axis_info(context, axes, 0, NULL, NULL, NULL, &crs->radians_per_unit, NULL, NULL,
                          NULL);
    proj_ellipsoid_get_parameters(context, ellipsoid, &crs->semi_major, &crs->semi_minor, NULL,
                                  NULL);
    crs->to_geodetic = new_operation(definition_crs, geodetic);
    const char *proj_string = proj_as_proj_string(context, definition_crs, PJ_PROJ_4, NULL);
    crs->is_utm = proj_string != NULL && g_str_has_prefix(proj_string, "+proj=utm ");
}

static const CrsInfo *find_crs_info(const char *definition)
{
    CrsInfo *crs = g_hash_table_lookup(crs_infos, definition);
    if (crs == NULL) {
        crs = g_new0(CrsInfo, 1);
        describe_crs(crs, definition);
        g_hash_table_insert(crs_infos, g_strdup(definition), crs);
    }
    return crs;
}

gboolean nadir_crs_is_utm(const char *definition)
{
    g_autoptr(GMutexLocker) locker = lock_proj();
    return find_crs_info(definition)->is_utm;
}

gboolean nadir_crs_to_geocentric(const char *definition, const NadirPosition *positions,
                                 size_t count, double (*points)[3])
{
    g_autoptr(GMutexLocker) locker = lock_proj();
    const CrsInfo *crs = find_crs_info(definition);
    if (crs->to_geodetic == NULL)
        return FALSE;
    for (size_t i = 0; i < count; i++) {
        NadirPosition place = transform(crs->to_geodetic, positions[i]);
        double longitude = place.x * crs->radians_per_unit;
        double latitude = place.y * crs->radians_per_unit;
        double axis_ratio_squared = pow(crs->semi_minor / crs->semi_major, 2);
        double prime_vertical_radius =
            crs->semi_major / sqrt(1 - (1 - axis_ratio_squared) * pow(sin(latitude), 2));
        points[i][0] = prime_vertical_radius * cos(latitude) * cos(longitude);
        points[i][1] = prime_vertical_radius * cos(latitude) * sin(longitude);
        points[i][2] = prime_vertical_radius * axis_ratio_squared * sin(latitude);
    }
    return TRUE;
}

double nadir_geoid_height(int vertical_code, NadirPosition degrees)
{
    static const char *const no_ballpark[] = {"ALLOW_BALLPARK=NO", NULL};
    g_autoptr(GMutexLocker) locker = lock_proj();
    g_autofree char *compound = g_strdup_printf("EPSG:4326+%d", vertical_code);
    NadirTransformer *transformer = g_hash_table_lookup(transformers, compound);
    if (transformer == NULL) {
        g_autoptr(PJ) source = proj_create(context, compound);
        g_autoptr(PJ) target = proj_create(context, "EPSG:4979");
        transformer = g_new0(NadirTransformer, 1);
        if (source != NULL && target != NULL)
            transformer->operation =
                proj_create_crs_to_crs_from_pj(context, source, target, NULL, no_ballpark);
        g_hash_table_insert(transformers, g_steal_pointer(&compound), transformer);
    }
    if (transformer->operation == NULL)
        return NAN;
    PJ_COORD zero = proj_coord(degrees.y, degrees.x, 0, HUGE_VAL);
    double height = proj_trans(transformer->operation, PJ_FWD, zero).xyz.z;
    return isfinite(height) ? height : NAN;
}

gboolean nadir_grid_map_init(NadirGridMap *map, const NadirGrid *from, const NadirGrid *to,
                             GError **error)
{
    *map = (NadirGridMap){.from = *from, .to = *to};
    const char *source = nadir_grid_definition(from);
    const char *target = nadir_grid_definition(to);
    if (!from->has_transform || !to->has_transform)
        return nadir_fail(error, NADIR_ERROR_SCENE, _("One of the two has no position on a map."));
    if (nadir_crs_equal(source, target))
        return TRUE;
    if (source == NULL || target == NULL)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("One of the two is in %s, and the other has no known coordinate "
                            "system. “describe --crs” gives it one."),
                          nadir_grid_crs(source != NULL ? from : to));
    map->transformer = nadir_transformer_find(source, target);
    if (map->transformer == NULL)
        return nadir_fail(error, NADIR_ERROR_SCENE, _("There is no known way from %s to %s."),
                          nadir_grid_crs(from), nadir_grid_crs(to));
    return TRUE;
}

void nadir_grid_map_apply(const NadirGridMap *map, NadirPosition *positions, size_t count)
{
    double place[2], middle[2], pixel[2];
    for (size_t i = 0; i < count; i++) {
        nadir_grid_to_map(&map->from, positions[i].x, positions[i].y, place);
        positions[i] = (NadirPosition){place[0], place[1]};
    }
    if (map->transformer != NULL)
        nadir_transformer_apply(map->transformer, positions, count);
    double turn = map->to.projection != NULL ? map->to.projection->full_turn : 0;
    nadir_grid_to_map(&map->to, map->to.width / 2.0, map->to.height / 2.0, middle);
    for (size_t i = 0; i < count; i++) {
        double from_middle = positions[i].x - middle[0];
        if (turn > 0 && fabs(from_middle) > turn * 0.500001)
            positions[i].x -= turn * round(from_middle / turn);
        nadir_grid_from_map(&map->to, (double[]){positions[i].x, positions[i].y}, pixel);
        positions[i] = (NadirPosition){pixel[0], pixel[1]};
    }
}

static const NadirGrid degrees = {
    .has_transform = TRUE,
    .transform = {0, 1, 0, 0, 0, 1},
    .projection = &(const NadirProjection){
        .crs = NADIR_DEGREES, .definition = NADIR_DEGREES, .full_turn = 360}};

static gboolean convert(const NadirGrid *from, const NadirGrid *to, NadirPosition *positions,
                        size_t count)
{
    NadirGridMap map;
    if (!nadir_grid_map_init(&map, from, to, NULL))
        return FALSE;
    nadir_grid_map_apply(&map, positions, count);
    return count > 1 || isfinite(positions->x + positions->y);
}

gboolean nadir_grid_to_degrees(const NadirGrid *grid, NadirPosition *positions, size_t count)
{
    return convert(grid, &degrees, positions, count);
}

gboolean nadir_grid_from_degrees(const NadirGrid *grid, NadirPosition *positions, size_t count)
{
    return fabs(positions->y) <= 90 && convert(&degrees, grid, positions, count);
}
