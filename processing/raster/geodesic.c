#include "raster/geodesic.h"

#include "raster/transformer.h"

#include <geodesic.h>

static const double wgs84_semi_major = 6378137;
static const double wgs84_flattening = 1 / 298.257223563;

/* Twice the signed area of a triangle. */
static double cross_product(NadirPosition origin, NadirPosition a, NadirPosition b)
{
    return (a.x - origin.x) * (b.y - origin.y) - (a.y - origin.y) * (b.x - origin.x);
}

static gboolean has_crossing_edges(const NadirPosition *vertices, int count)
{
    for (int i = 0; i < count; i++) {
        for (int j = i + 2; j < count; j++) {
            const NadirPosition a = vertices[i];
            const NadirPosition b = vertices[i + 1];
            const NadirPosition c = vertices[j];
            const NadirPosition d = vertices[(j + 1) % count];
            if (cross_product(a, b, c) * cross_product(a, b, d) < 0 &&
                cross_product(c, d, a) * cross_product(c, d, b) < 0)
                return TRUE;
        }
    }
    return FALSE;
}

static NadirPathSize measure_in_pixels(const NadirPosition *vertices, int count)
{
    NadirPathSize size = {.is_in_pixels = TRUE};
    for (int i = 1; i < count; i++) {
        size.length += hypot(vertices[i].x - vertices[i - 1].x, vertices[i].y - vertices[i - 1].y);
        size.area += cross_product(vertices[0], vertices[i - 1], vertices[i]) / 2;
    }
    return size;
}

static NadirPathSize measure_on_ellipsoid(const NadirPosition *degrees, int count)
{
    struct geod_geodesic ellipsoid;
    struct geod_polygon line;
    struct geod_polygon polygon;
    geod_init(&ellipsoid, wgs84_semi_major, wgs84_flattening);
    geod_polygon_init(&line, TRUE);
    geod_polygon_init(&polygon, FALSE);
    for (int i = 0; i < count; i++) {
        geod_polygon_addpoint(&ellipsoid, &line, degrees[i].y, degrees[i].x);
        geod_polygon_addpoint(&ellipsoid, &polygon, degrees[i].y, degrees[i].x);
    }
    NadirPathSize size = {0};
    geod_polygon_compute(&ellipsoid, &line, FALSE, TRUE, NULL, &size.length);
    geod_polygon_compute(&ellipsoid, &polygon, FALSE, TRUE, &size.area, NULL);
    return size;
}

NadirPathSize nadir_path_measure(const NadirGrid *grid, const NadirPosition *vertices, int count)
{
    NadirPosition middle = {grid->width / 2.0, grid->height / 2.0};
    g_autofree NadirPosition *degrees = g_memdup2(vertices, count * sizeof *vertices);
    NadirPathSize size = {.length = NAN, .area = NAN};
    if (!nadir_grid_to_degrees(grid, &middle, 1))
        size = measure_in_pixels(vertices, count);
    else if (nadir_grid_to_degrees(grid, degrees, count))
        size = measure_on_ellipsoid(degrees, count);
    size.area = has_crossing_edges(vertices, count) ? NAN : fabs(size.area);
    return size;
}
