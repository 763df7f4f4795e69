#include "source/vector/geometry.h"

void nadir_geometry_free(NadirGeometry *geometry)
{
    gdal.OGR_G_DestroyGeometry(geometry);
}

void nadir_ogr_feature_free(NadirOgrFeature *row)
{
    gdal.OGR_F_Destroy(row);
}

static NadirGeometry *new_path(OGRwkbGeometryType type, const NadirPosition *vertices, int count)
{
    NadirGeometry *path = gdal.OGR_G_CreateGeometry(type);
    gdal.OGR_G_SetPoints(path, count, &vertices->x, sizeof *vertices, &vertices->y,
                         sizeof *vertices, NULL, 0);
    if (type == wkbLinearRing)
        gdal.OGR_G_AddPoint_2D(path, vertices[0].x, vertices[0].y);
    return path;
}

static void add_points(GPtrArray *parts, const NadirFeature *feature)
{
    for (int i = 0; i < feature->vertex_count; i++)
        g_ptr_array_add(parts, new_path(wkbPoint, &feature->vertices[i], 1));
}

static void add_lines(GPtrArray *parts, const NadirFeature *feature)
{
    int first = 0;
    for (int i = 0; i < feature->ring_count; i++) {
        int end = feature->rings[i].end;
        g_ptr_array_add(parts, new_path(wkbLineString, feature->vertices + first, end - first));
        first = end;
    }
}

static void add_polygons(GPtrArray *parts, const NadirFeature *feature)
{
    NadirGeometry *polygon = NULL;
    int first = 0;
    for (int i = 0; i < feature->ring_count; i++) {
        const NadirRing *ring = &feature->rings[i];
        if (!ring->is_hole || polygon == NULL) {
            polygon = gdal.OGR_G_CreateGeometry(wkbPolygon);
            g_ptr_array_add(parts, polygon);
        }
        gdal.OGR_G_AddGeometryDirectly(
            polygon, new_path(wkbLinearRing, feature->vertices + first, ring->end - first));
        first = ring->end;
    }
}

NadirGeometry *nadir_feature_to_geometry(const NadirFeature *feature)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    OGRwkbGeometryType collection_type = wkbMultiPolygon;
    if (feature->is_line) {
        add_lines(parts, feature);
        collection_type = wkbMultiLineString;
    } else if (feature->ring_count > 0) {
        add_polygons(parts, feature);
    } else if (feature->vertex_count > 0) {
        add_points(parts, feature);
        collection_type = wkbMultiPoint;
    }
    if (parts->len == 1)
        return parts->pdata[0];
    NadirGeometry *collection = gdal.OGR_G_CreateGeometry(collection_type);
    for (guint i = 0; i < parts->len; i++)
        gdal.OGR_G_AddGeometryDirectly(collection, parts->pdata[i]);
    return collection;
}

static int dimension_of(const NadirFeature *feature)
{
    if (feature->is_line)
        return 1;
    return feature->ring_count > 0 ? 2 : 0;
}

static int count_parts(const NadirFeature *feature)
{
    if (feature->ring_count == 0)
        return feature->vertex_count;
    int count = 0;
    for (int i = 0; i < feature->ring_count; i++)
        if (!feature->rings[i].is_hole)
            count++;
    return count;
}

OGRwkbGeometryType nadir_features_geometry_type(const NadirFeatures *features)
{
    static const OGRwkbGeometryType single[] = {wkbPoint, wkbLineString, wkbPolygon};
    static const OGRwkbGeometryType multiple[] = {wkbMultiPoint, wkbMultiLineString,
                                                  wkbMultiPolygon};
    int dimension = -1;
    gboolean has_multiple_parts = FALSE;
    for (guint i = 0; i < features->items->len; i++) {
        const NadirFeature *feature = nadir_features_at(features, i);
        if (feature->vertex_count == 0)
            continue;
        if (dimension >= 0 && dimension != dimension_of(feature))
            return wkbUnknown;
        dimension = dimension_of(feature);
        has_multiple_parts |= count_parts(feature) > 1;
    }
    if (dimension < 0)
        return wkbPoint;
    return has_multiple_parts ? multiple[dimension] : single[dimension];
}

/* Collects the parts of a geometry that have the highest dimension. */
typedef struct {
    GArray *vertices, *rings;
    int dimension;
} Collector;

/* Returns whether a part of this dimension is wanted, and drops those of a lower one. */
static gboolean accept_dimension(Collector *self, int dimension)
{
    if (dimension > self->dimension) {
        g_array_set_size(self->vertices, 0);
        g_array_set_size(self->rings, 0);
        self->dimension = dimension;
    }
    return dimension == self->dimension;
}

static void append_vertices(Collector *self, NadirGeometry *path)
{
    guint first = self->vertices->len;
    g_array_set_size(self->vertices, first + gdal.OGR_G_GetPointCount(path));
    NadirPosition *added = &g_array_index(self->vertices, NadirPosition, first);
    gdal.OGR_G_GetPoints(path, &added->x, sizeof *added, &added->y, sizeof *added, NULL, 0);
}

static void end_ring(Collector *self, gboolean is_hole)
{
    NadirRing ring = {.end = (int)self->vertices->len, .is_hole = is_hole};
    g_array_append_val(self->rings, ring);
}

/* Returns FALSE for a ring that has too few vertices to enclose anything. */
static gboolean collect_ring(Collector *self, NadirGeometry *ring, gboolean is_hole)
{
    if (gdal.OGR_G_GetPointCount(ring) < 3)
        return FALSE;
    guint first = self->vertices->len;
    append_vertices(self, ring);
    NadirPosition start = g_array_index(self->vertices, NadirPosition, first);
    NadirPosition end = g_array_index(self->vertices, NadirPosition, self->vertices->len - 1);
    if (start.x == end.x && start.y == end.y)
        g_array_set_size(self->vertices, self->vertices->len - 1);
    if (self->vertices->len - first < 3) {
        g_array_set_size(self->vertices, first);
        return FALSE;
    }
    end_ring(self, is_hole);
    return TRUE;
}

static void collect_polygon(Collector *self, NadirGeometry *polygon)
{
    int ring_count = gdal.OGR_G_GetGeometryCount(polygon);
    if (ring_count == 0 || !accept_dimension(self, 2))
        return;
    if (!collect_ring(self, gdal.OGR_G_GetGeometryRef(polygon, 0), FALSE))
        return;
    for (int i = 1; i < ring_count; i++)
        collect_ring(self, gdal.OGR_G_GetGeometryRef(polygon, i), TRUE);
}

static void collect(Collector *self, NadirGeometry *geometry)
{
    switch (gdal.OGR_GT_Flatten(gdal.OGR_G_GetGeometryType(geometry))) {
    case wkbPoint:
        if (gdal.OGR_G_GetPointCount(geometry) == 1 && accept_dimension(self, 0))
            append_vertices(self, geometry);
        break;
    case wkbLineString:
        if (gdal.OGR_G_GetPointCount(geometry) >= 2 && accept_dimension(self, 1)) {
            append_vertices(self, geometry);
            end_ring(self, FALSE);
        }
        break;
    case wkbPolygon:
        collect_polygon(self, geometry);
        break;
    default:
        for (int i = 0; i < gdal.OGR_G_GetGeometryCount(geometry); i++)
            collect(self, gdal.OGR_G_GetGeometryRef(geometry, i));
    }
}

NadirFeature *nadir_feature_from_geometry(NadirGeometry *geometry, char **values)
{
    g_autoptr(GArray) vertices = g_array_new(FALSE, FALSE, sizeof(NadirPosition));
    g_autoptr(GArray) rings = g_array_new(FALSE, FALSE, sizeof(NadirRing));
    Collector collector = {.vertices = vertices, .rings = rings};
    g_autoptr(NadirGeometry) linearised = NULL;
    if (geometry != NULL && gdal.OGR_G_HasCurveGeometry(geometry, FALSE)) {
        linearised = gdal.OGR_G_GetLinearGeometry(geometry, 0, NULL);
        geometry = linearised;
    }
    if (geometry != NULL)
        collect(&collector, geometry);
    return nadir_feature_new(&(NadirFeature){.vertices = (NadirPosition *)vertices->data,
                                             .vertex_count = (int)vertices->len,
                                             .rings = (NadirRing *)rings->data,
                                             .ring_count = (int)rings->len,
                                             .is_line = collector.dimension == 1,
                                             .values = values});
}

static const OGRFieldType ogr_field_types[NADIR_FIELD_TYPE_COUNT] = {
    [NADIR_FIELD_UNTYPED] = OFTString,      [NADIR_FIELD_TEXT] = OFTString,
    [NADIR_FIELD_BOOLEAN] = OFTInteger,     [NADIR_FIELD_INTEGER] = OFTInteger,
    [NADIR_FIELD_INTEGER64] = OFTInteger64, [NADIR_FIELD_REAL] = OFTReal,
    [NADIR_FIELD_DATE] = OFTDate,           [NADIR_FIELD_TIME] = OFTTime,
    [NADIR_FIELD_DATE_TIME] = OFTDateTime,
};

NadirFieldType nadir_field_type_from_ogr(OGRFieldDefnH field)
{
    OGRFieldType ogr_type = gdal.OGR_Fld_GetType(field);
    if (ogr_type == OFTInteger && gdal.OGR_Fld_GetSubType(field) == OFSTBoolean)
        return NADIR_FIELD_BOOLEAN;
    for (NadirFieldType type = NADIR_FIELD_INTEGER; type < NADIR_FIELD_TYPE_COUNT; type++)
        if (ogr_field_types[type] == ogr_type)
            return type;
    return NADIR_FIELD_TEXT;
}

OGRFieldDefnH nadir_ogr_field_new(const char *name, NadirFieldType type)
{
    OGRFieldDefnH field = gdal.OGR_Fld_Create(name, ogr_field_types[type]);
    if (type == NADIR_FIELD_BOOLEAN)
        gdal.OGR_Fld_SetSubType(field, OFSTBoolean);
    return field;
}
