#include "source/vector/painting.h"

#include "source/vector/geometry.h"

enum {
    EDGES_PER_QUADRANT = 3
};

static NadirFeature *buffer(NadirGeometry *geometry, double distance, int edges_per_quadrant)
{
    g_autoptr(NadirGeometry) area = gdal.OGR_G_Buffer(geometry, distance, edges_per_quadrant);
    return nadir_feature_from_geometry(area, NULL);
}

NadirFeature *nadir_area_of_stroke(const NadirPosition *path, int count, double radius,
                                   GError **error)
{
    if (!nadir_gdal_load(error))
        return NULL;
    g_autoptr(NadirGeometry) line = gdal.OGR_G_CreateGeometry(count > 1 ? wkbLineString : wkbPoint);
    for (int i = 0; i < count; i++)
        gdal.OGR_G_AddPoint_2D(line, path[i].x, path[i].y);
    return buffer(line, radius, EDGES_PER_QUADRANT);
}

static NadirGeometry *outline_run(NadirRunOfPixels run)
{
    const double left = run.x;
    const double right = left + run.length;
    const double top = run.y;
    NadirPosition corners[] = {{left, top}, {right, top}, {right, top + 1}, {left, top + 1}};
    NadirRing ring = {.end = G_N_ELEMENTS(corners)};
    return nadir_feature_to_geometry(&(NadirFeature){
        .vertices = corners, .vertex_count = ring.end, .rings = &ring, .ring_count = 1});
}

NadirFeature *nadir_area_of_runs(const NadirRunOfPixels *runs, int count, GError **error)
{
    /* A buffer this narrow dissolves the runs, and takes in no other pixel's centre. */
    const double buffer_pixels = 0.01;
    if (!nadir_gdal_load(error))
        return NULL;
    g_autoptr(NadirGeometry) outlines = gdal.OGR_G_CreateGeometry(wkbMultiPolygon);
    for (int i = 0; i < count; i++)
        gdal.OGR_G_AddGeometryDirectly(outlines, outline_run(runs[i]));
    return buffer(outlines, buffer_pixels, 1);
}

/* GEOS subtracts only from valid polygons. The result covers the same pixels as the feature, or is
 * NULL. */
static NadirGeometry *to_valid_geometry(const NadirFeature *feature)
{
    g_autoptr(NadirGeometry) geometry = nadir_feature_to_geometry(feature);
    if (gdal.OGR_G_IsValid(geometry))
        return g_steal_pointer(&geometry);
    geometry = gdal.OGR_G_ForceTo(geometry, wkbMultiPolygon, NULL);
    NadirGeometry *merged = gdal.OGR_G_CreateGeometry(wkbMultiPolygon);
    for (int i = 0; merged != NULL && i < gdal.OGR_G_GetGeometryCount(geometry); i++) {
        g_autoptr(NadirGeometry) repaired =
            gdal.OGR_G_MakeValid(gdal.OGR_G_GetGeometryRef(geometry, i));
        /* A repair leaves spikes as lines, which this drops. */
        g_autoptr(NadirFeature) polygons = nadir_feature_from_geometry(repaired, NULL);
        if (!nadir_feature_is_polygon(polygons))
            continue;
        g_autoptr(NadirGeometry) part = nadir_feature_to_geometry(polygons);
        g_autoptr(NadirGeometry) earlier = merged;
        merged = gdal.OGR_G_Union(earlier, part);
    }
    return merged;
}

/* Subtracts an area from one feature, and removes the feature if nothing is left. */
static void erase(NadirFeatures *features, guint index, NadirGeometry *area)
{
    NadirFeature *old = nadir_features_at(features, index);
    g_autoptr(NadirGeometry) whole = to_valid_geometry(old);
    if (whole == NULL || !gdal.OGR_G_Intersects(whole, area))
        return;
    g_autoptr(NadirGeometry) rest = gdal.OGR_G_Difference(whole, area);
    if (rest == NULL)
        return;
    features->items->pdata[index] = nadir_feature_from_geometry(rest, old->values);
    nadir_feature_unref(old);
    if (nadir_features_at(features, index)->vertex_count == 0)
        g_ptr_array_remove_index(features->items, index);
}

gboolean nadir_features_paint(NadirFeatures *features, const NadirGrid *grid,
                              const NadirFeature *area, char **values, GError **error)
{
    NadirFeature labelled = *area;
    labelled.values = values;
    g_autoptr(NadirFeature) placed =
        nadir_features_convert_from_pixels(features, grid, &labelled, error);
    if (placed == NULL || !nadir_gdal_load(error))
        return FALSE;
    g_autoptr(NadirGeometry) paint = nadir_feature_to_geometry(placed);
    const NadirBox box = nadir_box_around(placed->vertices, placed->vertex_count);
    for (guint i = features->items->len; i-- > 0;) {
        const NadirFeature *old = nadir_features_at(features, i);
        if (!old->is_line &&
            nadir_boxes_overlap(box, nadir_box_around(old->vertices, old->vertex_count)))
            erase(features, i, paint);
    }
    if (values != NULL)
        g_ptr_array_add(features->items, g_steal_pointer(&placed));
    return TRUE;
}
