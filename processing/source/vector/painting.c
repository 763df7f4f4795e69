#include "source/vector/painting.h"

#include "source/vector/geometry.h"

enum {
    QUARTER_CIRCLE = 3 /* edges */
};

static NadirFeature *buffer(NadirGeometry *geometry, double distance, int quarter_circle)
{
    g_autoptr(NadirGeometry) area = gdal.OGR_G_Buffer(geometry, distance, quarter_circle);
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
    return buffer(line, radius, QUARTER_CIRCLE);
}

/* A hair's breadth joins the runs, and takes in no other pixel's centre. */
NadirFeature *nadir_area_of_runs(const NadirRunOfPixels *runs, int count, GError **error)
{
    if (!nadir_gdal_load(error))
        return NULL;
    g_autoptr(NadirGeometry) all = gdal.OGR_G_CreateGeometry(wkbMultiPolygon);
    for (const NadirRunOfPixels *run = runs; run < runs + count; run++) {
        const double left = run->x, right = left + run->length, top = run->y;
        NadirPosition corners[] = {{left, top}, {right, top}, {right, top + 1}, {left, top + 1}};
        gdal.OGR_G_AddGeometryDirectly(
            all, nadir_feature_to_geometry(&(NadirFeature){corners, 4, &(NadirRing){4}, 1}));
    }
    return buffer(all, 0.01, 1);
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
        NadirFeature *old = nadir_features_at(features, i);
        if (!nadir_boxes_overlap(box, nadir_box_around(old->vertices, old->vertex_count)))
            continue;
        g_autoptr(NadirGeometry) whole = nadir_feature_to_geometry(old);
        g_autoptr(NadirGeometry) rest =
            gdal.OGR_G_Intersects(whole, paint) ? gdal.OGR_G_Difference(whole, paint) : NULL;
        if (rest == NULL)
            continue;
        features->items->pdata[i] = nadir_feature_from_geometry(rest, old->values);
        nadir_feature_unref(old);
        if (nadir_features_at(features, i)->vertex_count == 0)
            g_ptr_array_remove_index(features->items, i);
    }
    if (values != NULL)
        g_ptr_array_add(features->items, g_steal_pointer(&placed));
    return TRUE;
}
