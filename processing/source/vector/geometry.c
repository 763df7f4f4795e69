#include "source/vector/geometry.h"

void nadir_geometry_free(NadirGeometry *geometry)
{
    gdal.OGR_G_DestroyGeometry(geometry);
}

static NadirGeometry *new_path(OGRwkbGeometryType type, const NadirPosition *vertices, int count)
{
    NadirGeometry *path = gdal.OGR_G_CreateGeometry(type);
    for (int i = 0; i < count + (type == wkbLinearRing); i++)
        gdal.OGR_G_AddPoint_2D(path, vertices[i < count ? i : 0].x, vertices[i < count ? i : 0].y);
    return path;
}

NadirGeometry *nadir_feature_to_geometry(const NadirFeature *feature)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (int i = 0; feature->ring_count == 0 && i < feature->vertex_count; i++)
        g_ptr_array_add(parts, new_path(wkbPoint, &feature->vertices[i], 1));
    for (int ring = 0, first = 0; ring < feature->ring_count; first = feature->rings[ring++].end) {
        if (!feature->rings[ring].is_hole || parts->len == 0)
            g_ptr_array_add(parts, gdal.OGR_G_CreateGeometry(wkbPolygon));
        gdal.OGR_G_AddGeometryDirectly(
            parts->pdata[parts->len - 1],
            new_path(wkbLinearRing, feature->vertices + first, feature->rings[ring].end - first));
    }
    if (parts->len == 1)
        return parts->pdata[0];
    NadirGeometry *all = gdal.OGR_G_CreateGeometry(
        feature->ring_count == 0 && parts->len > 0 ? wkbMultiPoint : wkbMultiPolygon);
    for (guint i = 0; i < parts->len; i++)
        gdal.OGR_G_AddGeometryDirectly(all, parts->pdata[i]);
    return all;
}

typedef struct {
    GArray *corners, *rings, *points;
} Parts;

static int append_vertices(GArray *vertices, NadirGeometry *path)
{
    guint first = vertices->len;
    int count = gdal.OGR_G_GetPointCount(path);
    if (count == 0)
        return 0;
    g_array_set_size(vertices, first + count);
    NadirPosition *added = &g_array_index(vertices, NadirPosition, first);
    gdal.OGR_G_GetPoints(path, &added->x, sizeof *added, &added->y, sizeof *added, NULL, 0);
    if (count > 1 && added->x == added[count - 1].x && added->y == added[count - 1].y)
        g_array_set_size(vertices, first + --count);
    return count;
}

static void collect(NadirGeometry *geometry, Parts *parts)
{
    OGRwkbGeometryType type = gdal.OGR_GT_Flatten(gdal.OGR_G_GetGeometryType(geometry));
    if (type == wkbPoint)
        append_vertices(parts->points, geometry);
    for (int i = 0; i < gdal.OGR_G_GetGeometryCount(geometry); i++) {
        NadirGeometry *part = gdal.OGR_G_GetGeometryRef(geometry, i);
        if (type != wkbPolygon)
            collect(part, parts);
        else if (append_vertices(parts->corners, part) > 0)
            g_array_append_val(parts->rings, ((NadirRing){(int)parts->corners->len, i > 0}));
    }
}

NadirFeature *nadir_feature_from_geometry(NadirGeometry *geometry, char **values)
{
    g_autoptr(GArray) corners = g_array_new(FALSE, FALSE, sizeof(NadirPosition));
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(NadirPosition));
    g_autoptr(GArray) rings = g_array_new(FALSE, FALSE, sizeof(NadirRing));
    g_autoptr(NadirGeometry) straight =
        geometry != NULL && gdal.OGR_G_HasCurveGeometry(geometry, FALSE)
            ? gdal.OGR_G_GetLinearGeometry(geometry, 0, NULL)
            : NULL;
    if (geometry != NULL)
        collect(straight != NULL ? straight : geometry, &(Parts){corners, rings, points});
    const GArray *vertices = rings->len > 0 ? corners : points;
    return nadir_feature_new(&(NadirFeature){.vertices = (NadirPosition *)vertices->data,
                                             .vertex_count = (int)vertices->len,
                                             .rings = (NadirRing *)rings->data,
                                             .ring_count = (int)rings->len,
                                             .values = values});
}
