#include "raster/ground.h"

#include "raster/transformer.h"

enum {
    MAX_NODES = 361 /* along a side */
};

/* Between nodes this far apart, interpolation is right to a few millionths. */
static const double node_spacing_metres = 25e3;

/* The vectors across and down a pixel, in geocentric metres. They are taken over a part of it,
 * since a chord is shorter than its arc. */
static gboolean find_pixel_vectors(const NadirGrid *grid, NadirPosition pixel, double vectors[2][3])
{
    const double half_step = 0.125;
    const double offsets[4][2] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};
    NadirPosition around[4];
    double points[4][3];
    for (int i = 0; i < 4; i++) {
        double map[2];
        nadir_grid_to_map(grid, pixel.x + 0.5 + half_step * offsets[i][0],
                          pixel.y + 0.5 + half_step * offsets[i][1], map);
        around[i] = (NadirPosition){map[0], map[1]};
    }
    if (!grid->has_transform || nadir_grid_definition(grid) == NULL ||
        !nadir_crs_to_geocentric(nadir_grid_definition(grid), around, 4, points))
        return FALSE;
    for (size_t side = 0; side < 2; side++)
        for (int axis = 0; axis < 3; axis++)
            vectors[side][axis] =
                (points[2 * side + 1][axis] - points[2 * side][axis]) / (2 * half_step);
    return isfinite(vectors[0][0] + vectors[1][0]);
}

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* The length of the cross product of the pixel's sides, by Lagrange's identity. 0 off the earth. */
static double measure_km2(const NadirGrid *grid, NadirPosition pixel)
{
    double v[2][3];
    if (!find_pixel_vectors(grid, pixel, v))
        return 0;
    return sqrt(fmax(dot(v[0], v[0]) * dot(v[1], v[1]) - pow(dot(v[0], v[1]), 2), 0)) / 1e6;
}

static NadirPosition middle_of(const NadirGrid *grid)
{
    return (NadirPosition){(grid->width - 1) / 2.0, (grid->height - 1) / 2.0};
}

static double map_pixel_metres(const NadirGrid *grid)
{
    gboolean is_projected =
        grid->has_transform && grid->projection != NULL && grid->projection->metres_per_unit > 0;
    return is_projected ? nadir_grid_pixel_size(grid) * grid->projection->metres_per_unit : NAN;
}

static gboolean is_wgs84_utm(const NadirGrid *grid)
{
    const char *definition = nadir_grid_definition(grid);
    return grid->has_transform && definition != NULL &&
           g_regex_match_simple("^EPSG:32[67]([0-5]\\d|60)$", definition, G_REGEX_RAW, 0);
}

/* Within 1000 km of a UTM zone's meridian, which spares a plain scene the wait for PROJ. */
static gboolean is_near_its_zone(const NadirGrid *grid)
{
    double corners[2][2];
    nadir_grid_to_map(grid, 0, 0, corners[0]);
    nadir_grid_to_map(grid, grid->width, grid->height, corners[1]);
    const double false_easting = 500e3;
    const double max_metres = 1000e3;
    return is_wgs84_utm(grid) && fabs(corners[0][0] - false_easting) < max_metres &&
           fabs(corners[1][0] - false_easting) < max_metres;
}

static gboolean is_equal_area(const NadirGrid *grid, double map_km2)
{
    if (isnan(map_km2))
        return FALSE;
    if (nadir_grid_definition(grid) == NULL || is_near_its_zone(grid))
        return TRUE;
    double tolerance = nadir_crs_is_utm(nadir_grid_definition(grid)) ? 0.025 : 1e-5;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            double km2 = measure_km2(
                grid, (NadirPosition){middle_of(grid).x * column, middle_of(grid).y * row});
            if (km2 > 0 && fabs(km2 / map_km2 - 1) > tolerance)
                return FALSE;
        }
    }
    return TRUE;
}

static int count_nodes(int pixels, double pixel_metres)
{
    return (int)CLAMP(ceil(pixels * pixel_metres / node_spacing_metres) + 1, 2,
                      CLAMP(pixels, 2, MAX_NODES));
}

const NadirGround *nadir_ground_measure(NadirArena *arena, const NadirGrid *grid)
{
    NadirGround *ground = nadir_arena_alloc(arena, NadirGround, 1);
    double map_km2 = pow(map_pixel_metres(grid), 2) / 1e6;
    ground->km2 = is_equal_area(grid, map_km2) ? map_km2 : NAN;
    ground->largest_km2 = ground->km2;
    double steps[2];
    if (!isnan(ground->km2) || !nadir_ground_pixel_sides(grid, middle_of(grid), steps))
        return ground;

    ground->columns = count_nodes(grid->width, steps[0]);
    ground->rows = count_nodes(grid->height, steps[1]);
    ground->column_step = MAX(grid->width - 1, 1) / (ground->columns - 1.0);
    ground->row_step = MAX(grid->height - 1, 1) / (ground->rows - 1.0);
    double *lattice = nadir_arena_alloc(arena, double, (size_t)ground->columns * ground->rows);
    ground->lattice = lattice;
    for (int row = 0; row < ground->rows; row++) {
        for (int column = 0; column < ground->columns; column++) {
            double km2 = measure_km2(
                grid, (NadirPosition){column * ground->column_step, row * ground->row_step});
            lattice[row * ground->columns + column] = km2;
            ground->largest_km2 = fmax(ground->largest_km2, km2);
        }
    }
    return ground;
}

double nadir_ground_km2_at(const NadirGround *ground, double x, double y)
{
    if (ground->lattice == NULL)
        return ground->km2;
    x /= ground->column_step;
    y /= ground->row_step;
    int column = CLAMP((int)x, 0, ground->columns - 2);
    int row = CLAMP((int)y, 0, ground->rows - 2);
    const double *above = ground->lattice + (size_t)row * ground->columns + column;
    const double *below = above + ground->columns;
    double left = above[0] + (y - row) * (below[0] - above[0]);
    double right = above[1] + (y - row) * (below[1] - above[1]);
    return left + (x - column) * (right - left);
}

/* Whether lengths on the map are taken for those on the ground. */
static gboolean is_true_to_scale(const NadirGrid *grid)
{
    return !isnan(map_pixel_metres(grid)) &&
           (nadir_grid_definition(grid) == NULL || is_near_its_zone(grid));
}

gboolean nadir_ground_pixel_sides(const NadirGrid *grid, NadirPosition pixel, double metres[2])
{
    double vectors[2][3];
    const double *t = grid->transform;
    if (is_true_to_scale(grid)) {
        metres[0] = hypot(t[1], t[4]) * grid->projection->metres_per_unit;
        metres[1] = hypot(t[2], t[5]) * grid->projection->metres_per_unit;
        return TRUE;
    }
    if (!find_pixel_vectors(grid, pixel, vectors))
        return FALSE;
    for (int side = 0; side < 2; side++)
        metres[side] = sqrt(dot(vectors[side], vectors[side]));
    return metres[0] > 0 && metres[1] > 0;
}

double nadir_ground_pixel_skew(const NadirGrid *grid, NadirPosition pixel)
{
    const double *t = grid->transform;
    double v[2][3] = {{t[1], t[4], 0}, {t[2], t[5], 0}};
    if (!is_true_to_scale(grid) && !find_pixel_vectors(grid, pixel, v))
        return 0;
    return dot(v[0], v[1]) / sqrt(dot(v[0], v[0]) * dot(v[1], v[1]));
}

double nadir_ground_pixel_metres(const NadirGrid *grid, double fallback)
{
    double metres[2];
    if (!nadir_ground_pixel_sides(grid, middle_of(grid), metres))
        return fallback;
    return sqrt(metres[0] * metres[1]);
}

double nadir_ground_north(const NadirGrid *grid, int *handedness)
{
    const double *t = grid->transform;
    double vectors[2][3];
    gboolean is_mirrored = grid->has_transform && t[1] * t[5] - t[2] * t[4] > 0;
    *handedness = is_mirrored ? -1 : 1;
    /* North is where the earth's axis rises. */
    if (find_pixel_vectors(grid, middle_of(grid), vectors)) {
        double rise_across = vectors[0][2] / sqrt(dot(vectors[0], vectors[0]));
        double rise_upward = -vectors[1][2] / sqrt(dot(vectors[1], vectors[1]));
        return atan2(rise_across, rise_upward) * 180 / G_PI;
    }
    return grid->has_transform ? atan2(t[4], -t[5]) * 180 / G_PI : 0;
}
