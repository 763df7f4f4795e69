#include "features/painting.h"

#include "features/geometry.h"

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

typedef struct {
    NadirPosition low, high;
} Box;

static Box enclose(const NadirFeature *feature)
{
    Box box = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (const NadirPosition *at = feature->vertices;
         at < feature->vertices + feature->vertex_count; at++)
        box = (Box){{MIN(box.low.x, at->x), MIN(box.low.y, at->y)},
                    {MAX(box.high.x, at->x), MAX(box.high.y, at->y)}};
    return box;
}

gboolean nadir_features_paint(NadirFeatures *features, const NadirGrid *grid,
                              const NadirFeature *area, char **values, GError **error)
{
    g_autofree NadirPosition *vertices =
        g_memdup2(area->vertices, area->vertex_count * sizeof *vertices);
    const NadirFeature placed = {vertices, area->vertex_count, area->rings, area->ring_count,
                                 values};
    if (!nadir_gdal_load(error) ||
        !nadir_features_take_positions(features, grid, vertices, area->vertex_count, error))
        return FALSE;
    g_autoptr(NadirGeometry) paint = nadir_feature_to_geometry(&placed);
    const Box box = enclose(&placed);
    for (guint i = features->items->len; i-- > 0;) {
        NadirFeature *old = nadir_features_at(features, i);
        const Box own = enclose(old);
        if (own.low.x > box.high.x || own.low.y > box.high.y || own.high.x < box.low.x ||
            own.high.y < box.low.y)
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
        g_ptr_array_add(features->items, nadir_feature_new(&placed));
    return TRUE;
}
