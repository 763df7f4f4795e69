#include "source/catalogue/area.h"

#include "base/error.h"
#include "raster/transformer.h"
#include "source/formats/projection.h"

enum {
    GRID_STEPS = 16, /* along a side of a grid, at which its positions are taken */
    DEGREES_CODE = 4326,
};

gboolean nadir_area_is_valid(NadirArea area)
{
    return fabs(area.west) <= 180 && fabs(area.east) <= 180 && area.south >= -90 &&
           area.south <= area.north && area.north <= 90;
}

double nadir_area_width(NadirArea area)
{
    double width = area.east - area.west;
    return width < 0 ? width + 360 : width;
}

static gboolean holds_longitude(NadirArea area, double longitude)
{
    return fmod(longitude - area.west + 720, 360) <= nadir_area_width(area);
}

gboolean nadir_areas_overlap(NadirArea a, NadirArea b)
{
    return a.south <= b.north && b.south <= a.north &&
           (holds_longitude(a, b.west) || holds_longitude(b, a.west));
}

NadirArea nadir_area_grow(NadirArea area, double degrees)
{
    NadirArea grown = {.west = -180,
                       .south = MAX(area.south - degrees, -90),
                       .east = 180,
                       .north = MIN(area.north + degrees, 90)};
    if (nadir_area_width(area) + 2 * degrees < 360) {
        grown.west = remainder(area.west - degrees, 360);
        grown.east = remainder(area.east + degrees, 360);
    }
    return grown;
}

NadirArea nadir_area_around(const NadirPosition *positions, size_t count)
{
    NadirArea plain = {.west = INFINITY, .south = INFINITY, .east = -INFINITY, .north = -INFINITY};
    double west_of_antimeridian = 180;
    double east_of_antimeridian = -180;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(positions[i].x + positions[i].y))
            continue;
        double longitude = remainder(positions[i].x, 360);
        plain.west = MIN(plain.west, longitude);
        plain.east = MAX(plain.east, longitude);
        plain.south = MIN(plain.south, positions[i].y);
        plain.north = MAX(plain.north, positions[i].y);
        if (longitude >= 0)
            west_of_antimeridian = MIN(west_of_antimeridian, longitude);
        else
            east_of_antimeridian = MAX(east_of_antimeridian, longitude);
    }
    NadirArea crossing = plain;
    crossing.west = west_of_antimeridian;
    crossing.east = east_of_antimeridian;
    gboolean crosses = nadir_area_width(plain) > 180 && nadir_area_width(crossing) < 180 &&
                       nadir_area_width(crossing) > 0;
    return crosses ? crossing : plain;
}

static gboolean check_found(NadirArea area, GError **error)
{
    return nadir_area_is_valid(area) ||
           nadir_fail(error, NADIR_ERROR_SCENE,
                      _("The area has no known position in longitude and latitude."));
}

gboolean nadir_area_of_features(const NadirFeatures *features, NadirArea *area, GError **error)
{
    const NadirTransformer *transformer =
        features->crs != NULL ? nadir_transformer_find(features->crs, NADIR_DEGREES) : NULL;
    g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(NadirPosition));
    for (guint i = 0; transformer != NULL && i < features->items->len; i++) {
        const NadirFeature *feature = nadir_features_at(features, i);
        g_array_append_vals(positions, feature->vertices, feature->vertex_count);
    }
    if (positions->len > 0)
        nadir_transformer_apply(transformer, (NadirPosition *)positions->data, positions->len);
    *area = nadir_area_around((const NadirPosition *)positions->data, positions->len);
    return check_found(*area, error);
}

gboolean nadir_area_of_grid(const NadirGrid *grid, NadirArea *area, GError **error)
{
    NadirPosition positions[(GRID_STEPS + 1) * (GRID_STEPS + 1)];
    size_t count = 0;
    for (int row = 0; row <= GRID_STEPS; row++)
        for (int column = 0; column <= GRID_STEPS; column++)
            positions[count++] = (NadirPosition){(double)grid->width * column / GRID_STEPS,
                                                 (double)grid->height * row / GRID_STEPS};
    if (!nadir_grid_to_degrees(grid, positions, count))
        count = 0;
    *area = nadir_area_around(positions, count);
    return check_found(*area, error);
}

NadirGrid nadir_area_to_grid(NadirArena *arena, NadirArea area)
{
    const double min_degrees = 1e-6; /* so that a point has a size */
    NadirGrid grid = {.width = 1,
                      .height = 1,
                      .projection = nadir_projection_from_common_code(arena, DEGREES_CODE)};
    nadir_grid_set_transform(&grid,
                             (double[]){area.west, MAX(nadir_area_width(area), min_degrees), 0,
                                        area.north, 0, -MAX(area.north - area.south, min_degrees)});
    return grid;
}
