#include "core/locator.h"

#include <proj.h>

struct NadirLocator {
    PJ_CONTEXT *context;
    PJ *to_degrees;
};

NadirLocator *nadir_locator_new(const NadirGrid *grid)
{
    const char *crs = nadir_grid_crs(grid);
    if (crs == NULL || !grid->has_transform)
        return NULL;

    g_autoptr(NadirLocator) locator = g_new0(NadirLocator, 1);
    locator->context = proj_context_create();
    proj_log_level(locator->context, PJ_LOG_NONE);
    PJ *by_authority = proj_create_crs_to_crs(locator->context, crs, "EPSG:4326", NULL);
    if (by_authority == NULL)
        return NULL;
    /* GeoTIFF puts east before north, whatever the authority's axis order. */
    locator->to_degrees = proj_normalize_for_visualization(locator->context, by_authority);
    proj_destroy(by_authority);
    return locator->to_degrees != NULL ? g_steal_pointer(&locator) : NULL;
}

void nadir_locator_free(NadirLocator *locator)
{
    proj_destroy(locator->to_degrees);
    proj_context_destroy(locator->context);
    g_free(locator);
}

gboolean nadir_locator_find(NadirLocator *locator, const double map[2], double *latitude,
                            double *longitude)
{
    PJ_COORD degrees = proj_trans(locator->to_degrees, PJ_FWD, proj_coord(map[0], map[1], 0, 0));
    *longitude = degrees.xy.x;
    *latitude = degrees.xy.y;
    return isfinite(*latitude) && isfinite(*longitude);
}

gboolean nadir_locator_to_map(NadirLocator *locator, double latitude, double longitude,
                              double map[2])
{
    PJ_COORD place = proj_trans(locator->to_degrees, PJ_INV, proj_coord(longitude, latitude, 0, 0));
    map[0] = place.xy.x;
    map[1] = place.xy.y;
    return fabs(latitude) <= 90 && isfinite(map[0]) && isfinite(map[1]);
}
